package registry_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"cellarer/host/registry"
	"cellarer/host/signing"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

func TestABadPluginChangesNothing(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", "", "report"))
	f.install("crm", script("mail", "1", "", "send"))
	before := f.caller("shop", 0).CatalogVersion
	js := func(source string) registry.File { return registry.File{Name: "billing.js", Content: []byte(source)} }
	const head = `cellarer.plugin({name: "billing", version: "2"});`
	for _, c := range []struct {
		database string
		file     registry.File
		code     abi.Code
		text     string
	}{
		{"", registry.File{Name: "billing.wasm", Content: []byte("PK zip")}, abi.CodeInvalid, "WebAssembly"},
		{"", js(`let x = ;`), abi.CodeInvalid, "billing.js"},
		{"", js(`1 + 1`), abi.CodeInvalid, "no manifest"},
		{"", js(head + `cellarer.tool({name: "t", description: "d", input: {type: "object", properties: {a: {type: "array"}}}}, () => 1)`), abi.CodeInvalid, `without "items"`},
		{"", js(head + `cellarer.tool({name: "t", description: "d", output: {type: "array"}}, () => 1)`), abi.CodeInvalid, "output schema"},
		{"", script("billing", "2", `capabilities: {http: ["https://example.com/"]}`, "report"), abi.CodeInvalid, "is not a host"},
		{"", script("billing", "2", "", "me"), abi.CodeInvalid, "custom API"},
		{"", script("billing", "2", "", "send"), abi.CodeConflict, "also offered by the plugin `mail` in the database `crm`"},
		{"shop", script("other", "1", "", "report"), abi.CodeConflict, "also offered by the plugin `billing`"},
		{"", script("billing", "2", "", "get_entity"), abi.CodeConflict, "--replace"},
		{"", script("builtin", "2", "", "t"), abi.CodeConflict, "belongs to the built-in plugin"},
		{"shpo", script("billing", "2", "", "report"), abi.CodeNotFound, "did you mean `shop`?"},
	} {
		_, err := f.Install(t.Context(), operator, registry.Install{File: c.file, Database: c.database, Approve: func(*registry.Plan) bool {
			t.Errorf("approval is asked for what is refused with %q", c.text)
			return true
		}})
		wantError(t, err, c.code, c.text)
	}
	if after := f.caller("shop", 0).CatalogVersion; after != before {
		t.Errorf("the catalog went from version %d to %d", before, after)
	}
	f.serves("report", "billing 1", "billing 1")
	f.install("shop", script("post", "1", "", "send"))
	f.serves("send", "post 1", "mail 1")
}

