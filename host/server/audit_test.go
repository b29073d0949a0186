package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cellarer/host/audit"
	"cellarer/host/identity"
)

func lines(events []audit.Event) []string {
	lines := make([]string, len(events))
	for i, e := range events {
		lines[i] = fmt.Sprint(e.Database, "|", e.User, "|", e.Client, "|", e.Address, "|", e.Action, "|", e.Detail)
	}
	return lines
}

func TestAuditNamesTheClientInBothEras(t *testing.T) {
	t.Parallel()
	inBothEras(t, func(t *testing.T, revision string) {
		s := newShop(t)
		s.dial("jane", revision).Call("list_entity_types", "")
		if got, want := lines(s.events(audit.KindCall)), []string{"shop|jane|hosttest/1|127.0.0.1|list_entity_types|ok"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAuditHoldsRefusalsButNoTokenOrData(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	token := s.Token("shop", identity.Administrator, identity.ScopeRead)
	post := func(path, token, body string, headers ...string) {
		s.post(path, token, body, append(headers, "User-Agent", "curl/8")...)
	}
	post("/shop", token, callOf("search_entities", `{"type":"item","filter":"name = 'plum'"}`))
	post("/shop", token, callOf("search_entities", `{"type":"plum"}`))
	post("/shop", token, callOf("plum", `{}`))
	post("/shop", token, `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"x://plum"}}`)
	post("/shop", token, callOf("delete_entities", `{}`))
	post("/shop", token+"x", listTools)
	post("/"+token, "", listTools)
	post("/shop", token, listTools, "Origin", "https://example.org")

	const admin = "shop|Administrator|curl/8|127.0.0.1|"
	for kind, want := range map[audit.Kind][]string{
		audit.KindCall:    {admin + "search_entities|ok", admin + "search_entities|not_found", admin + "(unknown)|not_found", admin + "resources/read|not_found"},
		audit.KindRefusal: {admin + "delete_entities|scope", "shop||curl/8|127.0.0.1||bad_token", "||curl/8|127.0.0.1||no_token", "||curl/8|127.0.0.1||origin"},
	} {
		if got := lines(s.events(kind)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	all, err := json.Marshal(s.events(""))
	s.Check(err)
	if strings.Contains(string(all), "plum") || strings.Contains(string(all), token) {
		t.Errorf("%s", all)
	}
}
