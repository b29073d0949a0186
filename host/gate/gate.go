package gate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// Call is one run of one tool. Every request that the tool makes of the gate
// carries it.
type Call struct {
	Caller *identity.Caller
	Plugin string
	Tool   string
	// Capabilities are those of this tool. One that only reads holds no
	// capability to write.
	Capabilities abi.Capabilities
	// ReadOnly says that the tool declares that it changes nothing.
	ReadOnly bool
	// Form is the form that a person is working in. Only the web pages set it,
	// since a form may leave what is saved through it unrecorded.
	Form string

	// wrote says that a write has been committed, or may have been.
	wrote bool
}

// Explain returns the error with which a tool has ended. If it has run out of
// time or been cancelled after a write, its caller must not take that for undone.
func (c *Call) Explain(err error) error {
	ended, ok := errors.AsType[*abi.Error](err)
	if !ok || !c.wrote || ended.Code != abi.CodeTimeout && ended.Code != abi.CodeUnavailable || errors.Is(err, store.ErrUnsure) {
		return err
	}
	return abi.Errorf(ended.Code, "%s; what it had written may have been kept", ended.Message).WithHint(store.UnsureCure)
}

// Operation is something that a module can ask for by name.
type Operation struct {
	Name  string
	Needs abi.Capability
	// Run takes and returns one JSON object. It must not keep args, which may
	// lie in the module's memory.
	Run func(ctx context.Context, call *Call, args []byte) ([]byte, error)
}

// Gate checks requests and hands them to their operations.
type Gate struct {
	operations map[string]Operation
}

// New returns a gate that offers the operations.
func New(operations ...Operation) *Gate {
	g := &Gate{operations: make(map[string]Operation, len(operations))}
	for _, op := range operations {
		g.operations[op.Name] = op
	}
	return g
}

// Do runs an operation if the tool's capabilities and the caller's scopes both
// allow it. The operation itself applies the caller's rights.
func (g *Gate) Do(ctx context.Context, call *Call, name string, args []byte) ([]byte, error) {
	op, ok := g.operations[name]
	switch {
	case !ok:
		return nil, suggest.For(abi.Errorf(abi.CodeInvalid, "no operation `%s`", name), name, slices.Collect(maps.Keys(g.operations)))
	case !call.Capabilities.Has(op.Needs):
		return nil, abi.Errorf(abi.CodeForbidden, "the tool `%s` lacks the capability `%s`, which `%s` needs", call.Tool, op.Needs, name).
			WithHint("the plugin must ask for it in its manifest, and a read-only tool never writes")
	case !Permits(call.Caller, op.Needs):
		return nil, abi.Errorf(abi.CodeForbidden, "this token may not use `%s`", name).
			WithHint("it needs a wider scope or an admin's rights")
	}
	result, err := op.Run(ctx, call, args)
	if (op.Needs == abi.DataWrite || op.Needs == abi.ModelWrite) && (err == nil || errors.Is(err, store.ErrUnsure)) {
		call.wrote = true
	}
	return result, err
}

// Describe returns what a module is told of its caller.
func Describe(caller *identity.Caller) abi.Caller {
	return abi.Caller{Database: caller.Database, User: caller.User, Admin: caller.Admin, Groups: caller.Groups, Attributes: caller.Attrs}
}

// Permits reports whether the caller's scopes and role allow what the
// capability stands for.
func Permits(caller *identity.Caller, capability abi.Capability) bool {
	read, write := caller.Scopes.Has(identity.ScopeRead), caller.Scopes.Has(identity.ScopeWrite)
	switch capability {
	case abi.DataRead:
		return read
	case abi.DataWrite:
		return write
	case abi.ModelRead, abi.InsightRead:
		return read && caller.Admin
	case abi.ModelWrite:
		return write && caller.Admin
	case abi.DocsRead:
		return read || caller.Admin
	case abi.HTTP, abi.Secrets, abi.KV:
		return !caller.Anonymous() && (read || write)
	}
	return false
}
