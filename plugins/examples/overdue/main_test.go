package main_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/authoring/authoringtest"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/registry"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// Jane owns the invoices whose number is a multiple of 60.
const invoices = `
CREATE TABLE Invoice (id INTEGER PRIMARY KEY, owner TEXT, total DECIMAL(10,2));
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
INSERT INTO Invoice SELECT i, iif(i % 60 = 0, 'jane', 'bob'), 25.86 FROM n`

// billing has the first 200 invoices overdue, each by as many days as its number.
func billing(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer opensesame" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	var debts []string
	var least int
	for _, _ = fmt.Sscan(r.FormValue("min_days"), &least); least <= 200; least++ {
		debts = append(debts, fmt.Sprintf(`{"id":%d,"due":"2026-01-31","days_overdue":%[1]d,"outstanding":10.10}`, least))
	}
	fmt.Fprintf(w, `{"invoices":[%s]}`, strings.Join(debts, ","))
}

// start returns a host whose only way out leads to the billing service.
func start(t *testing.T) *hosttest.Host {
	t.Helper()
	service := httptest.NewTLSServer(http.HandlerFunc(billing))
	t.Cleanup(service.Close)
	roots := x509.NewCertPool()
	roots.AddCert(service.Certificate())
	return hosttest.Start(t, host.Options{Network: outbound.Network{
		TLS: &tls.Config{RootCAs: roots},
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("93.184.215.14")}, nil
		},
		Dial: func(ctx context.Context, _ netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", service.Listener.Addr().String())
		},
	}}, server.HTTPOptions{})
}

func TestOverdueInvoices(t *testing.T) {
	h := start(t)
	h.Attach("shop", storetest.SQLite.New(t, invoices), false)
	h.Create("other")
	h.AddMember(identity.Member{Database: "shop", Name: "jane"})
	h.Grant("shop", rights.Grant{Type: "Invoice", To: "jane", Can: rights.Read, Where: "owner = $user.name"})
	jane, admin := h.Connect("shop", h.Token("shop", "jane", identity.ScopeRead)), h.Client("shop", identity.Administrator)

	h.Install("shop", "overdue.wasm", authoringtest.Build(t, "."))
	if slices.Contains(h.Client("other", identity.Administrator).Tools(), "overdue_invoices") {
		t.Error("another database sees the tool")
	}
	for _, c := range [][2]string{{"mistaken", "status 401"}, {"opensesame", ""}} {
		_, err := h.Registry.SetSecret(t.Context(), identity.Operator, registry.Target{Plugin: "overdue"}, outbound.Secret{Name: "api_key", Value: c[0]})
		h.Check(err)
		if _, err := jane.Try("overdue_invoices", ""); (err == nil) != (c[1] == "") || err != nil && (err.Code != abi.CodeUnavailable || !strings.Contains(err.Message, c[1])) {
			t.Fatalf("with the key %s: %v", c[0], err)
		}
	}

	const one = `{"invoices":[{"id":180,"due":"2026-01-31","days_overdue":180,"outstanding":10.10,"invoice":{"_id":180,"id":180,"owner":"jane","total":25.86}}]}`
	if got := jane.Call("overdue_invoices", `{"min_days":"150"}`); got != one {
		t.Errorf("got %s; want %s", got, one)
	}
	for _, c := range []struct {
		client     *hosttest.Client
		args, want string
	}{
		{jane, `{}`, "{[{180} {120} {60}] false}"},
		{jane, `{"min_days":201}`, "{[] false}"},
		{admin, `{"limit":2}`, "{[{200} {199}] true}"},
	} {
		var report struct {
			Invoices  []struct{ ID int }
			Truncated bool
		}
		h.Check(json.Unmarshal([]byte(c.client.Call("overdue_invoices", c.args)), &report))
		if got := fmt.Sprint(report); got != c.want {
			t.Errorf("%s gives %s; want %s", c.args, got, c.want)
		}
	}
}
