package oauth_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"cellarer/host"
	"cellarer/host/outbound"
	"cellarer/host/server"
)

// internet is made up: names resolve by a table, and whatever address is dialled,
// the connection goes to the test's own server, which has the documents.
type internet struct {
	outbound.Network

	dials atomic.Int32
}

func newInternet(t *testing.T, redirect string) *internet {
	t.Helper()
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, more := "https://"+r.Host+r.URL.Path, ""
		switch r.URL.Path {
		case "/moved.json":
			w.Header().Set("Location", "/client.json")
			w.WriteHeader(http.StatusFound)
		case "/impostor.json":
			id = "https://bank.example.com/client.json"
		case "/large.json":
			more = `, "logo_uri": "` + strings.Repeat("x", 16<<10) + `"`
		case "/keyed.json":
			more = `, "token_endpoint_auth_method": "private_key_jwt"`
		case "/either.json":
			more = `, "token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]`
		}
		fmt.Fprintf(w, `{"client_id": %q, "client_name": "Abacus", "redirect_uris": [%q]%s}`, id, redirect, more)
	}))
	t.Cleanup(site.Close)
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	n := &internet{}
	n.Network = outbound.Network{
		TLS: &tls.Config{RootCAs: roots, ServerName: "example.com"},
		Resolve: func(_ context.Context, name string) ([]netip.Addr, error) {
			if name == "inner.example.com" {
				return []netip.Addr{netip.MustParseAddr("10.0.0.7")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("93.184.215.14")}, nil
		},
		Dial: func(ctx context.Context, _ netip.AddrPort) (net.Conn, error) {
			n.dials.Add(1)
			return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
		},
	}
	return n
}

func TestAnAppCanBeKnownByItsMetadataDocument(t *testing.T) {
	t.Parallel()
	network := newInternet(t, callback)
	w := startWorld(t, host.Options{Network: network.Network}, server.HTTPOptions{})
	a := w.appWithID("https://apps.example.com/client.json", callback)

	w.homebody("").Get(a.authorizePath()).Want(http.StatusSeeOther)
	if network.dials.Load() != 0 {
		t.Error("one who has not signed in made the server fetch a document")
	}
	a.jane.Get(a.authorizePath()).Want(http.StatusOK, "Abacus", "Published by apps.example.com")
	a.jane.Get(a.authorizePath("redirect_uri", "https://evil.example/")).Want(http.StatusBadRequest)
	tokens := a.refresh(a.connect().Refresh).tokens()
	if w.wantIn(tokens.Access); network.dials.Load() != 1 {
		t.Errorf("fetched %d times", network.dials.Load())
	}
	w.appWithID("https://apps.example.com/either.json", callback).connect()

	for path, why := range map[string]string{
		"/moved.json": "cannot be read", "/large.json": "cannot be read", "/impostor.json": "not the document's own address",
		"/keyed.json": "token_endpoint_auth_method", "/": "must have a path", "/a/../client.json": "dot segment",
	} {
		a.jane.Get(a.authorizePath("client_id", "https://apps.example.com"+path)).Want(http.StatusBadRequest, why)
	}
}

func TestAMetadataDocumentAtAPrivateAddressIsNeverDialled(t *testing.T) {
	t.Parallel()
	network := newInternet(t, callback)
	w := startWorld(t, host.Options{Network: network.Network}, server.HTTPOptions{})
	a := w.app()
	for _, name := range []string{"inner.example.com", "10.0.0.7", "127.0.0.1:8443", "[::1]", "[::ffff:192.168.1.1]", "169.254.1.1"} {
		a.jane.Get(a.authorizePath("client_id", "https://"+name+"/client.json")).Want(http.StatusBadRequest, "cannot be read").Lacks("private")
	}
	a.jane.Get(a.authorizePath("client_id", "http://apps.example.com/client.json")).Want(http.StatusBadRequest, "not registered")
	if n := network.dials.Load(); n != 0 {
		t.Errorf("dialled %d times", n)
	}
}
