package entities

import (
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
)

func (f *found) listedKey() value.Value {
	if key := f.t.Key[0]; key.Type.Kind != model.UUID {
		v, _ := f.image.get(key)
		return v
	}
	return value.Text(f.entity)
}

// noteListable notes that an entity which lists may refer to has been deleted or made.
func (w *writer) noteListable(f *found, deleted bool) {
	key, keys := f.listedKey(), w.unlisted[f.t]
	if !deleted {
		delete(keys, key.String())
		return
	}
	if keys == nil {
		keys = keySet{}
		put(&w.unlisted, f.t, keys)
	}
	keys[key.String()] = key
}

// unlistTogether reads each list once for all the rows, unless a script must first see each of them still listed.
func (d *deletion) unlistTogether(ctx context.Context, rows []*found) error {
	if len(rows) == 0 || len(rows[0].t.ListReferrers) == 0 || len(d.scriptsOf(rows[0].t, model.BeforeDelete)) > 0 {
		return nil
	}
	return d.unlist(ctx, rows)
}

// unlistOne does what [deletion.unlistTogether] has left, and surveys the entity again.
func (d *deletion) unlistOne(ctx context.Context, s survey) (survey, error) {
	if s.found == nil || len(s.t.ListReferrers) == 0 || len(d.scriptsOf(s.t, model.BeforeDelete)) == 0 {
		return s, nil
	}
	if err := d.unlist(ctx, []*found{s.found}); err != nil {
		return s, err
	}
	return d.lookAgain(ctx, s.found)
}

// unlist takes locked entities of one type out of the lists whose on_delete is
// set_null, as far as the caller may update those. Any other list refuses the deletion in the end.
func (d *deletion) unlist(ctx context.Context, rows []*found) error {
	keys := keySet{}
	for _, f := range rows {
		keys[f.listedKey().String()] = f.listedKey()
	}
	for _, p := range rows[0].t.ListReferrers {
		if p.Design.OnDelete != "set_null" || !d.FollowsItems(p) {
			continue
		}
		guard, mayNot := d.guard(rights.Update, p.Owner, []*model.Property{p})
		if mayNot != nil {
			continue
		}
		row := d.query(nil).From(d.view, p.Owner)
		holders, err := d.find(ctx, row, rights.Update, row.SharesItem(p, keys.bind(row.Query, d.Model.Dialect)), guard, MaxTouched+1)
		for i := 0; err == nil && i < len(holders); i++ {
			if f := holders[i]; f.allowed && !d.chosen[f.name()] && !d.begun[f.name()] {
				err = d.removeItems(ctx, f, p, keys)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *deletion) removeItems(ctx context.Context, f *found, p *model.Property, keys keySet) (err error) {
	e := &edit{action: rights.Update, t: f.t, before: f}
	if err := d.refresh(ctx, e); err != nil {
		return err
	}
	old, _ := e.before.image.get(p)
	items, _, _ := expr.ParseList(old)
	items = slices.DeleteFunc(items, func(item value.Value) bool { _, goes := keys[item.String()]; return goes })
	rest := field{property: p}
	if len(items) > 0 {
		if rest.value, err = expr.SpellList(d.Model.Dialect, items); err != nil {
			return err
		}
	}
	e.values = image{rest}
	return d.updateOne(ctx, e)
}

// checkUnlisted refuses the work if a list still has an entity that it has deleted.
func (w *writer) checkUnlisted(ctx context.Context) error {
	const cure = "take it out of their lists first; some may not be visible to you"
	if w.unlisted == nil {
		return nil
	}
	// What the caller sees is looked at first, so that the answer does not depend on what they do not.
	for _, sight := range []expr.Sight{w.view, expr.Everything{}} {
		for _, t := range w.Model.Types {
			for _, p := range t.ListReferrers {
				held, err := w.holdsItem(ctx, sight, p, w.unlisted[t])
				switch {
				case err != nil:
					return err
				case held && sight == expr.Sight(w.view):
					return conflict(cure, "a %s cannot be deleted: entities of %s refer to it through `%s`", t.Name, p.Owner.Name, p.Name)
				case held:
					return conflict(cure, "an entity cannot be deleted: other entities refer to it")
				}
			}
		}
	}
	return nil
}

func (w *writer) holdsItem(ctx context.Context, sight expr.Sight, p *model.Property, keys keySet) (held bool, err error) {
	if len(keys) == 0 || !(expr.Schema{Model: w.Model, Sight: sight}).FollowsItems(p) {
		return false, nil
	}
	q := w.query(nil)
	row := q.From(sight, p.Owner)
	where := expr.All(row.SharesItem(p, keys.bind(q, w.Model.Dialect)), row.Readable())
	probe := q.Statement("SELECT 1" + fromWhere(row, where) + " LIMIT 1")
	probe.Row = func([]value.Value) error { held = true; return nil }
	if err = q.Err(); err == nil {
		err = w.flush(ctx, probe)
	}
	return held, err
}
