package modelling

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// mostFailures bounds those that one error tells of.
const mostFailures = 8

// itemError is a failure that one item caused.
type itemError struct {
	order int
	err   *abi.Error
}

func (e *itemError) Error() string { return e.err.Error() }
func (e *itemError) Unwrap() error { return e.err }

// fail names the item in an error that is meant for the caller.
func (it *item) fail(err error) error {
	known, ok := errors.AsType[*abi.Error](err)
	if _, placed := errors.AsType[*itemError](err); placed || !ok {
		return err
	}
	what := string(it.kind)
	if id := cmp.Or(it.id, it.given); id != "" {
		what += fmt.Sprintf(" `%.200s`", id)
	}
	named := *known
	named.Message = fmt.Sprintf("%s[%d] (%s): %s", it.op, it.index, what, known.Message)
	return &itemError{it.order, &named}
}

// each goes on after an item has failed, so that a long call need not be sent
// again for every mistake. The error is the first, with the others in its hint.
func each(items []*item, do func(*item) error) error {
	var first *itemError
	failures := 0
	for _, it := range items {
		err := it.fail(do(it))
		failed, placed := errors.AsType[*itemError](err)
		switch {
		case err == nil:
			continue
		case !placed:
			return err
		case first == nil:
			first = failed
		case first.err.Hint == "":
			first.err.Hint = "also " + failed.Error()
		default:
			first.err.Hint += "\nalso " + failed.Error()
		}
		if failures++; failures == mostFailures {
			break
		}
	}
	if first == nil {
		return nil
	}
	return first
}

// within names the setting in which an error lies.
func within(setting string, err error) error {
	known, ok := errors.AsType[*abi.Error](err)
	if !ok {
		return err
	}
	placed := *known
	placed.Message = setting + ": " + known.Message
	return &placed
}

// explain turns a deadline and a source's own refusal into errors for the
// caller. The engine's words about a value may hold a credential.
func explain(err error) error {
	if failed, ok := errors.AsType[*itemError](err); ok {
		return failed.err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return abi.Errorf(abi.CodeTimeout, "the change took too long, and nothing of it was kept").WithHint("send fewer items, or use `cellarer model import`, which has no time limit")
	}
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause != store.CauseValue && fault.Cause != store.CauseTrigger {
		return abi.Errorf(abi.CodeUnavailable, "the source refused the change: %s", fault.Message)
	}
	return err
}

func invalid(cure, format string, args ...any) *abi.Error {
	err := abi.Errorf(abi.CodeInvalid, format, args...)
	err.Hint = cure
	return err
}
