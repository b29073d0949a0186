package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/authoring/gobuild"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/sandboxtest"
)

// TestExtismsOwnSamplesRun runs modules that Extism's kits built, which its SDK
// carries for its own tests.
func TestExtismsOwnSamplesRun(t *testing.T) {
	dir, err := gobuild.Go(t.Context(), ".", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk")
	if err != nil {
		t.Fatal(err)
	}
	box := sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(t)})
	defer box.Close()
	for _, c := range []struct{ file, tool, input, want string }{
		{"count_vowels", "count_vowels", "hello world", `"count":3`},
		{"count_vowels_std", "count_vowels", "hello world", `"count": 3`},
		{"std_command", "greet", "ben", "hello ben"},
		{"hello", "run_test", "", "Hello, world!"},
		{"hello_haskell", "testing", "John", "Howdy, John"},
		{"config", "run_test", "", `{"config": "set"}`},
		{"input_offset", "input_offset_length", "hello world", "\x0b"},
		{"http", "run_test", "", "from the gate"},
		{"log", "run_test", "", "this is a warning log"},
		{"var", "run_test", "", "a: 0"},
		{"fail", "run_test", "", "Some error message"},
	} {
		t.Run(c.file, func(t *testing.T) {
			wasm, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "wasm", c.file+".wasm"))
			if err != nil {
				t.Fatal(err)
			}
			if got := runSample(t, box, wasm, c.tool, c.input); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// runSample returns all that came of a call, as text.
func runSample(t *testing.T, box *sandbox.Sandbox, wasm []byte, tool, input string) string {
	t.Helper()
	wasm, err := sandbox.WithManifest(wasm, fmt.Appendf(nil, `{"name":"sample","version":"1","tools":[
		{"name":%q,"description":"A sample.","input":{"type":"object","properties":{"input":{"type":"string"}}}}]}`, tool))
	if err != nil {
		t.Fatal(err)
	}
	var log []string
	result, err := box.Module(sandbox.Source{Read: func(context.Context) ([]byte, error) { return wasm, nil }}).Call(t.Context(), &sandbox.Request{
		Name: tool, Input: fmt.Appendf(nil, `{"input":%q}`, input), Settings: map[string]string{"thing": "set", "greeting": "Howdy"},
		Log: func(line string) { log = append(log, line) },
		Gate: func(context.Context, string, []byte) ([]byte, error) {
			return []byte(`{"status":200,"body":"from the gate"}`), nil
		},
	})
	return fmt.Sprint(string(result.JSON), result.Content, err, log)
}
