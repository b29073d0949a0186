package sandbox_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"cellarer/host/authoring/authoringtest"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/internal/wasmtest"
	"cellarer/host/sandbox/sandboxtest"
	"cellarer/sdk/abi"
)

func newSandbox(tb testing.TB, limits sandbox.Limits) *sandbox.Sandbox {
	tb.Helper()
	box := sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(tb), Limits: limits})
	tb.Cleanup(box.Close)
	return box
}

func source(wasm []byte) sandbox.Source {
	return sandbox.Source{Name: "test.wasm", Read: func(context.Context) ([]byte, error) { return wasm, nil }}
}

// load returns a module that is loaded, so that a short deadline is all its own.
func load(tb testing.TB, box *sandbox.Sandbox, wasm []byte) *sandbox.Module {
	tb.Helper()
	m := box.Module(source(wasm))
	if _, err := m.Manifest(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	return m
}

func probe(tb testing.TB, box *sandbox.Sandbox) *sandbox.Module {
	tb.Helper()
	return load(tb, box, authoringtest.Build(tb, "testdata/probe"))
}

// onBothMemories runs a test with this machine's memory and the portable one.
func onBothMemories(t *testing.T, limits sandbox.Limits, test func(*testing.T, *sandbox.Sandbox)) {
	t.Helper()
	t.Run("fastest", func(t *testing.T) { test(t, newSandbox(t, limits)) })
	t.Run("portable", func(t *testing.T) {
		box := newSandbox(t, limits)
		box.UsePortableMemory()
		test(t, box)
	})
}

func echo(_ context.Context, _ string, args []byte) ([]byte, error) { return args, nil }

func request(tool, input string) *sandbox.Request {
	return &sandbox.Request{Name: tool, Input: []byte(input), Gate: echo}
}

func mustCall(tb testing.TB, m *sandbox.Module, r *sandbox.Request) sandbox.Result {
	tb.Helper()
	result, err := m.Call(tb.Context(), r)
	if err != nil {
		tb.Fatalf("%s: %v", r.Name, err)
	}
	return result
}

func wantJSON(tb testing.TB, m *sandbox.Module, r *sandbox.Request, want string) {
	tb.Helper()
	if got := string(mustCall(tb, m, r).JSON); got != want {
		tb.Errorf("%s = %s, want %s", r.Name, got, want)
	}
}

func wantError(tb testing.TB, err error, code abi.Code, words string) {
	tb.Helper()
	if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Error(), words) {
		tb.Errorf("got %#v, want the code %s and %q", err, code, words)
	}
}

const tinyManifest = `{"name":"tiny","version":"1","tools":[{"name":"run","description":"Runs."}]}`

// Instructions of a tiny module, whose functions are create, call, describe,
// the tool's, and then any more.
const (
	callCreate = "\x10\x00"
	callGate   = "\x10\x01"
	callTool   = "\x10\x03"
)

// tiny returns a plugin whose one tool, run, is some instructions that leave a
// handle.
func tiny(code string, more ...wasmtest.Function) wasmtest.Module {
	const i32 = wasmtest.I32
	return wasmtest.Module{Data: tinyManifest, Functions: append([]wasmtest.Function{
		{From: "cellarer", Name: "create", Params: i32 + i32, Results: i32},
		{From: "cellarer", Name: "call", Params: i32 + i32 + i32, Results: i32},
		{Name: "cellarer_describe", Results: i32, Code: wasmtest.Const(0) + wasmtest.Const(int32(len(tinyManifest))) + callCreate},
		{Name: "cellarer_call", Params: i32 + i32, Results: i32, Code: code},
	}, more...)}
}

// forwarding is a tiny plugin that passes its input to the gate.
func forwarding() []byte {
	return tiny(wasmtest.Const(0) + wasmtest.Const(0) + wasmtest.Const(abi.HandleInput) + callGate).Bytes()
}
