package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/segmentio/encoding/json"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

// unknownAction stands in the audit log for a name that nothing has. The name
// itself is the caller's own text, and could hold anything.
const unknownAction = "(unknown)"

// The outcomes of a call that are no error's code.
const (
	outcomeOK        = "ok"
	outcomeCancelled = "cancelled"
)

// emptyResult is the result of a tool that returns nothing.
const emptyResult = "{}"

// Call runs one tool for a member who needs no token, because whoever asks can
// read the catalog anyway. The member is admitted as over MCP. The error, if
// any, holds an [*abi.Error].
func (s *Server) Call(ctx context.Context, database, user, tool string, args []byte) ([]byte, error) {
	caller, err := s.admit(ctx, identity.Request{
		Database: database, Credential: identity.Named(user), Client: identity.Operator.Client,
	})
	if err != nil {
		return nil, s.public(err)
	}
	view, err := s.opts.Registry.View(ctx, caller)
	if err != nil {
		return nil, s.public(err)
	}
	return s.callOnce(ctx, caller, view, tool, args)
}

// callOnce is callTool for the ways in that have only a request and its answer.
// The result is the tool's JSON object, with any text, images and files under
// the key _content.
func (s *Server) callOnce(ctx context.Context, caller *identity.Caller, view *registry.View, tool string, args []byte) ([]byte, error) {
	result, err := s.callTool(ctx, caller, view, tool, args, registry.Exchange{})
	switch {
	case err != nil:
		return nil, err
	case result.Questions != nil:
		return nil, errCannotAsk
	case len(result.Content) == 0:
		return result.JSON, nil
	case result.JSON == nil:
		result.JSON = []byte(emptyResult)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(result.JSON, &fields); err != nil {
		return nil, err
	}
	if fields["_content"], err = json.Marshal(result.Content); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// admit has a deadline of its own, as the catalog may be on another machine.
func (s *Server) admit(ctx context.Context, req identity.Request) (*identity.Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.CallTimeout)
	defer cancel()
	return s.opts.Admission.Admit(ctx, req)
}

func (s *Server) callTool(ctx context.Context, caller *identity.Caller, view *registry.View, tool string, args []byte, exchange registry.Exchange) (sandbox.Result, error) {
	action, label := tool, pluginLabel
	switch found, ok := view.Tool(tool); {
	case ok && found.Builtin:
		label = tool
	case !ok && view.Missing(tool) == 0:
		action, label = unknownAction, unknownAction
	case !ok:
		label = unknownAction
	}
	ctx, seen := s.observe(ctx, caller, action, label)
	result, err := s.run(ctx, caller, action, func(ctx context.Context) (sandbox.Result, error) {
		result, err := s.opts.Registry.Call(ctx, caller, tool, args, exchange)
		if result.JSON == nil && len(result.Content) == 0 {
			result.JSON = []byte(emptyResult)
		}
		return result, err
	})
	seen.end(ctx, err)
	return result, err
}

// run is what every use of a plugin goes through: it sets the deadline, survives
// a panic, records the outcome, and returns only errors that may be shown.
func (s *Server) run(ctx context.Context, caller *identity.Caller, action string, work func(context.Context) (sandbox.Result, error)) (result sandbox.Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.CallTimeout)
	defer cancel()
	defer func() {
		if err != nil {
			err = s.public(err)
		}
		s.record(caller, action, outcome(ctx, err))
	}()
	defer recoverAs(&err)
	return work(ctx)
}

func outcome(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return outcomeOK
	case errors.Is(ctx.Err(), context.Canceled):
		return outcomeCancelled
	case errors.As(err, new(*registry.ScopeError)):
		return string(identity.ReasonScope)
	}
	return string(cause(err).Code)
}

func (s *Server) record(caller *identity.Caller, action, outcome string) {
	kind := audit.KindCall
	if outcome == string(abi.CodeForbidden) || outcome == string(identity.ReasonScope) {
		kind = audit.KindRefusal
	}
	s.opts.Audit.Note(audit.Event{
		Kind: kind, Database: caller.Database, User: caller.User, Client: caller.Client,
		Address: caller.Address, Action: action, Detail: outcome,
	})
}

// recoverAs, when deferred, turns a panic into an internal error.
func recoverAs(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
	}
}
