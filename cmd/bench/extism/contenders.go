package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	extism "github.com/extism/go-sdk"

	"cellarer/host/authoring/gobuild"
	"cellarer/host/sandbox"
)

const (
	tool      = "summarize"
	arguments = `{"customer":7}`
	manifest  = `{"name":"summary","version":"1","tools":[{"name":"summarize","description":"Sums up."}]}`
	ourSource = "../../../sdk/testdata/summary"
	timeLimit = 30 * time.Second
)

// contenders returns Cellarer first, which the others are compared with.
func contenders(ctx context.Context) ([]*contender, error) {
	page, pageErr := os.ReadFile(ourSource + "/page.json")
	ours, ourErr := gobuild.Module(ctx, ourSource)
	theirs, theirErr := gobuild.Module(ctx, "guest")
	adapted, adaptErr := sandbox.WithManifest(theirs, []byte(manifest))
	if err := errors.Join(pageErr, ourErr, theirErr, adaptErr); err != nil {
		return nil, err
	}
	bounded, boundedErr := compileExtism(ctx, theirs, page, timeLimit)
	unbounded, unboundedErr := compileExtism(ctx, theirs, page, 0)
	if err := errors.Join(boundedErr, unboundedErr); err != nil {
		return nil, err
	}
	reused, err := unbounded.Instance(ctx, extism.PluginInstanceConfig{})
	box := sandbox.New(sandbox.Options{Limits: sandbox.Limits{Time: timeLimit}})
	return []*contender{
		{name: "Cellarer: clean state, deadline", call: inSandbox(box, ours, page)},
		{name: "Cellarer, running the Extism module: clean state, deadline", call: inSandbox(box, adapted, page)},
		{name: "Extism, one instance: state leaks, no deadline", call: func(ctx context.Context) ([]byte, error) { return callExtism(ctx, reused) }},
		{name: "Extism, an instance a call: clean state, deadline", call: func(ctx context.Context) ([]byte, error) {
			fresh, err := bounded.Instance(ctx, extism.PluginInstanceConfig{})
			if err != nil {
				return nil, err
			}
			result, err := callExtism(ctx, fresh)
			return result, errors.Join(err, fresh.Close(ctx))
		}},
	}, err
}

func inSandbox(box *sandbox.Sandbox, wasm, page []byte) func(context.Context) ([]byte, error) {
	module := box.Module(sandbox.Source{Read: func(context.Context) ([]byte, error) { return wasm, nil }})
	request := &sandbox.Request{Name: tool, Input: []byte(arguments), Gate: func(context.Context, string, []byte) ([]byte, error) { return page, nil }}
	return func(ctx context.Context) ([]byte, error) {
		result, err := module.Call(ctx, request)
		return result.JSON, err
	}
}

func compileExtism(ctx context.Context, wasm, page []byte, limit time.Duration) (*extism.CompiledPlugin, error) {
	gate := extism.NewHostFunctionWithStack("cellarer_call", func(_ context.Context, plugin *extism.CurrentPlugin, stack []uint64) {
		_, operationErr := plugin.ReadString(stack[0])
		_, argsErr := plugin.ReadBytes(stack[1])
		answer, err := plugin.WriteBytes(page)
		if err := errors.Join(operationErr, argsErr, err); err != nil {
			panic(err) // which is how Extism's host functions fail
		}
		stack[0] = answer
	}, []extism.ValueType{extism.ValueTypePTR, extism.ValueTypePTR}, []extism.ValueType{extism.ValueTypePTR})
	return extism.NewCompiledPlugin(ctx,
		extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: wasm}}, Timeout: uint64(limit.Milliseconds())},
		extism.PluginConfig{EnableWasi: true}, []extism.HostFunction{gate})
}

func callExtism(ctx context.Context, plugin *extism.Plugin) ([]byte, error) {
	status, result, err := plugin.CallWithContext(ctx, tool, []byte(arguments))
	if err == nil && status != 0 {
		err = fmt.Errorf("the tool failed with status %d", status)
	}
	return result, err
}
