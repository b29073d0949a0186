package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/registry"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const sales = `
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customer, note TEXT);
CREATE TABLE line (id INTEGER PRIMARY KEY, invoice INTEGER REFERENCES invoice ON DELETE CASCADE, item TEXT);
INSERT INTO customer VALUES (1, 'Classified Ltd');
INSERT INTO invoice VALUES (1, 1, 'first');
INSERT INTO line VALUES (1, 1, 'Classified part')`

// relay installs a plugin whose tools pass any request to the gate: NAME with
// all its capabilities, NAME_ro as a read-only tool, and NAME_bare with none.
func relay(h *hosttest.Host, name, capabilities string) {
	h.Install("", name+".js", fmt.Appendf(nil, `cellarer.plugin({name: %q, version: "1", capabilities: {%s}});
		for (const [suffix, more] of [["", {}], ["_ro", {read_only: true}], ["_bare", {capabilities: {}}]]) {
			cellarer.tool({name: %[1]q + suffix, description: "Relays.", input: {type: "object"}, ...more}, ({op, args}) => cellarer.call(op, args));
		}`, name, capabilities))
}

// request is something asked of the gate. It must fail with a code, or if that
// is empty succeed, and its answer must hold a text.
type request struct {
	tool, op, args string
	code           abi.Code
	text           string
}

func ask(t *testing.T, client *hosttest.Client, requests ...request) {
	t.Helper()
	for _, r := range requests {
		got, err := client.Try(r.tool, fmt.Sprintf(`{"op":%q,"args":%s}`, r.op, r.args))
		var code abi.Code
		if err != nil {
			got, code = err.Error(), err.Code
		}
		if code != r.code || !strings.Contains(got, r.text) || strings.Contains(got, "Classified") {
			t.Errorf("%s asks %s %s: got %q %s; want %q %s", r.tool, r.op, r.args, code, got, r.code, r.text)
		}
	}
}

func TestAnOperationNeedsItsCapability(t *testing.T) {
	h := hosttest.New(t)
	h.Attach("shop", storetest.SQLite.New(t, sales), true)
	relay(h, "wide", `"data:read": ["*"], "data:write": ["*"], "docs:read": [], http: ["example.com"], kv: []`)
	admin := h.Client("shop", identity.Administrator)
	for capability, operations := range map[abi.Capability]string{
		abi.DataRead:  "list_entity_types get_entity_type search_entities get_entity aggregate_entities get_history read_attachment explain_access",
		abi.DataWrite: "write_entities delete_entities undo_change write_attachment share_entity",
		abi.DocsRead:  "search_docs get_doc",
		abi.HTTP:      abi.OpHTTPRequest,
		abi.KV:        "kv_get kv_set kv_delete kv_list",
	} {
		for op := range strings.FieldsSeq(operations) {
			ask(t, admin, request{"wide_bare", op, `{}`, abi.CodeForbidden, "lacks the capability `" + string(capability)})
			if capability == abi.DataWrite {
				ask(t, admin, request{"wide_ro", op, `{}`, abi.CodeForbidden, "lacks the capability `data:write`"})
			}
		}
	}
	// A tool cannot borrow capabilities by calling one that has them.
	ask(t, admin, request{"wide_bare", "wide", `{"op":"search_entities","args":{"type":"customer"}}`, abi.CodeInvalid, "no operation"})
}

func TestATypeThatIsNotListedCannotBeRead(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h := hosttest.New(t)
		h.Attach("shop", engine.New(t, sales), true)
		relay(h, "narrow", `"data:read": ["invoice"]`)
		ask(t, h.Client("shop", identity.Administrator),
			request{"narrow", "search_entities", `{"type":"invoice"}`, "", "first"},
			request{"narrow", "get_entity", `{"type":"invoice","id":1}`, "", "first"},
			request{"narrow", "search_entities", `{"query":"classified"}`, "", `"entities":[]`},
			request{"narrow", "search_entities", `{"type":"customer"}`, abi.CodeNotFound, ""},
			request{"narrow", "search_entities", `{"type":"invoice","props":["customer.name"]}`, abi.CodeInvalid, ""},
			request{"narrow", "search_entities", `{"type":"invoice","filter":"customer.name like 'C%'"}`, abi.CodeInvalid, ""},
			request{"narrow", "search_entities", `{"type":"invoice","sort":["customer.name"]}`, abi.CodeInvalid, ""},
			request{"narrow", "search_entities", `{"type":"invoice","filter":"exists(line where item like 'C%')"}`, abi.CodeInvalid, ""},
			request{"narrow", "search_entities", `{"type":"invoice","props":["(max(item) from line)"]}`, abi.CodeInvalid, ""},
			request{"narrow", "aggregate_entities", `{"type":"invoice","group_by":["customer.name"]}`, abi.CodeInvalid, ""},
		)
	})
}

