package sdk

import (
	"reflect"

	"cellarer/sdk/abi"
	"cellarer/sdk/guest"
	"cellarer/sdk/internal/codec"
)

// Plugin collects tools, resources and prompts. Several packages can add to
// one, and so be linked into one module.
type Plugin struct {
	manifest abi.Manifest
	// handlers has a list for each abi.Kind, in the order of the manifest.
	handlers [abi.KindPrompt + 1][]handler
}

// handler answers a call with any value that a tool may return.
type handler func(*Call) (any, error)

// New returns a plugin with the manifest's name, version, capabilities and
// settings. Its tools, resources and prompts are those that are added to it.
func New(manifest abi.Manifest) *Plugin {
	manifest.Tools, manifest.Resources, manifest.Prompts = nil, nil, nil
	return &Plugin{manifest: manifest}
}

// Serve makes p the plugin that the module is. Call it from an init function.
func Serve(p *Plugin) {
	prepareOperations()
	guest.Served = served{p}
}

// AddTool offers a function as a tool.
//
// Unless tool.Input is set, the schema is inferred from In, a struct. A field
// is required unless it is a pointer, or is tagged omitempty or omitzero. The
// tags description, enum (a list with commas), minimum, maximum and format add
// to its schema. An In of [Value] takes the arguments undecoded.
//
// Out is a struct or a map, which becomes the JSON result; a [Value], which is
// passed on untouched; or [Contents]. An *abi.Error reaches the caller as it
// is, and any other error with the code "plugin".
func AddTool[In, Out any](p *Plugin, tool abi.Tool, run func(*Call, In) (Out, error)) {
	if in := reflect.TypeFor[In](); tool.Input == nil && in != reflect.TypeFor[Value]() {
		schema, err := codec.Schema(in)
		if err != nil {
			panic("the arguments of the tool " + tool.Name + ": " + err.Error())
		}
		tool.Input = schema
	}
	p.manifest.Tools = append(p.manifest.Tools, tool)
	add(p, abi.KindTool, run)
}

// Forward offers the gate's operation of the same name as a tool. Neither the
// arguments nor the answer enter the module.
func (p *Plugin) Forward(tool abi.Tool) {
	AddTool(p, tool, func(c *Call, args Value) (Value, error) { return c.Do(tool.Name, args) })
}

// AddResource offers a document, or with a template a family of them.
func (p *Plugin) AddResource(resource abi.Resource, read func(*Call, abi.ResourceRequest) (Contents, error)) {
	p.manifest.Resources = append(p.manifest.Resources, resource)
	add(p, abi.KindResource, read)
}

// AddPrompt offers a prompt. Each piece of content is one message.
func (p *Plugin) AddPrompt(prompt abi.Prompt, get func(c *Call, args map[string]string) (Contents, error)) {
	p.manifest.Prompts = append(p.manifest.Prompts, prompt)
	add(p, abi.KindPrompt, get)
}

func add[In, Out any](p *Plugin, kind abi.Kind, run func(*Call, In) (Out, error)) {
	Prepare[In]()
	Prepare[Out]()
	p.handlers[kind] = append(p.handlers[kind], func(c *Call) (any, error) {
		var in In
		if err := (Value{abi.HandleInput}).Decode(&in); err != nil {
			return nil, &abi.Error{Code: abi.CodeInvalid, Message: err.Error()}
		}
		return run(c, in)
	})
}

// served keeps the host's entry points out of the plugin's methods.
type served struct{ plugin *Plugin }

func (s served) Describe() abi.Handle { return new(Call).respond(&s.plugin.manifest, nil) }

func (s served) Call(kind, index int32) abi.Handle {
	c := &Call{}
	return c.respond(s.plugin.handlers[kind][index](c))
}
