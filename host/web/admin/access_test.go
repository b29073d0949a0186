package admin_test

import (
	"fmt"
	"net/http"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/store"
)

func TestAccessIsSetWholeOrNotAtAll(t *testing.T) {
	o := newOffice(t)
	wantSettings := func(want string) {
		t.Helper()
		d, err := store.FindDatabase(t.Context(), o.Catalog.DB, "shop")
		o.Check(err)
		if got := fmt.Sprint(d.Anonymous, d.ReadOnly, d.UsageLog, d.Seats, d.MCPAllow, d.AllowedIPs); got != want {
			t.Errorf("the settings are %s, want %s", got, want)
		}
	}
	const path = "/shop/admin/access"
	o.ada.Post(path, form("anonymous", "on", "allowed_ips", "192.0.2.0/24")).Want(refused, "lock you out", "192.0.2.0/24")
	o.ada.Post(path, form("anonymous", "on", "allowed_ips", "office")).Want(refused, "office")
	o.ada.Post(path, form("anonymous", "on", "seats", "-1")).Want(refused, "whole number")
	o.ada.Post(path, form("anonymous", "on", "mcp_allow", "jnae")).Want(http.StatusNotFound, "not a member")
	wantSettings("false false true 0 [] []")

	bob := o.Token("shop", "bob", identity.ScopeRead)
	o.ada.Post(path, form("anonymous", "on", "read_only", "on", "seats", "5", "mcp_allow", "jane\r\ngroup:admins", "allowed_ips", "127.0.0.0/8, 192.0.2.1")).Want(ok, "Saved.")
	wantSettings("true false false 5 [jane group:admins] [127.0.0.0/8 192.0.2.1]")
	if o.Admits("shop", bob) {
		t.Error("bob gets in past the allow-list")
	}
	o.ada.Get("/shop/admin").Want(ok, "jane, group:admins", "127.0.0.0/8, 192.0.2.1", "Seats 5", "/shop/signed-in")
	o.ada.Get("/shop/admin/usage").Want(ok, "not being counted")
	o.root.Post(path, form("read_only", "on")).Want(ok)
	o.ada.Post(path, form("usage_log", "on")).Want(ok)
	wantSettings("false true true 0 [] []")
}
