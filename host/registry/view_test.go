package registry_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

var assorted = registry.File{Name: "assorted.js", Content: []byte(`
cellarer.plugin({name: "assorted", version: "1", capabilities: {"data:read": ["*"], "data:write": ["*"], "model:read": [], "docs:read": [], kv: []}});
const tools = {plain: {}, reads: {"data:read": ["*"]}, writes: {"data:read": ["*"], "data:write": ["*"]}, model: {"model:read": []}, docs: {"docs:read": []}, keeps: {kv: []}};
for (const [name, capabilities] of Object.entries(tools)) {
	cellarer.tool({name, description: "A tool.", capabilities, input: {type: "object", properties: {count: {type: "integer"}}}}, (args) => {
		console.log("got", args.count);
		if (args.count < 0) null.crash;
		return args;
	});
}
const capabilities = {};
cellarer.resource({name: "terms", uri: "notes://terms", mime_type: "text/markdown", capabilities}, () => "# Terms");
cellarer.resource({name: "note", uri_template: "notes://{id}", capabilities}, (request) => "note " + request.params.id);
cellarer.resource({name: "design", uri: "model://design", capabilities: {"model:read": []}}, () => "for admins");
cellarer.prompt({name: "greet", arguments: [{name: "who", required: true}], capabilities}, (args) => "Hello, " + args.who);
`)}

func TestWhatACallerGets(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", assorted)
	t.Run("tools", func(t *testing.T) { testTools(t, f) })
	t.Run("refusals", func(t *testing.T) { testRefusals(t, f) })
	t.Run("arguments and the log", func(t *testing.T) { testCalls(t, f) })
	t.Run("resources", func(t *testing.T) { testResources(t, f) })
	t.Run("prompts", func(t *testing.T) { testPrompts(t, f) })
}

func testTools(t *testing.T, f *fixture) {
	f.alter("UPDATE databases SET read_only = true WHERE name = 'crm'")
	for _, c := range []struct {
		database, user string
		scopes         identity.Scopes
		want           string
	}{
		{"shop", "jane", identity.ScopeRead, "docs keeps plain reads"},
		{"shop", "jane", readWrite, "docs keeps plain reads writes"},
		{"shop", "jane", identity.ScopeAPI, ""},
		{"shop", "", identity.ScopeRead, "docs plain reads"},
		{"shop", "admin", identity.ScopeRead, "docs keeps model plain reads"},
		{"shop", "admin", 0, "docs"},
		{"crm", "jane", readWrite, "docs keeps plain reads"},
		{"archive", "jane", readWrite, "docs keeps plain reads"},
		{"detached", "jane", readWrite, ""},
	} {
		caller := f.caller(c.database, c.scopes)
		caller.User, caller.Admin = c.user, c.user == "admin"
		if got := f.customTools(caller); got != c.want {
			t.Errorf("%q with %q in %s gets %q; want %q", c.user, c.scopes, c.database, got, c.want)
		}
	}
}

func testRefusals(t *testing.T, f *fixture) {
	refusal := func(database string, scopes identity.Scopes, tool string) error {
		_, err := f.Call(t.Context(), f.caller(database, scopes), tool, nil, registry.Exchange{})
		return err
	}
	for scopes, want := range map[identity.Scopes]identity.Scopes{identity.ScopeRead: identity.ScopeWrite, identity.ScopeAPI: readWrite} {
		err := refusal("shop", scopes, "writes")
		if scope, ok := errors.AsType[*registry.ScopeError](err); !ok || scope.Missing != want || codeOf(err) != abi.CodeForbidden {
			t.Errorf("with %s: %v; want a lack of %s", scopes, err, want)
		}
	}
	for _, c := range [][3]string{
		{"shop", "model", "no tool `model`"},
		{"shop", "modell", "no tool `modell`"},
		{"archive", "writes", "no tool `writes` in a read-only database; the Administrator allows writes with " +
			"`cellarer db attach DB SOURCE --writable` and `cellarer db set DB read_only=false`"},
		{"archive", "model", "no tool `model`"},
		{"shop", "plian", "no tool `plian`; did you mean `plain`?"},
	} {
		if err := refusal(c[0], identity.ScopeRead, c[1]); codeOf(err) != abi.CodeNotFound || err.Error() != c[2] {
			t.Errorf("%s in %s: %v; want %s", c[1], c[0], err, c[2])
		}
	}
}

func testCalls(t *testing.T, f *fixture) {
	for args, want := range map[string]string{`{"count":"5"}`: `{"count":5}`, `{"cuont":6}`: "invalid", `{"count":-1}`: "plugin"} {
		if got := f.answer("shop", "plain", args); got != want {
			t.Errorf("%s gives %s; want %s", args, got, want)
		}
	}
	log := fmt.Sprint(must(f.Log.Read(t.Context(), pluginlog.Query{Plugin: "assorted"}))(t))
	if !strings.Contains(log, "shop plain@1: got 5") || !strings.Contains(log, "assorted.js:7") || strings.Contains(log, "got undefined") {
		t.Errorf("the log is %s", log)
	}
}

func testResources(t *testing.T, f *fixture) {
	for uri, want := range map[string]string{
		"notes://terms": "# Terms text/markdown", "notes://a%20b": "note a b ", "notes://a/b": "not_found", "notes://{id}": "not_found", "model://design": "not_found",
	} {
		result, err := f.ReadResource(t.Context(), f.caller("shop", readWrite), uri, registry.Exchange{})
		got := string(codeOf(err))
		if err == nil {
			got = result.Content[0].Text + " " + result.Content[0].MIMEType
		}
		if got != want {
			t.Errorf("%s gives %q; want %q", uri, got, want)
		}
	}
}

func testPrompts(t *testing.T, f *fixture) {
	get := func(scopes identity.Scopes, args map[string]string) (string, error) {
		result, err := f.GetPrompt(t.Context(), f.caller("shop", scopes), "greet", args, registry.Exchange{})
		return fmt.Sprint(result.Content), err
	}
	if got, err := get(readWrite, map[string]string{"who": "Jane"}); !strings.Contains(got, "Hello, Jane") {
		t.Errorf("got %s, %v", got, err)
	}
	_, err := get(readWrite, nil)
	wantError(t, err, abi.CodeInvalid, "`who` is required")
	_, err = get(readWrite, map[string]string{"whom": "Jane"})
	wantError(t, err, abi.CodeInvalid, "did you mean `who`?")
	_, err = get(0, map[string]string{"who": "Jane"})
	wantError(t, err, abi.CodeNotFound, "no prompt")
}

func TestTheBuiltInPluginPassesTheChecksOfAnInstall(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	builtin := must(f.List(t.Context(), ""))(t)[0]
	if err := registry.Check(builtin.Manifest); err != nil || !builtin.Builtin || len(builtin.Manifest.Tools) == 0 {
		t.Errorf("%v: %v", builtin.Target, err)
	}
}