func TestAManifestIsKeptAsItWasChecked(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f := newFixture(t, engine)
		file := script("billing", "1", `description: "\0 \\u0000 '?' <é>", capabilities: {kv: []}`, "report")
		f.install("", file)
		if diff := cmp.Diff(must(f.Examine(t.Context(), file))(t).Manifest, must(f.Inspect(t.Context(), billing))(t).Manifest, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOnlyAskingForMoreNeedsApproval(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	for i, c := range [][2]string{
		{`"data:read": ["Invoice"], http: ["*.example.com"]`, "map[data:read:[Invoice] http:[*.example.com]]"},
		{`"data:read": ["invoice"], http: ["api.example.com:443"]`, ""},
		{`"data:read": ["Invoice", "Customer"], http: ["api.example.com"], kv: []`, "map[data:read:[Customer] http:[api.example.com] kv:[]]"},
		{`"data:read": ["*"]`, "map[data:read:[*]]"},
		{`"data:read": ["Track"]`, ""},
	} {
		file, asked := script("billing", fmt.Sprint(i), "capabilities: {"+c[0]+"}", "report"), ""
		_, err := f.Install(t.Context(), operator, registry.Install{File: file, Approve: func(plan *registry.Plan) bool {
			asked = fmt.Sprint(plan.Asks)
			return false
		}})
		if asked != c[1] || errors.Is(err, registry.ErrDeclined) != (asked != "") {
			t.Fatalf("version %d asks for %q (%v); want %q", i, asked, err, c[1])
		}
		if served := f.answer("shop", "report", "") == fmt.Sprintf(`{"from":"billing %d"}`, i); served != (err == nil) {
			t.Errorf("version %d is served: %t, after %v", i, served, err)
		}
		f.install("", file)
	}
}

func TestAnApprovalHoldsOnlyForWhatWasShown(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	f.install("", script("billing", "1", `capabilities: {kv: []}`, "report"))
	wider := script("billing", "3", `capabilities: {kv: [], "docs:read": []}`, "report")
	_, err := f.Install(t.Context(), operator, registry.Install{File: wider, Approve: func(*registry.Plan) bool {
		f.install("", script("billing", "2", "", "report"))
		return true
	}})
	wantError(t, err, abi.CodeConflict, "someone else")
	f.serves("report", "billing 2", "billing 2")
}

func TestReplacingAndDisablingBuiltInTools(t *testing.T) {
	f := newFixture(t, storetest.SQLite)
	ctx := t.Context()
	const builtin = "invalid" // it is called without its arguments
	must(f.Install(ctx, operator, registry.Install{File: script("mine", "1", "", "get_entity"), Database: "shop", Replace: true, Approve: approve}))(t)
	f.serves("get_entity", "mine 1", builtin)
	must(f.Install(ctx, operator, registry.Install{File: script("mine", "2", "", "get_entity"), Database: "shop"}))(t)
	f.check(f.Disable(ctx, operator, registry.Target{Plugin: "builtin"}, "get_entity"))
	f.serves("get_entity", "mine 2", "not_found")
	f.serves("get_entity_type", builtin, builtin)
	must(f.Remove(ctx, operator, registry.Target{Plugin: "mine"}))(t)
	f.check(f.Enable(ctx, operator, registry.Target{Plugin: "builtin", Database: "shop"}, "get_entity"))
	f.serves("get_entity", builtin, "not_found")

	wantError(t, f.Disable(ctx, operator, registry.Target{Plugin: "get_entity"}), abi.CodeNotFound, "a tool of the plugin `builtin`")
	wantError(t, f.Disable(ctx, operator, registry.Target{Plugin: "builtin"}, "get_entiti"), abi.CodeNotFound, "did you mean `get_entity`?")
	_, err := f.Remove(ctx, operator, registry.Target{Plugin: "builtin"})
	wantError(t, err, abi.CodeInvalid, "part of the program")
}

func TestSignatures(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		f, ctx := newFixture(t, engine), t.Context()
		text, public, err := signing.GenerateKey()
		f.check(err)
		unsigned := script("billing", "1", "", "report")
		signed := script("billing", "2", "", "report")
		signed.Content = signing.Sign(signed.Content, must(signing.ParsePrivateKey(text))(t))
		forged := registry.File{Name: signed.Name, Content: bytes.ReplaceAll(signed.Content, []byte("billing 2"), []byte("billing 3"))}

		wantError(t, f.try("", forged), abi.CodeInvalid, "does not match")
		f.install("", unsigned)
		f.check(f.trust.Require(ctx, operator, true))
		f.serves("report", "not_found", "not_found")
		wantError(t, f.try("", unsigned), abi.CodeForbidden, "not signed")
		wantError(t, f.try("", signed), abi.CodeForbidden, string(public))

		f.check(f.trust.Add(ctx, operator, "team", public))
		wantError(t, f.trust.Add(ctx, operator, "again", public), abi.CodeConflict, "already")
		f.install("", signed)
		f.serves("report", "billing 2", "billing 2")
		_, err = f.Rollback(ctx, operator, registry.Target{Plugin: "billing"})
		wantError(t, err, abi.CodeForbidden, "not signed")

		f.check(f.trust.Remove(ctx, operator, "team"))
		f.serves("report", "not_found", "not_found")
		f.check(f.trust.Require(ctx, operator, false))
		if _, err := f.Install(ctx, operator, registry.Install{File: unsigned}); !errors.Is(err, registry.ErrDeclined) {
			t.Errorf("an unsigned file follows a signed one without approval: %v", err)
		}
	})
}
