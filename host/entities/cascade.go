package entities

import (
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
)

// free releases an entity from all who hold it, and surveys it again.
func (d *deletion) free(ctx context.Context, s survey) (survey, error) {
	for _, r := range dependentsFirst(s.holding) {
		if err := d.release(ctx, s.found, r); err != nil {
			return s, err
		}
	}
	again, err := d.lookAgain(ctx, s.found)
	if err != nil {
		return s, err
	}
	// The source would change, unrecorded, any that a trigger or a default has added meanwhile.
	if slices.ContainsFunc(again.holding, func(r *model.Reference) bool { return r.OnDelete != model.Refuse }) {
		return s, d.stillReferred(ctx, s.found)
	}
	return again, nil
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

// release deals with those who refer to an entity in one way.
func (d *deletion) release(ctx context.Context, f *found, r *model.Reference) error {
	action := rights.Update
	switch {
	case r.OnDelete == model.Refuse && r.From != d.chosenType:
		action = rights.Read
	case r.OnDelete == model.Refuse || r.OnDelete == model.Cascade:
		action = rights.Delete
	}
	var referrers, doomed []*found
	statement, err := d.referrers(f, r, action, &referrers)
	if err == nil {
		err = d.flush(ctx, statement)
	}
	for i := 0; err == nil && i < len(referrers); i++ {
		referrer := referrers[i]
		// One whose deletion has begun is further up in a ring of references.
		switch name := referrer.name(); {
		case name == f.name():
		case d.begun[name] && r.OnDelete == model.Refuse && !slices.ContainsFunc(r.Properties, isOptional): // only a deferred key allows such a ring
		case d.begun[name]:
			err = d.detach(ctx, referrer, r)
		case d.chosen[name]:
			doomed = append(doomed, referrer)
		case !referrer.allowed || r.OnDelete == model.Refuse:
			err = d.stillReferred(ctx, f)
		case r.OnDelete == model.Cascade:
			doomed = append(doomed, referrer)
		default:
			err = d.detach(ctx, referrer, r)
		}
	}
	if err != nil {
		return err
	}
	return d.remove(ctx, doomed)
}

func isOptional(p *model.Property) bool { return !p.Required }

// detach empties a reference. Of one with several parts, those that are required stay.
func (d *deletion) detach(ctx context.Context, f *found, r *model.Reference) error {
	e := &edit{action: rights.Update, t: f.t, before: f}
	for _, p := range r.Properties {
		if r.OnDelete == model.SetDefault {
			e.defaults = append(e.defaults, p)
		} else if !p.Required {
			e.values = append(e.values, field{property: p})
		}
	}
	if len(e.values)+len(e.defaults) == 0 {
		return conflict("point it elsewhere first", "%s of %s is required, and would lose its entity", d.spell(f.t, model.Names(r.Properties)), f.t.Name)
	}
	if err := d.refresh(ctx, e); err != nil {
		return err
	}
	if err := d.beforeSave(ctx, e); err != nil {
		return err
	}
	if err := d.save(ctx, e); err != nil {
		return err
	}
	return d.pace(ctx)
}

// stillReferred names a type that is in the way only if the caller can see such an entity.
func (d *deletion) stillReferred(ctx context.Context, f *found) error {
	const cure = "delete them or point them elsewhere first; some may not be visible to you"
	for _, r := range f.t.Referrers {
		if !d.Follows(r) || r.OnDelete != model.Refuse && d.view.Can(r.From) == rights.AllActions {
			continue
		}
		row := d.query(nil).From(d.view, r.From)
		conditions := make([]string, len(r.Targets))
		for i, target := range f.image.only(r.Targets) {
			conditions[i] = row.HasValue(r.Properties[i], target.value)
		}
		seen, err := d.find(ctx, row, rights.Read, expr.All(conditions...), nil, 1)
		if err != nil {
			return err
		}
		if len(seen) > 0 {
			return conflict(cure, "%s %s cannot be deleted: entities of %s refer to it through %s", f.t.Name, f.entity, r.From.Name, d.spell(r.From, model.Names(r.Properties)))
		}
	}
	return conflict(cure, "%s %s cannot be deleted: other entities refer to it", f.t.Name, f.entity)
}
