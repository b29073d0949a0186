package main

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"cellarer/sdk/guest"
)

//go:embed runtime.js
var runtimeSource string

const (
	runtimeFile  = "cellarer:runtime"
	maxCallDepth = 2000
)

// interpreter answers the host through the functions that runtime.js returns.
type interpreter struct {
	vm      *goja.Runtime
	entries struct {
		Load    func() error
		Call    func(kind, index int32) error
		Fail    func(message string) error
		Outcome func() (guest.Handle, error)
	}
}

func newInterpreter() *interpreter {
	in := &interpreter{vm: goja.New()}
	in.vm.SetMaxCallStackSize(maxCallDepth)
	in.vm.SetParserOptions(parser.WithDisableSourceMaps)
	setUp, _ := goja.AssertFunction(must(in.vm.RunScript(runtimeFile, runtimeSource)))
	entries := must(setUp(goja.Undefined(), in.vm.ToValue(in.host()))).ToObject(in.vm)
	for name, into := range map[string]any{
		"load": &in.entries.Load, "call": &in.entries.Call, "fail": &in.entries.Fail, "outcome": &in.entries.Outcome,
	} {
		check(in.vm.ExportTo(entries.Get(name), into))
	}
	return in
}

// Describe implements [guest.Handler].
func (in *interpreter) Describe() guest.Handle { return in.outcome(in.entries.Load()) }

// Call implements [guest.Handler].
func (in *interpreter) Call(kind, index int32) guest.Handle {
	return in.outcome(in.entries.Call(kind, index))
}

// outcome is asked for in a step of its own, because promises are settled only
// once the script has returned. The one error that a script cannot catch
// arrives here.
func (in *interpreter) outcome(err error) guest.Handle {
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		err = in.entries.Fail("RangeError: too much recursion" + firstPlace(overflow.Stack()))
	}
	check(err)
	return must(in.entries.Outcome())
}

func firstPlace(stack []goja.StackFrame) string {
	for _, frame := range stack {
		if at := frame.Position(); at.Line > 0 && at.Filename != runtimeFile {
			return " (" + at.String() + ")"
		}
	}
	return ""
}

// host returns what runtime.js builds on.
func (in *interpreter) host() map[string]any {
	vm := in.vm
	handle := func(call goja.FunctionCall, at int) guest.Handle { return guest.Handle(call.Argument(at).ToInteger()) }
	text := func(call goja.FunctionCall, at int) string { return call.Argument(at).String() }
	// These have the one signature that goja calls without reflection.
	return map[string]any{
		"create": func(call goja.FunctionCall) goja.Value { return vm.ToValue(guest.Create([]byte(text(call, 0)))) },
		"read":   func(call goja.FunctionCall) goja.Value { return vm.ToValue(guest.Read(handle(call, 0))) },
		"call":   func(call goja.FunctionCall) goja.Value { return vm.ToValue(guest.Call(text(call, 0), handle(call, 1))) },
		"drop": func(call goja.FunctionCall) goja.Value {
			guest.Drop(handle(call, 0))
			return goja.Undefined()
		},
		"attach":   guest.Attach,
		"ask":      guest.Ask,
		"progress": guest.Progress,
		"log":      func(line string) { fmt.Fprintln(os.Stderr, line) },
		"encode":   base64.StdEncoding.EncodeToString,
		"decode": func(text string) (goja.ArrayBuffer, error) {
			data, err := base64.StdEncoding.DecodeString(text)
			return vm.NewArrayBuffer(data), err
		},
		"run": in.run,
	}
}

// run runs a plugin's file in strict mode, and returns its syntax error if it
// has one. What it throws is thrown on.
func (in *interpreter) run(name, source string) (string, error) {
	var program *goja.Program
	tree, err := goja.Parse(name, source, parser.WithDisableSourceMaps)
	if err == nil {
		program, err = goja.CompileAST(tree, true)
	}
	if err != nil {
		return fmt.Sprint(err), nil
	}
	_, err = in.vm.RunProgram(program)
	return "", err
}

// check ends the call on a fault of the interpreter itself.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
