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
	entries *goja.Object
}

func newInterpreter() *interpreter {
	in := &interpreter{vm: goja.New()}
	in.vm.SetMaxCallStackSize(maxCallDepth)
	in.vm.SetParserOptions(parser.WithDisableSourceMaps)
	setUp, _ := goja.AssertFunction(must(in.vm.RunScript(runtimeFile, runtimeSource)))
	in.entries = must(setUp(goja.Undefined(), in.host())).ToObject(in.vm)
	return in
}

// Describe implements [guest.Handler].
func (in *interpreter) Describe() guest.Handle { return in.answer("load") }

// Call implements [guest.Handler].
func (in *interpreter) Call(kind, index int32) guest.Handle {
	return in.answer("call", in.vm.ToValue(kind), in.vm.ToValue(index))
}

// answer asks for the outcome in a step of its own, because promises are
// settled only once the script has returned. The one error that a script cannot
// catch arrives here.
func (in *interpreter) answer(entry string, args ...goja.Value) guest.Handle {
	result, err := in.enter(entry, args...)
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		result, err = in.enter("fail", in.vm.ToValue("RangeError: too much recursion"+firstPlace(overflow.Stack())))
	}
	must(result, err)
	return guest.Handle(must(in.enter("outcome")).ToInteger())
}

func (in *interpreter) enter(entry string, args ...goja.Value) (goja.Value, error) {
	function, _ := goja.AssertFunction(in.entries.Get(entry))
	return function(goja.Undefined(), args...)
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
func (in *interpreter) host() *goja.Object {
	vm := in.vm
	handle := func(call goja.FunctionCall, at int) guest.Handle { return guest.Handle(call.Argument(at).ToInteger()) }
	text := func(call goja.FunctionCall, at int) string { return call.Argument(at).String() }
	host := vm.NewObject()
	// Those that every call uses have the signature that goja calls without reflection.
	for name, function := range map[string]any{
		"create":     func(call goja.FunctionCall) goja.Value { return vm.ToValue(guest.Create([]byte(text(call, 0)))) },
		"take":       func(call goja.FunctionCall) goja.Value { return decode(vm, take(handle(call, 0))) },
		"takeFiring": func(call goja.FunctionCall) goja.Value { return decodeFiring(vm, take(handle(call, 0))) },
		"changesOf":  func(call goja.FunctionCall) goja.Value { return changesOf(call.Argument(0)) },
		"call":       func(call goja.FunctionCall) goja.Value { return vm.ToValue(guest.Call(text(call, 0), handle(call, 1))) },
		"drop": func(call goja.FunctionCall) goja.Value {
			guest.Drop(handle(call, 0))
			return goja.Undefined()
		},
		"exact":    quoteLargeIntegers,
		"attach":   guest.Attach,
		"ask":      guest.Ask,
		"progress": guest.Progress,
		"log":      func(line string) { fmt.Fprintln(os.Stderr, line) },
		"encode":   base64.StdEncoding.EncodeToString,
		"decode": func(text string) (goja.ArrayBuffer, error) {
			data, err := base64.StdEncoding.DecodeString(text)
			return vm.NewArrayBuffer(data), err
		},
		"run":     in.run,
		"compile": in.compileFunction,
	} {
		must(host, host.Set(name, function))
	}
	return host
}

func take(handle guest.Handle) string {
	defer guest.Drop(handle)
	return guest.Read(handle)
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

// must ends the call on a fault of the interpreter itself.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
