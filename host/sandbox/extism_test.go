package sandbox_test

import (
	"context"
	"strings"
	"testing"

	"cellarer/host/authoring/authoringtest"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/internal/wasmtest"
	"cellarer/sdk/abi"
)

func extismPlugin(t *testing.T, tools ...string) []byte {
	t.Helper()
	manifest := `{"name":"kit","version":"1","tools":[
		{"name":"shout","description":"d","input":{"type":"object","properties":{"input":{"type":"string"}}}},
		{"name":"` + strings.Join(tools, `","description":"d"},{"name":"`) + `","description":"d"}]}`
	wasm, err := sandbox.WithManifest(authoringtest.Build(t, "testdata/extism"), []byte(manifest))
	check(t, err)
	return wasm
}

func TestExtismPlugins(t *testing.T) {
	box := newSandbox(t, sandbox.Limits{Memory: 32 << 20})
	m := load(t, box, extismPlugin(t, "remember", "fetch", "search", "fail", "status", "recycle", "hoard", "stray"))
	refuse := func(context.Context, string, []byte) ([]byte, error) { return nil, abi.Errorf(abi.CodeForbidden, "no") }

	t.Run("text, settings and the log", func(t *testing.T) {
		var log []string
		r := request("shout", `{"input":"héllo"}`)
		r.Settings, r.Log = map[string]string{"suffix": "!"}, func(line string) { log = append(log, line) }
		wantEqual(t, mustCall(t, m, r).Content, []abi.Content{{Type: abi.ContentText, Text: "HÉLLO!"}})
		wantEqual(t, log, []string{"shouting"})
	})
	t.Run("variables last one call", func(t *testing.T) {
		for range 2 {
			wantJSON(t, m, request("remember", `{}`), `{"before":"","after":"yes"}`)
		}
	})
	t.Run("HTTP goes through the gate", func(t *testing.T) {
		r := request("fetch", `{}`)
		r.Gate = func(_ context.Context, operation string, args []byte) ([]byte, error) {
			wantEqual(t, operation+string(args), `http_request{"method":"POST","url":"https://example.com","body_base64":"aGk="}`)
			return []byte(`{"status":201,"body":"made"}`), nil
		}
		wantEqual(t, mustCall(t, m, r).Content[0].Text, "201 made")
		r.Gate = refuse
		_, err := m.Call(t.Context(), r)
		wantError(t, err, abi.CodeForbidden, "no")
	})
	t.Run("the gate is a host function", func(t *testing.T) {
		r := request("search", `{"type":"Invoice"}`)
		wantJSON(t, m, r, `{"type":"Invoice"}`)
		r.Gate = refuse
		wantJSON(t, m, r, `{"error":{"code":"forbidden","message":"no"}}`)
	})
	t.Run("failures and limits", func(t *testing.T) {
		for tool, words := range map[string]string{"fail": "no stock", "status": "status 7", "stray": "outside its memory"} {
			_, err := m.Call(t.Context(), request(tool, `{}`))
			wantError(t, err, abi.CodePlugin, words)
		}
		_, err := m.Call(t.Context(), request("hoard", `{}`))
		wantError(t, err, abi.CodeLimit, "out of memory")
		wantJSON(t, m, request("recycle", `{}`), `{}`)
	})
	t.Run("a module without a memory", func(t *testing.T) {
		bare := wasmtest.Module{Functions: []wasmtest.Function{{Name: "run"}}, Sections: map[byte]string{5: "\x00", 11: "\x00"}}
		wasm, err := sandbox.WithManifest(bare.Bytes(), []byte(tinyManifest))
		check(t, err)
		wantEqual(t, mustCall(t, load(t, box, wasm), request("run", `{}`)), sandbox.Result{})
	})
	t.Run("refusals at install", func(t *testing.T) {
		_, err := box.Module(source(extismPlugin(t, "absent"))).Manifest(t.Context())
		wantError(t, err, abi.CodeInvalid, "`absent`, but it exports no such function")
		_, err = box.Module(source(authoringtest.Build(t, "testdata/extism"))).Manifest(t.Context())
		wantError(t, err, abi.CodeInvalid, "--manifest")
		twice, err := sandbox.WithManifest(forwarding(), []byte(tinyManifest))
		check(t, err)
		_, err = box.Module(source(twice)).Manifest(t.Context())
		wantError(t, err, abi.CodeInvalid, "manifest of its own")
		_, err = sandbox.WithManifest(nil, []byte(`{}`))
		wantError(t, err, abi.CodeInvalid, "manifest is wrong")
	})
}
