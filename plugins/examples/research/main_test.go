package main_test

import (
	"strings"
	"testing"

	"cellarer/host/authoring/authoringtest"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const data = `
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, email TEXT, balance DECIMAL(10,2), note TEXT);
CREATE TABLE "Price List" (code TEXT PRIMARY KEY, name TEXT);
INSERT INTO customer VALUES (9007199254740993, 'František Novák', 'fn@example.com', 12.5, NULL);
INSERT INTO "Price List" VALUES ('a/b c', 'For Novak')`

func TestSearchAndFetch(t *testing.T) {
	h := hosttest.New(t)
	h.Attach("shop", storetest.SQLite.New(t, data), false)
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	h.Grant("shop", rights.Grant{Type: "customer", To: "jane", Can: rights.Read, Hide: []string{"email"}})
	h.Install("", "research.wasm", authoringtest.Build(t, "."))
	jane, admin := h.Connect("shop", h.Token("shop", "jane", identity.ScopeRead)), h.Client("shop", identity.Administrator)

	const (
		customer = `{"id":"customer/9007199254740993","title":"customer: František Novák","url":"cellarer://entity/customer/9007199254740993"`
		list     = `{"id":"Price%20List/a%2Fb%20c","title":"Price List: For Novak","url":"cellarer://entity/Price%20List/a%2Fb%20c"`
	)
	for _, c := range []struct {
		client           *hosttest.Client
		tool, args, want string
	}{
		{jane, "search", `{"query":"novak"}`, `{"results":[` + customer + `}]}`},
		{jane, "search", `{"query":"example"}`, `{"results":[]}`},
		{admin, "search", `{"query":"for novak"}`, `{"results":[` + list + `}]}`},
		{admin, "fetch", `{"id":"Price%20List/a%2Fb%20c"}`, list + `,"text":"code: a/b c\nname: For Novak\n","metadata":{"type":"Price List"}}`},
		{
			jane, "fetch", `{"id":"customer/9007199254740993"}`,
			customer + `,"text":"balance: 12.5\nid: 9007199254740993\nname: František Novák\n","metadata":{"type":"customer"}}`,
		},
	} {
		if got := c.client.Call(c.tool, c.args); got != c.want {
			t.Errorf("%s %s gives\n%s; want\n%s", c.tool, c.args, got, c.want)
		}
	}
	if err := jane.Fail("fetch", `{"id":"Price%20List/a%2Fb%20c"}`); err.Code != abi.CodeNotFound {
		t.Errorf("a type that she may not read: %v", err)
	}
	if err := jane.Fail("fetch", `{"id":"5"}`); err.Code != abi.CodeInvalid || !strings.Contains(err.Hint, "search") {
		t.Errorf("a wrong id: %v", err)
	}
}
