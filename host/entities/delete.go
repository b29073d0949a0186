package entities

import (
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// MaxCascade is how many levels of children a deletion goes down.
const MaxCascade = 1000

// deletion does by hand, row by row, what the source's foreign keys would do
// when entities are deleted. So each row is checked against the caller's rights
// and recorded, and undoing the steps in reverse is valid at every one.
type deletion struct {
	*writer

	// chosen are those that the call names. One that refers to another goes first.
	chosen map[rowName]bool
	// begun are those whose deletion has begun, and so has not to be begun again.
	begun map[rowName]bool
	// alone refuses to touch anything but the entity itself.
	alone bool
	depth int
}

type rowName struct {
	t       *model.EntityType
	locator string
}

func (f *found) name() rowName { return rowName{f.t, f.locator().encode().Text} }

func (w *writer) delete(ctx context.Context, t *model.EntityType, c choice) error {
	chosen, err := w.choose(ctx, t, c, rights.Delete, nil, func(*expr.Row) []string { return nil })
	if err != nil {
		return err
	}
	d := &deletion{writer: w, chosen: map[rowName]bool{}}
	for _, f := range chosen {
		d.chosen[f.name()] = true
	}
	for _, f := range chosen {
		if !d.begun[f.name()] {
			if err := d.remove(ctx, f); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove deletes an entity, after what depends on it.
func (d *deletion) remove(ctx context.Context, f *found) error {
	if d.depth++; d.depth > MaxCascade {
		return abi.Errorf(abi.CodeLimit, "the deletion would go more than %d levels down", MaxCascade).WithHint("delete the lowest entities first")
	}
	defer func() { d.depth-- }()
	put(&d.begun, f.name(), len(f.t.Locator) > 0)
	for _, r := range dependentsFirst(f.t.Referrers) {
		if err := d.release(ctx, f, r); err != nil {
			return err
		}
	}
	current, sealed, belongings, err := d.lastLook(ctx, f)
	if err != nil {
		return err
	}
	for _, belonging := range belongings {
		if d.alone {
			return conflict("remove that first", "%s %s has since been given a share or an attachment", f.t.Name, f.entity)
		}
		if err := d.apply(&edit{action: rights.Delete, t: belonging.t, before: belonging, owner: current}); err != nil {
			return err
		}
	}
	return d.apply(&edit{action: rights.Delete, t: f.t, before: current, sealed: sealed})
}

// dependentsFirst puts a type before those that it refers to, since its rows may hold theirs in place.
func dependentsFirst(referrers []*model.Reference) []*model.Reference {
	weight := func(r *model.Reference) (dependents int) {
		for _, further := range r.From.Referrers {
			if further.From != r.From && slices.ContainsFunc(referrers, func(other *model.Reference) bool { return other.From == further.From }) {
				dependents++
			}
		}
		if r.OnDelete == model.Refuse { // a cascade may yet remove them
			dependents += len(referrers) + 1000
		}
		return dependents
	}
	return slices.SortedStableFunc(slices.Values(referrers), func(a, b *model.Reference) int { return weight(a) - weight(b) })
}

// referrers returns the statement that finds all who refer to an entity, seen
// or not. Each is allowed if the caller may read it and do the action to it.
func (w *writer) referrers(f *found, r *model.Reference, action rights.Actions, limit int, into *[]*found) store.Statement {
	q := w.query(nil)
	row, allowed := q.From(expr.Everything{}, r.From), expr.False
	if w.view.Sees(r.From) {
		row = q.From(w.view, r.From)
		var set []*model.Property
		if action == rights.Update {
			set = r.Properties
		}
		if guard, err := w.guard(action, r.From, set); err == nil {
			allowed = expr.All(row.Readable(), row.Meets(guard))
		}
	}
	return w.selection(row, holds(row.Alias, r.Properties, binding(q, f.image.only(r.Targets))), allowed, limit, into)
}

// release deals with those who refer to an entity in one way.
func (d *deletion) release(ctx context.Context, f *found, r *model.Reference) error {
	action, limit := rights.Update, MaxTouched+1
	switch {
	case d.alone || r.OnDelete == model.Refuse && r.From != f.t:
		action, limit = rights.Read, 2
	case r.OnDelete == model.Refuse || r.OnDelete == model.Cascade:
		action = rights.Delete
	}
	var referrers []*found
	if err := d.flush(ctx, d.referrers(f, r, action, limit, &referrers)); err != nil {
		return err
	}
	for _, referrer := range referrers {
		name := referrer.name()
		begun := d.begun[name]
		var err error
		switch {
		case name == f.name():
		case d.alone || !referrer.allowed && !d.chosen[name] || r.OnDelete == model.Refuse && !d.chosen[name] && !begun:
			return d.stillReferred(ctx, f)
		case begun: // it is gone by now, or is further up in a ring of references, which this breaks
			err = d.detachIfThere(ctx, referrer, r)
		case action == rights.Update && !d.chosen[name]:
			err = d.detach(referrer, r)
		default:
			err = d.remove(ctx, referrer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *deletion) detachIfThere(ctx context.Context, f *found, r *model.Reference) error {
	current, err := d.relocate(ctx, f.t, f.locator(), nil)
	if err != nil || current == nil {
		return err
	}
	return d.detach(current, r)
}

// detach empties a reference. Of one with several parts, those that are required stay.
func (d *deletion) detach(f *found, r *model.Reference) error {
	e := &edit{action: rights.Update, t: f.t, before: f}
	for _, p := range r.Properties {
		if r.OnDelete == model.SetDefault {
			e.defaults = append(e.defaults, p)
		} else if !p.Required {
			e.values = append(e.values, field{property: p})
		}
	}
	if len(e.values)+len(e.defaults) == 0 {
		return conflict("", "%s is required, and would lose its entity", d.spell(f.t, model.Names(r.Properties)))
	}
	return d.apply(e)
}

// stillReferred names a type that is in the way only if the caller can see such an entity.
func (d *deletion) stillReferred(ctx context.Context, f *found) error {
	const cure = "delete them or point them elsewhere first; some may not be visible to you"
	for _, r := range f.t.Referrers {
		if !d.Follows(r) || r.OnDelete != model.Refuse && !d.alone && d.view.Can(r.From) == rights.AllActions {
			continue
		}
		row := d.query(nil).From(d.view, r.From)
		conditions := make([]string, len(r.Targets))
		for i, target := range f.image.only(r.Targets) {
			conditions[i] = row.HasValue(r.Properties[i], target.value)
		}
		seen, err := d.find(ctx, row, expr.All(conditions...), nil, 1)
		if err != nil {
			return err
		}
		if len(seen) > 0 {
			return conflict(cure, "%s %s cannot be deleted: entities of %s refer to it through %s", f.t.Name, f.entity, r.From.Name, d.spell(r.From, model.Names(r.Properties)))
		}
	}
	return conflict(cure, "%s %s cannot be deleted: other entities refer to it", f.t.Name, f.entity)
}

// lastLook reads an entity as it is just before it goes, with its shares and attachments.
func (d *deletion) lastLook(ctx context.Context, f *found) (current *found, sealed bool, belongings []*found, err error) {
	q := d.query(nil)
	row := q.From(d.view, f.t)
	barred := expr.False
	if guard := d.snapshot.Rights.Barred(f.t); guard != nil {
		barred = row.Meets(guard)
	}
	var rows []*found
	where := located(f.t, row.Alias, binding(q, f.locator()))
	statements := []store.Statement{d.selection(row, where, expr.True, 1, &rows, barred)}
	for _, t := range []*model.EntityType{d.sharesType(), d.attachmentsType()} {
		statements = append(statements, d.belongings(t, f, nil, &belongings))
	}
	if err := d.flush(ctx, statements...); err != nil {
		return nil, false, nil, err
	}
	if len(rows) == 0 {
		return nil, false, nil, conflict("", "%s %s was changed by a trigger while it was being deleted", f.t.Name, f.entity)
	}
	return rows[0], rows[0].extra[0] == value.Bool(true), belongings, nil
}

// relocate locks a row by its locator, whether or not the caller may see it. It
// is allowed if they can, and the guard admits it.
func (w *writer) relocate(ctx context.Context, t *model.EntityType, locator image, guard expr.Guard) (*found, error) {
	q := w.query(nil)
	row := q.From(w.sight(t), t)
	var rows []*found
	where := located(t, row.Alias, binding(q, locator))
	if err := w.flush(ctx, w.selection(row, where, expr.All(row.Readable(), row.Meets(guard)), 1, &rows)); err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}
