package sandbox_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"cellarer/host/sandbox"
	"cellarer/host/sandbox/internal/wasmtest"
	"cellarer/sdk/abi"
)

// soon ends calls that would never end by themselves.
const soon = 30 * time.Millisecond

func TestABadModuleIsStoppedAndTheNextCallWorks(t *testing.T) {
	large := []byte(`{"x":"` + strings.Repeat("x", 1<<20) + `"}`)
	onBothMemories(t, sandbox.Limits{Memory: 32 << 20, Output: 64 << 10}, func(t *testing.T, box *sandbox.Sandbox) {
		m := probe(t, box)
		for _, c := range []struct {
			tool, input string
			code        abi.Code
			words       string
		}{
			{"spin", `{}`, abi.CodeTimeout, "time limit"},
			{"sleep", `{"n":3600000000000}`, abi.CodeTimeout, "time limit"},
			{"recurse", `{}`, abi.CodeLimit, "the plugin"},
			{"grow", `{"n":64}`, abi.CodeLimit, "out of memory: a call may use 32 MiB"},
			{"exit", `{}`, abi.CodePlugin, "exited with status 3"},
			{"panic", `{}`, abi.CodePlugin, "the plugin's log"},
			{"flood", `{"n":70000}`, abi.CodeLimit, "larger than 64 KiB"},
			{"flood_content", `{"n":10000}`, abi.CodeLimit, "larger than 64 KiB"},
			{"flood_content", `{"n":0}`, abi.CodeLimit, "1000 parts"},
			{"flood_handles", `{}`, abi.CodeLimit, "out of memory"},
			{"list", `{}`, abi.CodePlugin, "not a JSON object"},
		} {
			t.Run(c.tool, func(t *testing.T) {
				ctx := t.Context()
				if c.code == abi.CodeTimeout {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, soon)
					defer cancel()
				}
				r := request(c.tool, c.input)
				r.Gate = func(context.Context, string, []byte) ([]byte, error) { return large, nil }
				_, err := m.Call(ctx, r)
				wantError(t, err, c.code, c.words)
				wantJSON(t, m, request("count", `{}`), `{"n":1}`)
			})
		}
	})
}

func TestCodeThatNeverCallsTheHostIsStopped(t *testing.T) {
	const (
		loop, again, end = "\x03\x40", "\x0c\x00", "\x0b"
		grow, drop       = "\x40\x00", "\x1a"
		fill             = "\xfc\x0b\x00"
		arg, ifNotZero   = "\x20\x00", "\x04\x40"
		subtract         = "\x6b"
	)
	number, result := wasmtest.Const, wasmtest.Const(abi.HandleInput)
	callLower := arg + number(1) + subtract + "\x10\x04"
	for name, c := range map[string]struct {
		module wasmtest.Module
		code   abi.Code
	}{
		"a loop": {tiny(loop + again + end + result), abi.CodeTimeout},
		"shallow recursion without a loop": {tiny(number(60)+"\x10\x04"+result,
			wasmtest.Function{Params: wasmtest.I32, Code: arg + ifNotZero + callLower + callLower + end}), abi.CodeTimeout},
		"bulk operations without a loop": {tiny(number(1023) + grow + drop +
			strings.Repeat(number(0)+number(1)+number(64<<20)+fill, 20_000) + result), abi.CodeTimeout},
		"endless recursion": {tiny(number(0) + number(0) + callTool), abi.CodeLimit},
	} {
		t.Run(name, func(t *testing.T) {
			var log []string
			m, r := load(t, newSandbox(t, sandbox.Limits{}), c.module.Bytes()), request("run", `{}`)
			r.Log = func(line string) { log = append(log, line) }
			// On a busy machine, a short time may be over before the module has begun.
			for limit := map[abi.Code]time.Duration{abi.CodeTimeout: soon, abi.CodeLimit: time.Minute}[c.code]; log == nil && limit <= time.Minute; limit *= 4 {
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				_, err := m.Call(ctx, r)
				cancel()
				wantError(t, err, c.code, "")
			}
			if !strings.Contains(strings.Join(log, "\n"), "wasm stack trace") {
				t.Errorf("the log has no stack trace: %q", log)
			}
		})
	}
}

