package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"cellarer/sdk/abi"
)

// extism is the convention of plugins that were built with one of Extism's
// kits. Each tool is the export of its name.
type extism struct {
	program *program
	tools   []extismTool
}

type extismTool struct {
	export  string
	returns bool
	// plain says that the export takes text, the one argument named "input".
	plain bool
}

func (e *extism) describe(ctx context.Context, c *call) ([]byte, error) {
	const haskell = "hs_init"
	if e.program.exports(haskell, "ii:") {
		if _, err := c.enter(ctx, haskell, 0, 0); err != nil {
			return nil, err
		}
	}
	return e.program.attachedManifest(), nil
}

func (e *extism) bind(manifest *abi.Manifest) error {
	if len(manifest.Resources)+len(manifest.Prompts) > 0 {
		return errors.New("a module built for Extism can offer only tools")
	}
	for _, tool := range manifest.Tools {
		export := tool.Name
		if !e.callable(export) && len(manifest.Tools) == 1 && e.isCommand() {
			export = "_start"
		}
		if !e.callable(export) {
			return fmt.Errorf("its manifest has the tool `%s`, but it exports no such function", tool.Name)
		}
		e.tools = append(e.tools, extismTool{export, e.program.exports(export, ":i"), takesText(tool.Input)})
	}
	return nil
}

func (e *extism) callable(export string) bool {
	return e.program.exports(export, ":i") || e.program.exports(export, ":")
}

// isCommand reports whether the module's main function is all that it offers.
func (e *extism) isCommand() bool {
	for name := range e.program.compiled.ExportedFunctions() {
		if e.program.exports(name, ":i") && name != "getsp" { // getsp belongs to Go's runtime
			return false
		}
	}
	return e.callable("_start")
}

func takesText(schema []byte) bool {
	var shape struct {
		Properties map[string]struct{ Type any }
	}
	return json.Unmarshal(schema, &shape) == nil && len(shape.Properties) == 1 && shape.Properties["input"].Type == "string"
}

func (e *extism) invoke(ctx context.Context, c *call, index int) (Result, error) {
	tool, state := e.tools[index], &c.extism
	state.input = c.request.Input
	if tool.plain {
		var args struct{ Input string }
		if err := json.Unmarshal(state.input, &args); err != nil {
			return Result{}, abi.Errorf(abi.CodeInvalid, "`input` must be a string")
		}
		state.input = []byte(args.Input)
	}
	status, err := c.enter(ctx, tool.export)
	switch {
	case err != nil && !errors.Is(err, errFinished):
		return Result{}, err
	case len(state.failure) > 0:
		return Result{}, &abi.Error{Code: abi.CodePlugin, Message: clip(state.failure, maxErrorBytes)}
	case tool.returns && uint32(status) != 0:
		return Result{}, fault("failed with status %d", int32(status))
	}
	return c.finishExtism(bytes.Clone(state.output))
}

// finishExtism gives a result its form, which Extism leaves open.
func (c *call) finishExtism(output []byte) (Result, error) {
	if isObject(output) {
		return c.finish(buffer{data: output})
	}
	if err := c.produce(len(output)); err != nil || len(output) == 0 {
		return Result{}, err
	}
	if utf8.Valid(output) {
		return Result{Content: []abi.Content{{Type: abi.ContentText, Text: string(output)}}}, nil
	}
	return Result{Content: []abi.Content{{Type: abi.ContentFile, URI: "file:///output", MIMEType: "application/octet-stream", Data: output}}}, nil
}
