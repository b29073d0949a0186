package registry

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/pluginlog"
	"cellarer/host/sandbox"
	"cellarer/host/suggest"
	"cellarer/host/usage"
	"cellarer/sdk/abi"
)

// ScopeError says that only the token's scopes keep a caller from a tool.
type ScopeError struct {
	Tool    string
	Missing identity.Scopes
}

func (e *ScopeError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the *abi.Error that a caller is shown.
func (e *ScopeError) Unwrap() error {
	return abi.Errorf(abi.CodeForbidden, "the tool `%s` needs the scope `%s`", e.Tool, e.Missing).WithHint("use a token that has it")
}

// Exchange is what passes between a call and its client besides the arguments
// and the result. The zero value does without.
type Exchange struct {
	Progress func(abi.Progress)
	// Answers is the client's reply to the questions of an earlier round.
	Answers *abi.Answers
}

func (e Exchange) request(kind abi.Kind, input []byte) *sandbox.Request {
	return &sandbox.Request{Kind: kind, Input: input, Progress: e.Progress, Answers: e.Answers}
}

// Call checks the arguments against the tool's schema and runs it. A tool that
// the caller may not use is answered like one that does not exist, unless all
// that is in the way is a scope ([*ScopeError]) or that the database is read-only.
func (r *Registry) Call(ctx context.Context, caller *identity.Caller, name string, args []byte, exchange Exchange) (sandbox.Result, error) {
	view, err := r.View(ctx, caller)
	if err != nil {
		return sandbox.Result{}, err
	}
	tool, ok := view.tools[name]
	if !ok {
		return sandbox.Result{}, view.whyNot(name)
	}
	schema, err := tool.schema()
	if err != nil {
		return sandbox.Result{}, fmt.Errorf("the schema of %s: %w", name, err)
	}
	if args, err = schema.Coerce(args); err != nil {
		return sandbox.Result{}, err
	}
	if r.opts.Usage != nil {
		defer r.opts.Usage.Note(ctx, caller, usage.Tool, tool.Name, time.Now())
	}
	call := &gate.Call{Caller: caller, Tool: name, Capabilities: tool.Capabilities, ReadOnly: tool.ReadOnly}
	return r.run(ctx, tool.source, call, exchange.request(abi.KindTool, args))
}

// whyNot explains a tool that is not in the view, as far as the caller may know.
func (v *View) whyNot(tool string) error {
	if missing := v.Missing(tool); missing != 0 {
		return &ScopeError{Tool: tool, Missing: missing}
	}
	if slices.Contains(v.closed, tool) {
		return abi.Errorf(abi.CodeNotFound, "no tool `%s` in a read-only database", tool).
			WithHint("the Administrator allows writes with `cellarer db attach DB SOURCE --writable` and `cellarer db set DB read_only=false`")
	}
	return notFound("tool", tool, v.tools)
}

// ReadResource reads the resource that has the URI, or else the first whose
// template matches it.
func (r *Registry) ReadResource(ctx context.Context, caller *identity.Caller, uri string, exchange Exchange) (sandbox.Result, error) {
	view, err := r.View(ctx, caller)
	if err != nil {
		return sandbox.Result{}, err
	}
	found, params, ok := view.match(uri)
	if !ok {
		return sandbox.Result{}, notFound("resource", uri, view.resources)
	}
	input, err := json.Marshal(abi.ResourceRequest{URI: uri, Params: params})
	if err != nil {
		return sandbox.Result{}, err
	}
	call := &gate.Call{Caller: caller, Tool: found.Name, Capabilities: found.Capabilities, ReadOnly: true}
	result, err := r.run(ctx, found.source, call, exchange.request(abi.KindResource, input))
	for i := range result.Content {
		if result.Content[i].MIMEType == "" {
			result.Content[i].MIMEType = found.MIMEType
		}
	}
	return result, err
}

// maxURISize bounds the work of matching a URI against templates.
const maxURISize = 2048

func (v *View) match(uri string) (found resource, params map[string]string, ok bool) {
	params = map[string]string{}
	if found, ok = v.resources[uri]; ok && found.URI != "" {
		return found, params, true
	}
	for _, listed := range v.Resources {
		if listed.URITemplate == "" || len(uri) > maxURISize {
			continue
		}
		found = v.resources[listed.URITemplate]
		if template, err := found.template(); err == nil && template.Regexp().MatchString(uri) {
			for name, value := range template.Match(uri) {
				params[name] = strings.Join(value.V, ",")
			}
			return found, params, true
		}
	}
	return resource{}, nil, false
}

// GetPrompt returns a prompt's messages.
func (r *Registry) GetPrompt(ctx context.Context, caller *identity.Caller, name string, args map[string]string, exchange Exchange) (sandbox.Result, error) {
	view, err := r.View(ctx, caller)
	if err != nil {
		return sandbox.Result{}, err
	}
	found, ok := view.prompts[name]
	if !ok {
		return sandbox.Result{}, notFound("prompt", name, view.prompts)
	}
	input, err := found.input(args)
	if err != nil {
		return sandbox.Result{}, err
	}
	call := &gate.Call{Caller: caller, Tool: name, Capabilities: found.Capabilities, ReadOnly: true}
	return r.run(ctx, found.source, call, exchange.request(abi.KindPrompt, input))
}

func (p prompt) input(args map[string]string) ([]byte, error) {
	var names []string
	for _, argument := range p.Arguments {
		names = append(names, argument.Name)
	}
	for name := range args {
		if !slices.Contains(names, name) {
			return nil, suggest.For(abi.Errorf(abi.CodeInvalid, "the prompt `%s` has no argument `%.64s`", p.Name, name), name, names)
		}
	}
	for _, argument := range p.Arguments {
		if argument.Required && args[argument.Name] == "" {
			return nil, abi.Errorf(abi.CodeInvalid, "`%s` is required", argument.Name)
		}
	}
	if len(args) == 0 {
		return []byte("{}"), nil
	}
	return json.Marshal(args)
}

// run completes the call and the request from their source, and runs the module.
func (r *Registry) run(ctx context.Context, from *source, call *gate.Call, request *sandbox.Request) (sandbox.Result, error) {
	caller := call.Caller
	call.Plugin = from.Manifest.Name
	if len(from.unset) > 0 {
		return sandbox.Result{}, abi.Errorf(abi.CodeUnavailable, "the plugin `%s` has no value for its setting `%s`", call.Plugin, from.unset[0]).
			WithHint("the Administrator gives it one with `cellarer plugin set %s %s=VALUE --db %s`", call.Plugin, from.unset[0], caller.Database)
	}
	request.Name, request.Database, request.Settings = call.Tool, caller.Database, from.settings
	request.Gate = func(ctx context.Context, op string, args []byte) ([]byte, error) {
		return r.opts.Gate.Do(ctx, call, op, args)
	}
	request.Caller = func() abi.Caller { return gate.Describe(caller) }
	request.Log = func(text string) {
		r.opts.Log.Add(pluginlog.Line{Plugin: call.Plugin, Version: from.Manifest.Version, Database: caller.Database, Tool: call.Tool, Text: text})
	}
	result, err := from.module.Call(ctx, request)
	return result, call.Explain(err)
}

func notFound[T any](kind, name string, known map[string]T) error {
	return suggest.For(abi.Errorf(abi.CodeNotFound, "no %s `%.200s`", kind, name), name, slices.Sorted(maps.Keys(known)))
}
