package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/authoring/authoringtest"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/oci/ocitest"
)

// runPlugin runs `cellarer plugin` beside a serving host, and returns what it prints.
func runPlugin(t *testing.T, h *hosttest.Host, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	a := &app{options: host.Options{ModuleCache: h.ModuleCache}}
	cmd := newPluginCommand(a)
	a.addFlags(cmd)
	cmd.SetArgs(append(args, "--home", h.Home))
	cmd.SetOut(&out)
	cmd.SetErr(t.Output())
	err := cmd.ExecuteContext(t.Context())
	return strings.TrimSpace(out.String()), err
}

func TestASignedExtismPluginShipsThroughARegistry(t *testing.T) {
	h, folder := hosttest.New(t), t.TempDir()
	h.Create("shop")
	module, manifest, key := filepath.Join(folder, "shout.wasm"), filepath.Join(folder, "shout.json"), filepath.Join(folder, "team.key")
	h.Check(os.WriteFile(module, authoringtest.Build(t, "../../host/sandbox/testdata/extism"), 0o600))
	h.Check(os.WriteFile(manifest, []byte(`{"name": "shouter", "version": "1.0.0", "settings": [{"name": "suffix"}], "tools": [
		{"name": "shout", "description": "Shouts.", "input": {"type": "object", "properties": {"input": {"type": "string"}}}}]}`), 0o600))
	run := func(args ...string) string {
		t.Helper()
		out, err := runPlugin(t, h, args...)
		h.Check(err)
		return out
	}
	if _, err := runPlugin(t, h, "install", module, "--yes"); err == nil || !strings.Contains(err.Error(), "manifest") {
		t.Errorf("without a manifest: %v", err)
	}

	run("trust", "add", "team", run("keygen", key))
	run("trust", "require", "true")
	run("sign", module, "--key", key, "--manifest", manifest)
	if _, err := runPlugin(t, h, "install", module, "--manifest", manifest, "--yes"); err == nil || !strings.Contains(err.Error(), "not signed") {
		t.Errorf("with a manifest that the signature does not cover: %v", err)
	}
	repository := "oci://" + ocitest.New(t, "").Host + "/shouter"
	pinned := run("push", module, repository)
	run("install", repository+":1.0.0", "--yes", "--set", "suffix=!")
	if got := run("inspect", "shouter"); !strings.HasPrefix(pinned, repository+"@sha256:") || !strings.Contains(got, pinned) {
		t.Errorf("pushed as %s, and installed as\n%s", pinned, got)
	}
	if got := h.Client("shop", identity.Administrator).Call("shout", `{"input":"hello"}`); got != "HELLO!" {
		t.Errorf("got %s", got)
	}
}
