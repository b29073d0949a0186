package scripts

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"cellarer/host/entities"
	"cellarer/host/plaintext"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// A script sees more than its caller may. So a caller is told what a script
// says on purpose, by refusing. Of anything else that goes wrong, which may
// quote hidden names and values, they are told only where.

// The limits of what a script says.
const (
	longestMessage = 2000
	mostMessages   = 20
	mostNames      = 2000
)

// failure is what a script has thrown.
type failure struct {
	// Kind is refusal, call or fault.
	Kind     string `json:"kind"`
	Message  string `json:"message"`
	Line     int    `json:"line"`
	Hint     string `json:"hint"`
	Property string `json:"property"`
}

type failedCall struct {
	operation string
	asAdmin   bool
	err       error
}

// judge returns the error that an outcome amounts to, if any.
func (r *run) judge(out *outcome) error {
	f := out.Failure
	switch {
	case f == nil && r.fatal != nil: // caught, but the transaction is lost
		return r.callFailed(0, r.fatal)
	case f == nil && (len(out.Messages) > mostMessages || len(out.Hidden)+len(out.Locked) > mostNames):
		return r.fault(0, "it shows more than "+strconv.Itoa(mostMessages)+" messages, or hides or locks more than "+strconv.Itoa(mostNames)+" fields")
	case f == nil:
		for i, message := range out.Messages {
			out.Messages[i] = clip(message)
		}
		return nil
	case f.Kind == "refusal":
		return r.refusal(f)
	case f.Kind == "call" && r.failed != nil:
		return r.callFailed(f.Line, cmp.Or(r.fatal, r.failed))
	}
	return r.fault(f.Line, f.Message)
}

func clip(text string) string { return plaintext.Clip(text, longestMessage) }

func (r *run) errorAt(code abi.Code, line int, before, after string) *abi.Error {
	place := "script `" + r.Script.Name + "`"
	if line > 0 {
		place += ", line " + strconv.Itoa(line)
	}
	return &abi.Error{Code: code, Message: before + " (" + place + ")" + after, Script: r.Script.Name, Line: line}
}

func (r *run) refusal(f *failure) error {
	reason := clip(cmp.Or(f.Message, "this is not allowed"))
	err := r.errorAt(abi.CodeScript, f.Line, reason, "")
	if err.Reason, err.Hint = reason, clip(f.Hint); r.Knows(f.Property) {
		err.Property = f.Property
	}
	return err
}

func (r *run) fault(line int, detail string) *abi.Error {
	detail = clip(detail)
	r.opts.Logger.Warn("a script failed", "database", r.caller.Database, "script", r.Script.Name, "line", line, "user", r.caller.User, "error", detail)
	if !r.Candid {
		return r.errorAt(abi.CodeScript, line, "a script failed", "").WithHint("an admin must mend it; the server's log has the cause")
	}
	return r.errorAt(abi.CodeScript, line, "a script failed", ": "+detail).WithHint("mend it with write_model")
}

func (r *run) callFailed(line int, call *failedCall) error {
	if outage, ok := errors.AsType[*store.Outage](call.err); ok { // it is no fault of the script
		return outage
	}
	known, ok := errors.AsType[*abi.Error](call.err)
	if ok && known.Script != "" { // another script's, and so fit for the caller already, though about another entity
		passed := *known
		passed.Message, passed.Property = entities.WithoutPlace(known.Message), ""
		return &passed
	}
	if !ok {
		r.opts.Logger.Error("a script's call failed", "database", r.caller.Database, "script", r.Script.Name, "error", call.err)
		return r.fault(line, call.operation+": the server could not answer")
	}
	err := r.fault(line, call.operation+": "+known.Error())
	if !r.Candid && !call.asAdmin && r.Writes && known.Code == abi.CodeForbidden {
		return r.errorAt(abi.CodeScript, line, "a script lacks a right", ": "+entities.WithoutPlace(known.Message)).
			WithHint("cellarer.call has your rights; the script's author can use cellarer.callAsAdmin")
	}
	return err
}

// interrupted says why a run was stopped. ctx is that of its caller.
func (r *run) interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if ctx.Err() != nil {
		return r.errorAt(abi.CodeTimeout, 0, "the call ran out of time in a script", "").WithHint("change fewer entities at a time")
	}
	return r.errorAt(abi.CodeTimeout, 0, "a script ran for longer than "+r.TimeLimit.String(), "").WithHint("an admin must make it quicker")
}

// crashed explains the end of an instance in the middle of a script.
func (r *run) crashed(cause error) error {
	known, ok := errors.AsType[*abi.Error](cause)
	switch {
	case ok && known.Code == abi.CodeLimit:
		return r.errorAt(abi.CodeLimit, 0, "a script ran out of memory", "").WithHint("an admin must make it do less at a time")
	case ok && known.Code == abi.CodeTimeout:
		return r.errorAt(abi.CodeTimeout, 0, "the call ran out of time in a script", "")
	case ok && known.Code == abi.CodePlugin:
		return r.fault(0, known.Message)
	case cause == nil:
		return r.fault(0, "it has ended the interpreter")
	}
	return cause
}
