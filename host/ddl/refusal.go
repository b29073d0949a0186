package ddl

import (
	"errors"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// ElementError is an error that is the fault of one element among several.
type ElementError struct {
	// ID is a type's name, or a property's Type.name.
	ID  string
	Err error
}

func (e *ElementError) Error() string { return e.Err.Error() }
func (e *ElementError) Unwrap() error { return e.Err }

func blame(id string, err error) error {
	if err == nil {
		return nil
	}
	return &ElementError{id, err}
}

func invalid(cure, format string, args ...any) error {
	return abi.Errorf(abi.CodeInvalid, format, args...).WithHint("%s", cure)
}

func conflict(cure, format string, args ...any) error {
	return abi.Errorf(abi.CodeConflict, format, args...).WithHint("%s", cure)
}

// usedInSource refuses a change for the sake of what only the source's own tools can change.
func usedInSource(id string, users []string) error {
	return conflict("change or drop that in the database itself first", "%s is used by %s", id, strings.Join(users, ", "))
}

// Explain turns a source's refusal of a change into an error for an admin. Any other error stays as it is.
func Explain(err error) error {
	fault, ok := errors.AsType[*store.Fault](err)
	switch {
	case !ok || fault.Cause == store.CauseContention:
		return err
	case fault.Cause == store.CauseDenied:
		return abi.Errorf(abi.CodeForbidden, "the database does not let Cellarer do this: %s", fault.Message).
			WithHint("attach it as a role that owns the table and may create tables, temporary ones too")
	case fault.Cause == store.CauseOther && fault.Detail != "": // it names what depends on an object, where that of a constraint has data
		return conflict("change or drop that in the database itself first", "the database refused: %s (%s)", fault.Message, fault.Detail)
	case fault.Cause == store.CauseUnique || fault.Cause == store.CauseCheck || fault.Cause == store.CauseNotNull || fault.Cause == store.CauseReference:
		return conflict("change the entities first", "the stored values would break a constraint of the table: %s", fault.Message)
	}
	return conflict("", "the database refused: %s", fault.Message)
}

func idOf(p *model.Property) string { return p.Owner.Name + "." + p.Name }

func checkTable(t *model.EntityType) error {
	if t.View {
		return invalid("change the types that it is made from; it can be given labels and formulas", "%s is a view, whose columns and indexes cannot be changed", t.Name)
	}
	return nil
}

func credentialRefusal(p *model.Property) error {
	return abi.Errorf(abi.CodeForbidden, "%s is named like a credential, so its values are not looked at", idOf(p)).
		WithHint("if it is none, the operator can say so with `cellarer rights reveal`")
}

// refusedFor names the user of a property that the source could not make again.
func refusedFor(p *model.Property, user string, err error) error {
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseSchema {
		return usedInSource(idOf(p), []string{user + ", which would fail (" + fault.Message + ")"})
	}
	return err
}
