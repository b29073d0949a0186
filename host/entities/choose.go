package entities

import (
	"context"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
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
	if err := w.checkCount(t, c, len(chosen)); err != nil {
		return nil, err
	}
	for _, f := range chosen {
		if !f.allowed {
			return nil, forbidden(action, t.Name+" "+f.entity)
		}
	}
	return chosen, nil
}

func (w *writer) chooseByID(ctx context.Context, t *model.EntityType, c choice, action rights.Actions, guard expr.Guard, extra func(*expr.Row) []string) ([]*found, error) {
	var chosen []*found
	seen, held := map[string]bool{}, 0
	for _, id := range c.ids {
		id, err := w.realID(ctx, t, id)
		if err != nil {
			return nil, err
		}
		row := w.query(c.params).From(w.view, t)
		columns := extra(row)
		own := len(columns)
		if c.ifMatch != "" {
			columns = append(columns, versioned(row)...)
		}
		matches, err := w.find(ctx, row, action, row.HasID(id), guard, 2, columns...)
		switch {
		case err != nil:
			return nil, err
		case len(matches) == 0:
			return nil, notFound(t, id)
		case len(matches) > 1:
			return nil, conflict("choose one by filter", "more than one %s has the id `%v`", t.Name, id)
		case c.ifMatch != "" && version(matches[0].extra[own:]) != c.ifMatch:
			return nil, conflict("read it again with get_entity, and use its new _version", "%s %v has changed since it was read", t.Name, id)
		case !seen[matches[0].entity]:
			seen[matches[0].entity], chosen = true, append(chosen, matches[0])
			if held += matches[0].image.size(); held > MaxHeld {
				return nil, errTooLarge
			}
		}
	}
	return chosen, nil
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