func TestATypeThatIsNotListedCannotBeChanged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h := hosttest.New(t)
		h.Attach("shop", engine.New(t, sales), true)
		relay(h, "narrow", `"data:read": ["invoice"], "data:write": ["invoice"]`)
		relay(h, "reader", `"data:read": ["*"], "data:write": ["line"]`)
		admin := h.Client("shop", identity.Administrator)
		relay(h, "wide", `"data:read": ["*"], "data:write": ["*"]`)
		const rename = `{"op":"write_entities","args":{"changes":[{"op":"update","type":"customer","id":1,"values":{"name":"Classified Inc"}}]}}`
		var written abi.Written
		h.Check(json.Unmarshal([]byte(admin.Call("wide", rename)), &written))
		undo := `{"change_id":"` + written.ChangeID + `"}`
		ask(t, admin,
			request{"narrow", "get_history", `{}`, "", `"changes":[]`},
			request{"narrow", "write_entities", `{"changes":[{"op":"update","type":"invoice","id":1,"set":{"note":"customer.name"}}]}`, abi.CodeInvalid, ""},
			request{"narrow", "write_entities", `{"changes":[{"op":"update","type":"customer","id":1,"values":{"name":"x"}}]}`, abi.CodeNotFound, ""},
			request{"narrow", "undo_change", undo, abi.CodeConflict, "not visible"},
			request{"narrow", "delete_entities", `{"type":"invoice","ids":[1]}`, abi.CodeConflict, "refer to it"},
			request{"reader", "write_entities", `{"changes":[{"op":"update","type":"invoice","id":1,"values":{"note":"x"}}]}`, abi.CodeForbidden, ""},
			request{"reader", "undo_change", undo, abi.CodeForbidden, ""},
			request{"narrow", "write_entities", `{"changes":[{"op":"update","type":"invoice","id":1,"values":{"note":"second"}}]}`, "", `"updated":1`},
		)
		const want = `"item":"Classified part","note":"second","name":"Classified Inc"`
		if got := admin.Call("search_entities", `{"type":"line","props":["item","invoice.note as note","invoice.customer.name as name"]}`); !strings.Contains(got, want) {
			t.Errorf("afterwards the data is %s", got)
		}
	})
}

func TestTheKeyValueStoreIsPrivateAndGuarded(t *testing.T) {
	h := hosttest.New(t)
	h.Create("shop")
	h.Create("crm")
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	relay(h, "one", `kv: []`)
	relay(h, "two", `kv: []`)
	const key, entry = `{"key":"k"}`, `{"key":"k","value":{"n":[1,null]}}`
	ask(t, h.Client("shop", identity.Administrator),
		request{"one_ro", "kv_set", entry, abi.CodeForbidden, "read-only"},
		request{"one", "kv_set", entry, "", `"found":false`},
		request{"one_ro", "kv_delete", key, abi.CodeForbidden, "read-only"},
		request{"one", "kv_get", `{"key":"k","plugin":"two"}`, abi.CodeInvalid, "unknown argument"},
		request{"two", "kv_get", key, "", `"found":false`},
		request{"two", "kv_set", `{"key":"k","value":null}`, "", `"found":false`},
		request{"two", "kv_get", key, "", `"found":true,"value":null`},
	)
	ask(t, h.Connect("shop", h.Token("shop", "jane", identity.ScopeRead)),
		request{"one", "kv_delete", key, abi.CodeForbidden, "scope `write`"},
		request{"one_ro", "kv_get", key, "", `"value":{"n":[1,null]}`},
	)
	ask(t, h.Client("crm", identity.Administrator), request{"one", "kv_list", `{}`, "", `"keys":[]`})
}

func TestOutgoingHTTPAndSecrets(t *testing.T) {
	var served atomic.Int32
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		fmt.Fprint(w, r.Method, " ", r.Header.Get("Authorization"), " ", r.Header.Get("Authorization") == "Bearer Classified")
	}))
	defer echo.Close()
	h, ctx := hosttest.New(t), t.Context()
	h.Create("shop")
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	relay(h, "web", `http: ["127.0.0.1"], secrets: ["key"]`)
	relay(h, "keyless", `http: ["127.0.0.1"]`)
	relay(h, "rival", `http: ["127.0.0.1"], secrets: ["key"]`)
	relay(h, "distant", `http: ["127.0.0.1:1"]`)
	web, loopback := registry.Target{Plugin: "web"}, netip.MustParsePrefix("127.0.0.1/32")
	must(h.Registry.SetSecret(ctx, operator, web, outbound.Secret{Name: "key", Value: "Classified"}))(t)
	to := func(more string) string { return `{"url":"` + echo.URL + `"` + more + `}` }
	const op, withKey = abi.OpHTTPRequest, `,"secrets":[{"name":"key"}]`
	admin, reader := h.Client("shop", identity.Administrator), h.Connect("shop", h.Token("shop", "jane", identity.ScopeRead))

	ask(t, admin, request{"web", op, to(""), abi.CodeForbidden, "network allow"})
	h.Check(h.Allowances.Allow(ctx, operator, loopback))
	ask(t, admin,
		request{"distant", op, to(""), abi.CodeForbidden, "may not reach"},
		request{"keyless", op, to(withKey), abi.CodeForbidden, "lacks the capability `secrets`"},
		request{"rival", op, to(withKey), abi.CodeUnavailable, "has not been set"},
		request{"web_ro", op, to(`,"method":"delete"`), abi.CodeForbidden, "read-only"},
	)
	ask(t, reader, request{"web", op, to(`,"method":"POST"`), abi.CodeForbidden, "scope `write`"})
	if served.Load() != 0 {
		t.Errorf("%d refused requests were sent", served.Load())
	}
	ask(t, admin, request{"web", op, to(withKey + `,"method":"PUT"`), "", "PUT Bearer [secret] true"})
	ask(t, reader, request{"web_ro", op, to(withKey + `,"method":"POST"`), "", "POST Bearer [secret] true"})

	relay(h, "web", `http: ["127.0.0.1", "localhost"], secrets: ["key"]`)
	ask(t, admin, request{"web", op, strings.Replace(to(withKey), "127.0.0.1", "localhost", 1), abi.CodeForbidden, "is not for"})
	h.Check(h.Registry.DeleteSecret(ctx, operator, web, "key"))
	ask(t, admin, request{"web", op, to(withKey), abi.CodeUnavailable, "has not been set"})
	h.Check(h.Allowances.Remove(ctx, operator, loopback))
	ask(t, admin, request{"web", op, to(""), abi.CodeForbidden, "network allow"})
}