func TestAnErrorCountsAsOutput(t *testing.T) {
	m := load(t, newSandbox(t, sandbox.Limits{Output: 1 << 10}), tiny(wasmtest.Const(-abi.HandleInput)).Bytes())
	_, err := m.Call(t.Context(), request("run", `{"code":"no such code","message":"short"}`))
	wantError(t, err, abi.CodePlugin, "short")
	_, err = m.Call(t.Context(), request("run", `{"message":"long","change_id":"`+strings.Repeat("x", 1<<10)+`"}`))
	wantError(t, err, abi.CodeLimit, "larger than 1 KiB")
}

func TestACancelledCallEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := request("spin", `{}`)
	r.Progress = func(abi.Progress) { cancel() }
	_, err := probe(t, newSandbox(t, sandbox.Limits{})).Call(ctx, r)
	wantError(t, err, abi.CodeUnavailable, "cancelled")
}

func TestTheCallsOfOnePluginShareAMemoryBudget(t *testing.T) {
	m := probe(t, newSandbox(t, sandbox.Limits{Memory: 32 << 20}))
	// Each call grows by about 20 MiB, and holds it while it starts another.
	started := 0
	r := request("grow", `{"n":20}`)
	r.Gate = func(context.Context, string, []byte) ([]byte, error) {
		if started++; started > 12 {
			return []byte(`{}`), nil
		}
		result, err := m.Call(t.Context(), r)
		return result.JSON, err
	}
	_, err := m.Call(t.Context(), r)
	wantError(t, err, abi.CodeLimit, "together 128 MiB")
	if started < 4 {
		t.Errorf("only %d calls had room", started)
	}
	wantJSON(t, m, request("grow", `{"n":20}`), `{}`)
}

func TestTheLog(t *testing.T) {
	m := probe(t, newSandbox(t, sandbox.Limits{}))
	logOf := func(tool, input string) string {
		var log bytes.Buffer
		r := request(tool, input)
		r.Log = func(line string) { log.WriteString(line + "\n") }
		_, _ = m.Call(t.Context(), r)
		return log.String()
	}
	if log := logOf("print", `{"text":"one\n\u001b[2Jtwo"}`); log != "one\n[2Jtwo\n" {
		t.Errorf("printed %q", log)
	}
	if log := logOf("flood_log", `{}`); len(log) > 65<<10 || !strings.HasSuffix(log, "left out)\n") {
		t.Errorf("a flood left %d bytes", len(log))
	}
	if log := logOf("panic", `{}`); !strings.Contains(log, "panic: the shelf is empty") || !strings.Contains(log, "probe/main.go:") || strings.Contains(log, ".$") {
		t.Errorf("a panic left no trace with a line, or one with numbers:\n%s", log)
	}
}

func TestAModuleThatBreaksTheConventionIsAPluginError(t *testing.T) {
	number := wasmtest.Const
	box := newSandbox(t, sandbox.Limits{})
	for code, words := range map[string]string{
		number(99):       "handle that does not exist",
		number(-1 << 31): "handle that does not exist",
		number(0) + number(0) + number(99) + callGate: "handle that does not exist",
		number(1<<30) + number(7) + callCreate:        "outside its memory",
		number(1) + number(-1) + callCreate:           "outside its memory",
		number(0) + number(9) + callCreate:            "not a JSON object",
		number(-abi.HandleInput):                      "without saying why",
		"\x00":                                        "crashed (unreachable)",
	} {
		_, err := load(t, box, tiny(code).Bytes()).Call(t.Context(), request("run", `{}`))
		wantError(t, err, abi.CodePlugin, words)
	}
	deep := `{"a":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + `}`
	_, err := load(t, box, tiny(number(abi.HandleInput)).Bytes()).Call(t.Context(), request("run", deep))
	wantError(t, err, abi.CodePlugin, "not a JSON object")
}
