package entities

import (
	"cmp"
	"context"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// choice is how a call picks the entities to update or delete.
type choice struct {
	ids     []any
	filter  string
	params  map[string]any
	expect  *int
	ifMatch string
}

// choose locks the chosen entities, and makes sure that the caller may do the
// action to each. extra compiles further columns for them.
func (w *writer) choose(ctx context.Context, t *model.EntityType, c choice, action rights.Actions, set []*model.Property, extra func(*expr.Row) []string) ([]*found, error) {
	if (len(c.ids) == 0) == (strings.TrimSpace(c.filter) == "") {
		return nil, invalid("", "choose the entities by id or by filter, one of the two")
	}
	if err := w.settle(ctx); err != nil {
		return nil, err
	}
	guard, err := w.guard(action, t, set)
	if err != nil {
		return nil, err
	}
	var chosen []*found
	if len(c.ids) == 0 {
		row := w.query(c.params).From(w.view, t)
		chosen, err = w.find(ctx, row, action, row.Filter(row.Query.Parse(expr.Parse, "filter", c.filter)), guard, MaxTouched+1, extra(row)...)
	} else {
		chosen, err = w.chooseByID(ctx, t, c, action, guard, extra)
	}
	if err != nil {
		return nil, err
	}
	return chosen, w.checkChosen(t, c, action, chosen)
}

// chooseThen is [writer.choose] for an update, which may wait with others for an entity that it names by its id.
func (w *writer) chooseThen(ctx context.Context, t *model.EntityType, c choice, set []*model.Property, extra func(*expr.Row) []string, then func([]*found) error) error {
	if len(c.ids) != 1 || c.filter != "" {
		chosen, err := w.choose(ctx, t, c, rights.Update, set, extra)
		if err != nil {
			return err
		}
		return then(chosen)
	}
	guard, err := w.guard(rights.Update, t, set)
	if err != nil {
		return err
	}
	selection, check, err := w.byID(ctx, t, c, c.ids[0], rights.Update, guard, extra)
	if err != nil {
		return err
	}
	return w.await(ctx, &sought{t: t, selection: selection, then: func(matches []*found) error {
		if err := cmp.Or(check(matches), w.checkChosen(t, c, rights.Update, matches)); err != nil {
			return err
		}
		return then(matches)
	}})
}

func (w *writer) chooseByID(ctx context.Context, t *model.EntityType, c choice, action rights.Actions, guard expr.Guard, extra func(*expr.Row) []string) ([]*found, error) {
	var chosen []*found
	seen, held := map[string]bool{}, 0
	for _, id := range c.ids {
		selection, check, err := w.byID(ctx, t, c, id, action, guard, extra)
		if err != nil {
			return nil, cmp.Or(w.flush(ctx), err)
		}
		var matches []*found
		selection.Then = func(err error) error {
			if err = cmp.Or(err, check(matches)); err != nil || seen[matches[0].entity] {
				return err
			}
			seen[matches[0].entity], chosen = true, append(chosen, matches[0])
			if held += matches[0].image.size(); held > MaxHeld {
				return errTooLarge
			}
			return nil
		}
		w.queue = append(w.queue, collect(selection, t, &matches))
		if err := w.pace(ctx); err != nil {
			return nil, err
		}
	}
	err := w.flush(ctx)
	return chosen, err
}

// byID returns the selection of one entity, and the check that it has found just that.
func (w *writer) byID(ctx context.Context, t *model.EntityType, c choice, id any, action rights.Actions, guard expr.Guard, extra func(*expr.Row) []string) (store.Statement, func([]*found) error, error) {
	id, err := w.realID(ctx, t, id)
	if err != nil {
		return store.Statement{}, nil, err
	}
	row := w.query(c.params).From(w.view, t)
	columns := extra(row)
	own := len(columns)
	if c.ifMatch != "" {
		columns = append(columns, versioned(row)...)
	}
	selection, err := w.finding(row, action, row.HasID(id), guard, 2, columns...)
	return selection, func(matches []*found) error {
		switch {
		case len(matches) == 0:
			return notFound(t, id)
		case len(matches) > 1:
			return conflict("choose one by filter", "more than one %s has the id `%v`", t.Name, id)
		case c.ifMatch != "" && version(matches[0].extra[own:]) != c.ifMatch:
			return conflict("read it again with get_entity, and use its new _version", "%s %v has changed since it was read", t.Name, id)
		}
		return nil
	}, err
}

func (w *writer) checkChosen(t *model.EntityType, c choice, action rights.Actions, chosen []*found) error {
	if err := w.checkCount(t, c, len(chosen)); err != nil {
		return err
	}
	for _, f := range chosen {
		if !f.allowed {
			return forbidden(action, t.Name+" "+f.entity)
		}
	}
	return nil
}

func (w *writer) checkCount(t *model.EntityType, c choice, matched int) error {
	byFilter := len(c.ids) == 0
	if byFilter && w.dryRun {
		w.result.Matched = append(w.result.Matched, matched)
	}
	switch {
	case matched > MaxTouched:
		return errTooMany
	case c.expect != nil && *c.expect != matched:
		return conflict("nothing was changed; check the filter with dry_run", "expect is %d, but %d entities of %s match", *c.expect, matched, t.Name)
	case w.dryRun || !byFilter || w.outer != nil: // a script has no preview to take `expect` from
		return nil
	case matched == 0:
		return abi.Errorf(abi.CodeNotFound, "no %s matches the filter", t.Name).WithHint("there may be none, or none that is visible to you")
	case c.expect == nil:
		return invalid("check with dry_run that they are the right ones, and repeat the call with that number as expect", "a change by filter needs `expect`; %d entities of %s match", matched, t.Name)
	}
	return nil
}
