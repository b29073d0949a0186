package entities

import (
	"context"
	"slices"

	"cellarer/host/model"
	"cellarer/host/rights"
)

// surveyed is how many rows are looked at in one round trip.
const surveyed = 256

// deletion does by hand, row by row, what the source's foreign keys would do
// when entities are deleted. So each row is checked against the caller's rights
// and recorded, and undoing the steps in reverse is valid at every one.
type deletion struct {
	*writer

	// chosen are those that the call names. One that refers to another goes first.
	chosen map[rowName]bool
	// begun are those whose deletion has begun, and so has not to be begun again.
	begun      map[rowName]bool
	chosenType *model.EntityType
}

type rowName struct {
	t       *model.EntityType
	locator string
}

func (f *found) name() rowName { return rowName{f.t, f.locator().encode().Text} }

func (w *writer) delete(ctx context.Context, t *model.EntityType, c choice) error {
	chosen, err := w.choose(ctx, t, c, rights.Delete, nil, noColumns)
	if err != nil {
		return err
	}
	d := &deletion{writer: w, chosen: map[rowName]bool{}, chosenType: t}
	for _, f := range chosen {
		d.chosen[f.name()] = true
	}
	return d.remove(ctx, chosen)
}

// remove deletes locked entities, each after what depends on it.
func (d *deletion) remove(ctx context.Context, rows []*found) error {
	if err := d.unlistTogether(ctx, rows); err != nil {
		return err
	}
	for chunk := range slices.Chunk(rows, surveyed) {
		surveys, err := d.look(ctx, slices.DeleteFunc(chunk, func(f *found) bool { return d.begun[f.name()] }))
		if err != nil {
			return err
		}
		// Those that nothing holds go first, while their surveys are fresh.
		slices.SortStableFunc(surveys, func(a, b survey) int { return min(len(a.holding), 1) - min(len(b.holding), 1) })
		for _, s := range surveys {
			if err := d.removeOne(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *deletion) look(ctx context.Context, rows []*found) ([]survey, error) {
	surveys := make([]survey, len(rows))
	for i, f := range rows {
		statement, err := d.survey(f, &surveys[i])
		if err != nil {
			return nil, err
		}
		d.queue = append(d.queue, statement)
	}
	if err := d.flush(ctx); err != nil {
		return nil, err
	}
	for i, s := range surveys {
		if t := rows[i].t; s.found == nil && !d.disturbed[t] {
			return nil, conflict("", "a %s was changed by a trigger while it was being deleted", t.Name)
		}
	}
	return slices.DeleteFunc(surveys, func(s survey) bool { return s.found == nil }), nil
}

// lookAgain surveys one entity, whose survey is empty if a script has deleted it.
func (d *deletion) lookAgain(ctx context.Context, f *found) (survey, error) {
	again, err := d.look(ctx, []*found{f})
	if len(again) == 0 {
		return survey{}, err
	}
	return again[0], nil
}

// beforeDelete lets the scripts refuse a deletion. The survey that it returns is fresh, whatever they have written.
func (d *deletion) beforeDelete(ctx context.Context, s survey) (_ survey, err error) {
	scripts := d.scriptsOf(s.t, model.BeforeDelete)
	for i := 0; ; i++ {
		if len(d.disturbed) > 0 {
			s, err = d.lookAgain(ctx, s.found)
		}
		if err != nil || s.found == nil || i == len(scripts) {
			return s, err
		}
		if _, err = d.fire(ctx, scripts[i], &subject{t: s.t, old: s.found, stored: s.found}); err != nil {
			return s, err
		}
	}
}

func (d *deletion) removeOne(ctx context.Context, s survey) (err error) {
	name := s.name()
	if d.begun[name] {
		return nil
	}
	if put(&d.begun, name, len(s.t.Locator) > 0); len(d.begun) > MaxTouched {
		return errTooMany
	}
	if s, err = d.beforeDelete(ctx, s); err == nil {
		s, err = d.unlistOne(ctx, s)
	}
	if err == nil && len(s.holding) > 0 {
		s, err = d.free(ctx, s)
	}
	if err != nil || s.found == nil {
		return err
	}
	var belongings []*found
	if s.belongings {
		if err := d.flush(ctx, d.belongings(d.sharesType(), s.found, nil, &belongings), d.belongings(d.attachmentsType(), s.found, nil, &belongings)); err != nil {
			return err
		}
	}
	for _, belonging := range belongings {
		if err := d.apply(&edit{action: rights.Delete, t: belonging.t, before: belonging, owner: s.found}); err != nil {
			return err
		}
	}
	if err := d.apply(&edit{action: rights.Delete, t: s.t, before: s.found, sealed: s.sealed}); err != nil {
		return err
	}
	return d.afterDelete(ctx, s.found)
}
