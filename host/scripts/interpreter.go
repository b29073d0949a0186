package scripts

import (
	"context"
	"strconv"
	"strings"
	"time"

	"cellarer/host/entities"
	"cellarer/host/expr"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/sandbox"
	"cellarer/host/suggest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

// nextOperation is how the harness hands in an outcome. It gives every other
// operation a prefix, which says with whose rights it is to run.
const nextOperation = "next"

var allData = abi.Capabilities{abi.DataRead: {abi.AllTypes}, abi.DataWrite: {abi.AllTypes}}

// interpreter runs the scripts of one request.
type interpreter struct {
	*Runner

	caller *identity.Caller
	module *sandbox.Module
	// idle are the instances that are running no script. One that is set off by another takes a second.
	idle []*instance
	// current is the innermost run.
	current *run
}

// run is one run of a script.
type run struct {
	*interpreter
	*entities.Firing

	// failed is the last call that has failed, and fatal the one that has broken the transaction.
	failed, fatal *failedCall
}

// outcome is what the harness hands in.
type outcome struct {
	entities.Effects

	Changes map[string]any `json:"changes"`
	Failure *failure       `json:"failure"`
}

// Run implements [entities.Interpreter].
func (i *interpreter) Run(ctx context.Context, f *entities.Firing) (*entities.Effects, error) {
	in, err := i.take(ctx, f)
	if err != nil {
		return nil, err
	}
	defer func(outer *run) { i.idle, i.current = append(i.idle, in), outer }(i.current)
	defer i.opts.Usage.Note(ctx, i.caller, usage.Script, f.Script.Name, time.Now())
	r := &run{interpreter: i, Firing: f}
	i.current = r
	out, err := r.on(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := r.judge(out); err != nil {
		return nil, err
	}
	if len(out.Changes) > 0 && f.Change != nil {
		if err := f.Change(ctx, out.Changes); err != nil {
			return nil, r.fault(0, "it gave `entity` what cannot be saved: "+err.Error())
		}
	}
	return &out.Effects, nil
}

// take loads the module before it returns an instance, so that loading is not held against a script's time.
func (i *interpreter) take(ctx context.Context, f *entities.Firing) (*instance, error) {
	if last := len(i.idle) - 1; last >= 0 {
		in := i.idle[last]
		if i.idle = i.idle[:last]; !in.spent() {
			return in, nil
		}
		in.close()
	}
	if _, err := i.module.Manifest(ctx); err != nil {
		return nil, err
	}
	// Those in a transaction are bounded by the source's connections.
	return newInstance(i.module, sandbox.Request{Database: i.caller.Database, Admitted: f.Writes || i.current != nil, Caller: i.describeCaller, Log: i.log}), nil
}

func (i *interpreter) describeCaller() abi.Caller { return gate.Describe(i.caller) }

func (i *interpreter) log(line string) {
	name := ""
	if i.current != nil {
		name = i.current.Script.Name
	}
	i.opts.Logger.Info("a script printed", "database", i.caller.Database, "script", name, "text", line)
}

// Close implements [entities.Interpreter].
func (i *interpreter) Close() {
	for _, in := range i.idle {
		in.close()
	}
	i.idle = nil
}

// on runs the script on an instance, and answers its calls.
func (r *run) on(ctx context.Context, in *instance) (*outcome, error) {
	limited, cancel := context.WithTimeout(ctx, r.TimeLimit)
	defer cancel()
	keep := context.AfterFunc(limited, in.cancel)
	if in.runs++; in.runs == 1 {
		in.reply(nil, nil) // which starts the harness, up to its asking for a script
	}
	asked, alive := in.reply(r.input(), nil)
	for alive && asked.operation != nextOperation {
		asked, alive = in.reply(r.call(limited, asked))
	}
	cancelled := !keep() // even if the script has just got through
	if in.ended = cancelled || !alive; cancelled {
		return nil, r.interrupted(ctx)
	}
	if !alive {
		return nil, r.crashed(in.failure)
	}
	var out outcome
	if string(asked.args) == "{}" {
		return &out, nil
	}
	if err := gate.Decode(asked.args, &out); err != nil {
		return nil, r.fault(0, "its outcome cannot be read: "+err.Error())
	}
	return &out, nil
}

func (r *run) input() []byte {
	text := expr.AppendString(append(make([]byte, 0, len(r.Entity)+len(r.Old)+128), `{"script":`...), r.Script.Name)
	text = append(append(append(append(text, `,"entity":`...), r.Entity...), `,"old":`...), r.Old...)
	if text = append(text, `,"form":`...); r.Form == "" {
		text = append(text, "null"...)
	} else {
		text = expr.AppendString(text, r.Form)
	}
	return append(strconv.AppendBool(append(text, `,"changes":`...), r.Change != nil), '}')
}

func (r *run) call(ctx context.Context, asked request) (answer []byte, err error) {
	rights, name, _ := strings.Cut(asked.operation, ":")
	asAdmin := rights == "admin"
	call := &gate.Call{Caller: r.caller, Tool: r.Script.Name, Capabilities: allData}
	if asAdmin {
		call.Caller = entities.AsAdmin(r.caller)
	}
	switch writes, offered := r.writes[name]; {
	case !offered:
		err = suggest.For(abi.Errorf(abi.CodeInvalid, "a script has no operation `%s`", name).WithHint("it has %s", strings.Join(operations, ", ")), name, operations)
	case writes && !r.Writes:
		err = abi.Errorf(abi.CodeForbidden, "a script cannot write while a form opens, or in a read-only database")
	default:
		answer, err = r.gate.Do(ctx, call, name, asked.args)
	}
	if err != nil {
		if r.failed = (&failedCall{name, asAdmin, err}); r.fatal == nil && r.Broken() != nil {
			r.fatal = r.failed
		}
	}
	return answer, err
}
