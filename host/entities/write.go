package entities

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// The limits of one call that writes.
const (
	MaxChanges = 10_000
	// MaxTemporary keeps the map of ids within a result.
	MaxTemporary = 1000
)

func isOff(option *bool) bool { return option != nil && !*option }

// Write is write_entities.
func (s *Service) Write(ctx context.Context, agent Agent, args *abi.Write) (*abi.Written, error) {
	switch {
	case len(args.Changes) == 0:
		return nil, invalid("", "changes is empty")
	case len(args.Changes) > MaxChanges:
		return nil, abi.Errorf(abi.CodeLimit, "a call has %d changes at most", MaxChanges).WithHint("split it, or use `cellarer import`")
	case isOff(args.Scripts) && !agent.Caller.Admin:
		return nil, abi.Errorf(abi.CodeForbidden, "only an admin may write without scripts")
	}
	opts := options{dryRun: args.DryRun, noHistory: isOff(args.History), idempotencyKey: args.IdempotencyKey, request: args}
	upTo := func(end int) (*abi.Written, error) {
		return s.write(ctx, agent, opts, func(w *writer) error {
			for i := range args.Changes[:end] {
				w.item = item{"changes[%d]", i}
				if err := w.change(ctx, &args.Changes[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	result, err := upTo(len(args.Changes))
	// A call that is not atomic is made again, without the item that failed and those after it.
	for isOff(args.Atomic) && !args.DryRun {
		failed, ok := errors.AsType[*itemError](err)
		if !ok {
			break
		}
		opts.failure = failed.err
		opts.failure.Written = &failed.number
		if failed.number == 0 {
			break
		}
		result, err = upTo(failed.number)
	}
	if stopped, ok := errors.AsType[committed](err); ok {
		return nil, stopped.failure
	}
	return result, err
}

// Delete is delete_entities.
func (s *Service) Delete(ctx context.Context, agent Agent, args *abi.Delete) (*abi.Written, error) {
	if len(args.IDs) > MaxChanges {
		return nil, abi.Errorf(abi.CodeLimit, "a call has %d ids at most", MaxChanges).WithHint("split it, or delete by filter")
	}
	opts := options{dryRun: args.DryRun, idempotencyKey: args.IdempotencyKey, request: args}
	return s.write(ctx, agent, opts, func(w *writer) error {
		t, err := w.writableType(args.Type)
		if err != nil {
			return err
		}
		return w.delete(ctx, t, choice{ids: args.IDs, filter: args.Filter, params: args.Params, expect: args.Expect})
	})
}

func (s *session) writableType(name string) (*model.EntityType, error) {
	t, err := s.Type(name)
	if err != nil {
		return nil, err
	}
	return t, checkWritable(t)
}

var operations = []string{abi.OpCreate, abi.OpUpdate, abi.OpUpsert, abi.OpDelete}

func (w *writer) change(ctx context.Context, c *abi.Change) error {
	t, err := w.writableType(c.Type)
	if err != nil {
		return err
	}
	if err := checkArguments(c); err != nil {
		return err
	}
	given, err := w.given(ctx, t, c.Values)
	if err != nil {
		return err
	}
	chosen := choice{filter: c.Filter, params: c.Params, expect: c.Expect, ifMatch: c.IfMatch}
	if c.ID != nil {
		chosen.ids = []any{c.ID}
	}
	switch c.Op {
	case abi.OpCreate:
		err = w.create(ctx, t, given, c.ID)
	case abi.OpUpdate:
		err = w.update(ctx, t, chosen, given, c.Set)
	case abi.OpUpsert:
		err = w.upsert(ctx, t, c.Key, given, c.ID)
	default:
		err = w.delete(ctx, t, chosen)
	}
	if err != nil {
		return err
	}
	return w.pace(ctx)
}

// checkArguments refuses what an operation would have to ignore.
func checkArguments(c *abi.Change) error {
	if !slices.Contains(operations, c.Op) {
		return suggest.For(invalid("op is one of "+strings.Join(operations, ", "), "no op `%s`", c.Op), c.Op, operations)
	}
	chooses := c.Op == abi.OpUpdate || c.Op == abi.OpDelete
	for _, argument := range []struct {
		name         string
		given, takes bool
	}{
		{"filter", c.Filter != "", chooses}, {"params", len(c.Params) > 0, chooses}, {"expect", c.Expect != nil, chooses}, {"if_match", c.IfMatch != "", chooses && c.Filter == ""},
		{"set", len(c.Set) > 0, c.Op == abi.OpUpdate}, {"key", len(c.Key) > 0, c.Op == abi.OpUpsert}, {"values", len(c.Values) > 0, c.Op != abi.OpDelete},
	} {
		if argument.given && !argument.takes {
			return invalid("leave it out", "this %s takes no `%s`", c.Op, argument.name)
		}
	}
	return nil
}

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
		chosen, err = w.find(ctx, row, row.Filter(row.Query.Parse(expr.Parse, "filter", c.filter)), guard, MaxTouched+1, extra(row)...)
	} else {
		chosen, err = w.chooseByID(ctx, t, c, guard, extra)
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

func (w *writer) chooseByID(ctx context.Context, t *model.EntityType, c choice, guard expr.Guard, extra func(*expr.Row) []string) ([]*found, error) {
	var chosen []*found
	seen := map[string]bool{}
	for _, id := range c.ids {
		id, err := w.realID(ctx, t, id)
		if err != nil {
			return nil, err
		}
		row := w.query(c.params).From(w.view, t)
		columns := extra(row)
		own := len(columns)
		if c.ifMatch != "" {
			columns = append(columns, project(row, nil).columns()...)
		}
		matches, err := w.find(ctx, row, row.HasID(id), guard, 2, columns...)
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
	case w.dryRun || !byFilter:
		return nil
	case matched == 0:
		return abi.Errorf(abi.CodeNotFound, "no %s matches the filter", t.Name).WithHint("there may be none, or none that is visible to you")
	case c.expect == nil:
		return invalid("check with dry_run that they are the right ones, and repeat the call with that number as expect", "a change by filter needs `expect`; %d entities of %s match", matched, t.Name)
	}
	return nil
}
