package entities

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// item is a part of a call: a change, or a file's row.
type item struct {
	// format names it, given its number. It is empty where a call has one part.
	format string
	number int
}

// itemError is a failure that has been traced to an item.
type itemError struct {
	item
	err *abi.Error
}

func (e *itemError) Error() string { return e.err.Error() }
func (e *itemError) Unwrap() error { return e.err }

// locate makes an error name the item, unless it names one already.
func (it item) locate(err error) error {
	known, ok := errors.AsType[*abi.Error](err)
	if _, located := errors.AsType[*itemError](err); located || !ok || it.format == "" || known.Code == abi.CodeUnavailable {
		return err
	}
	named := *known
	named.Message = fmt.Sprintf(it.format, it.number) + ": " + known.Message
	return &itemError{it, &named}
}

func forbidden(action rights.Actions, what string) *abi.Error {
	return abi.Errorf(abi.CodeForbidden, "you may not %s %s", action, what).WithHint("explain_access shows your rights")
}

func conflict(cure, format string, args ...any) *abi.Error {
	err := abi.Errorf(abi.CodeConflict, format, args...)
	err.Hint = cure
	return err
}

// noTarget is the same for an entity that is hidden as for one that is missing.
func (s *session) noTarget(r *model.Reference) *abi.Error {
	target := "entity"
	if s.view.Sees(r.To) {
		target = r.To.Name
	}
	return invalid("it may not exist, or may not be visible to you", "%s refers to no %s", s.spell(r.From, model.Names(r.Properties)), target)
}

const someProperty = "a property"

// spell names those of a type's properties that the caller knows.
func (s *session) spell(t *model.EntityType, names []string) string {
	var known []string
	for _, name := range names {
		if t == nil {
			break
		}
		if p := t.Property(name, s.Has); p != nil {
			known = append(known, "`"+p.Name+"`")
		}
	}
	if known == nil {
		return someProperty
	}
	return strings.Join(known, ", ")
}

// refusal explains why the source refused a write to a type, which may be nil.
// It passes on the source's own words only where they can name nothing hidden.
func (s *session) refusal(t *model.EntityType, err error) error {
	fault, ok := errors.AsType[*store.Fault](err)
	if !ok {
		return err
	}
	detail := ""
	if s.Caller.Admin || t != nil && len(s.Properties(t)) == len(t.AllProperties()) {
		detail = ": " + cmp.Or(fault.Constraint, fault.Message)
	}
	if t != nil && fault.Cause != store.CauseReference && !strings.HasSuffix(t.Table, store.Quote(fault.Table)) && s.Model.Type(fault.Table, nil) != nil {
		if !s.Caller.Admin {
			detail = ""
		}
		return invalid("", "a trigger of the database failed on another table%s", detail)
	}
	switch fault.Cause {
	case store.CauseNotNull:
		return invalid("give it a value", "%s is required", s.spell(t, fault.Columns))
	case store.CauseUnique:
		if s.spell(t, fault.Columns) == someProperty {
			return conflict("choose other values", "these values must be unique, and are taken%s", detail)
		}
		return conflict("choose another value, or use upsert to change the entity that has it", "%s must be unique, and this value is taken", s.spell(t, fault.Columns))
	case store.CauseReference:
		return conflict("check that what the call refers to exists, and that nothing refers to what it deletes", "a reference would lead to no entity")
	case store.CauseCheck:
		return invalid("", "a rule of the database refuses these values%s", detail)
	case store.CauseValue:
		return invalid("", "a value does not fit its property%s", detail)
	case store.CauseTrigger:
		return invalid("", "a trigger of the database refused: %s", fault.Message)
	case store.CauseOther, store.CauseSchema, store.CauseDenied, store.CauseContention:
	}
	return err
}

// lateRefusal explains a failure that no edit was blamed for: that of a deferred constraint.
func (w *writer) lateRefusal(err error) error {
	fault, ok := errors.AsType[*store.Fault](err)
	if !ok {
		return err
	}
	if w.untraced = fault.Cause == store.CauseReference; fault.Cause == store.CauseContention {
		return conflict("try again", "other writes kept getting in the way")
	}
	if w.untraced && w.referred != nil {
		return asConflict(w.referred)
	}
	return w.refusal(w.Model.Type(fault.Table, w.view.Sees), err)
}
