package sandbox_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

const fullManifest = `{"name":"billing","version":"1.0.0-rc.1",
	"capabilities":{"data:read":["*"],"data:write":["Invoice"],"kv":[]},
	"settings":[{"name":"region","default":"eu"}],
	"tools":[
		{"name":"all","description":"d"},
		{"name":"reads","description":"d","read_only":true},
		{"name":"narrow","description":"d","capabilities":{"data:read":["Invoice"]}},
		{"name":"pure","description":"d","capabilities":{}},
		{"name":"adds","description":"d","destructive":false,"input":{"type":"object"}}],
	"resources":[{"name":"terms","uri":"billing://terms"},{"name":"one","uri_template":"billing://invoices/{id}"}],
	"prompts":[{"name":"remind","arguments":[{"name":"customer","required":true}]}]}`

func TestAManifestIsSettled(t *testing.T) {
	m, err := sandbox.ParseManifest([]byte(fullManifest))
	check(t, err)
	type settled struct {
		Capabilities          abi.Capabilities
		ReadOnly, Destructive bool
	}
	reading := abi.Capabilities{abi.DataRead: {"*"}, abi.KV: {}}
	var tools []settled
	for _, tool := range m.Tools {
		tools = append(tools, settled{tool.Capabilities, tool.ReadOnly, *tool.Destructive})
	}
	wantEqual(t, tools, []settled{
		{m.Capabilities, false, true},
		{reading, true, false},
		{abi.Capabilities{abi.DataRead: {"Invoice"}}, true, false},
		{abi.Capabilities{}, true, false},
		{m.Capabilities, false, false},
	})
	wantEqual(t, string(m.Tools[0].Input), `{"type":"object","properties":{}}`)
	wantEqual(t, m.Resources[0].Capabilities, reading)
	wantEqual(t, m.Prompts[0].Capabilities, reading)
}

func TestAWrongManifestIsRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct{ from, to, words string }{
		{`"billing"`, `"Billing Co"`, `the name "Billing Co" must be`},
		{`"1.0.0-rc.1"`, `""`, "must be like 1.0.0"},
		{`"settings"`, `"options"`, `unknown field "options"`},
		{`"settings"`, `"inputSchema"`, "here it is called `input`"},
		{`"kv":[]`, `"files":[]`, `no capability "files"`},
		{`"kv":[]`, `"kv":["x"]`, "takes an empty list"},
		{`"kv":[]`, `"http":[]`, "needs a list of 1 to 500 hosts"},
		{`"kv":[]`, `"http":["a\u001b[2K"]`, "needs a list"},
		{`"reads"`, `"all"`, "two tools are named `all`"},
		{`"reads"`, `"a b"`, `the tool name "a b"`},
		{`"all","description":"d"`, `"all"`, "the tool `all`: it needs a description"},
		{`"read_only":true`, `"read_only":true,"destructive":true`, "both read-only and destructive"},
		{`{"type":"object"}`, `true`, "JSON Schema objects"},
		{`"capabilities":{}`, `"capabilities":{"docs:read":[]}`, "asks for `docs:read`, which the plugin does not"},
		{`"capabilities":{}`, `"capabilities":{"data:write":["*"]}`, "`data:write` on \"*\""},
		{`"billing://terms"`, `"terms"`, "no absolute URI"},
		{`{id}`, `{id`, "no URI template"},
		{`,"uri":"billing://terms"`, ``, "either a uri or a uri_template"},
		{`"customer"`, `""`, "the prompt `remind`: the argument name"},
		{`true}]}]}`, `true}]}]}{}`, "not one JSON object"},
		{fullManifest, `{"name":"a","version":"1"}`, "offers no tool"},
		{`"eu"`, `"` + strings.Repeat("x", 1<<20) + `"`, "larger than 1024 KiB"},
	} {
		_, err := sandbox.ParseManifest([]byte(strings.Replace(fullManifest, c.from, c.to, 1)))
		wantError(t, err, abi.CodeInvalid, c.words)
	}
}

// FuzzManifest checks that no part of an accepted plugin holds more than the
// plugin asked for, and that a stored manifest means the same when it is read.
func FuzzManifest(f *testing.F) {
	f.Add([]byte(fullManifest))
	f.Add([]byte(tinyManifest))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := sandbox.ParseManifest(data)
		if err != nil {
			wantError(t, err, abi.CodeInvalid, "manifest")
			return
		}
		for _, tool := range m.Tools {
			wantWithin(t, m, tool.Capabilities, tool.ReadOnly)
		}
		for _, resource := range m.Resources {
			wantWithin(t, m, resource.Capabilities, true)
		}
		for _, prompt := range m.Prompts {
			wantWithin(t, m, prompt.Capabilities, true)
		}
		stored, err := json.Marshal(m)
		check(t, err)
		again, err := sandbox.ParseManifest(stored)
		check(t, err)
		restored, err := json.Marshal(again)
		check(t, err)
		wantEqual(t, string(restored), string(stored))
	})
}

func wantWithin(t *testing.T, m *abi.Manifest, granted abi.Capabilities, readOnly bool) {
	t.Helper()
	for capability, items := range granted {
		held := m.Capabilities[capability]
		wider := slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(held, item) && !slices.Contains(held, "*") })
		if !m.Capabilities.Has(capability) || wider || readOnly && strings.HasSuffix(string(capability), ":write") {
			t.Fatalf("granted %v of %v, read-only %v", granted, m.Capabilities, readOnly)
		}
	}
}
