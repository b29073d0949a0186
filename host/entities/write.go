package entities

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cellarer/host/model"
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
	case inScript(ctx) && (args.DryRun || isOff(args.Atomic) || isOff(args.History) || args.IdempotencyKey != ""):
		return nil, errOwnWay
	}
	opts := options{dryRun: args.DryRun, noHistory: isOff(args.History), noScripts: isOff(args.Scripts), idempotencyKey: args.IdempotencyKey, request: args,
		several: len(args.Changes) > 1}
	upTo := func(end int) (*abi.Written, error) {
		return s.write(ctx, agent, opts, func(w *writer) error {
			for i := range args.Changes[:end] {
				w.item, w.disturbed = item{"changes[%d]", i}, nil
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
	if inScript(ctx) && (args.DryRun || args.IdempotencyKey != "") {
		return nil, errOwnWay
	}
	opts := options{dryRun: args.DryRun, noScripts: isOff(args.Scripts), idempotencyKey: args.IdempotencyKey, request: args}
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
	if w.outer != nil {
		if err := w.valuesWithoutNoise(t, c.Values); err != nil {
			return err
		}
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
