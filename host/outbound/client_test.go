package outbound

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

const token = "tok/En+9 &x=12"

// world is a made-up network: names resolve by a table, and whatever address is
// dialled, the connection goes to the test's own server.
type world struct {
	*Client

	dials atomic.Int32
	// authorization is the header of the last request that arrived.
	authorization atomic.Value
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{}
	plain, secure := httptest.NewServer(w), httptest.NewTLSServer(w)
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	w.Client = NewClient(Network{
		TLS: &tls.Config{RootCAs: roots, ServerName: "example.com"},
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			if host == "inner.example.com" {
				return []netip.Addr{netip.MustParseAddr("::ffff:10.0.0.7")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("10.0.0.8"), netip.MustParseAddr("93.184.215.14")}, nil
		},
		Dial: func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
			if address.Addr() == netip.MustParseAddr("10.0.0.8") {
				t.Error("the private one of a name's addresses was dialled")
			}
			w.dials.Add(1)
			server := plain
			if address.Port() == 443 {
				server = secure
			}
			return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		},
	})
	t.Cleanup(func() { w.Close(); plain.Close(); secure.Close() })
	return w
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.authorization.Store(r.Header.Get("Authorization"))
	switch r.URL.Path {
	case "/redirect":
		http.Redirect(out, r, r.URL.Query().Get("to"), http.StatusFound)
	case "/loop":
		http.Redirect(out, r, "/loop", http.StatusFound)
	case "/bad-redirect":
		out.Header().Set("Location", "http://[/"+r.Header.Get("Authorization"))
		out.WriteHeader(http.StatusFound)
	case "/bomb":
		out.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(out)
		_, _ = packed.Write(make([]byte, MaxResponseSize+1))
		_ = packed.Close()
	case "/brotli":
		out.Header().Set("Content-Encoding", "br")
	case "/kept":
		fmt.Fprint(out, "earlier: ", token)
	case "/mirror":
		out.WriteHeader(http.StatusTeapot)
		_, _ = io.Copy(out, r.Body)
	default:
		out.Header().Set("X-Seen", r.Header.Get("Authorization"))
		fmt.Fprintf(out, "%s %s|%s|%s", r.Method, r.URL, r.Header.Get("Authorization"), r.Header.Get("X-Key"))
	}
}

func permit() Permit {
	return Permit{
		Hosts:   Hosts{"*.example.com", "10.0.0.7", "[fd00::7]"},
		Secrets: []Secret{{Name: "key", Value: token, Hosts: Hosts{"api.example.com", "inner.example.com"}}},
	}
}

func wantFailure(t *testing.T, err error, code abi.Code, text string) {
	t.Helper()
	if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want %s: %s", err, code, text)
	}
}

func TestRequestsThatNeverLeave(t *testing.T) {
	w := newWorld(t)
	const api = "https://api.example.com/"
	key := []abi.SecretUse{{Name: "key"}}
	for _, c := range []struct {
		in   abi.HTTPRequest
		code abi.Code
		text string
	}{
		{abi.HTTPRequest{URL: "https://example.org/"}, abi.CodeForbidden, "may not reach `example.org`"},
		{abi.HTTPRequest{URL: "https://api.example.com@example.org/"}, abi.CodeForbidden, "may not reach"},
		{abi.HTTPRequest{URL: "https://inner.example.com/"}, abi.CodeForbidden, "private"},
		{abi.HTTPRequest{URL: "http://10.0.0.7/"}, abi.CodeForbidden, "private"},
		{abi.HTTPRequest{URL: "http://[fd00::7]/"}, abi.CodeForbidden, "private"},
		{abi.HTTPRequest{URL: "ftp://api.example.com/"}, abi.CodeInvalid, "not an http or https URL"},
		{abi.HTTPRequest{URL: api, Method: "TRACE"}, abi.CodeInvalid, "no method"},
		{abi.HTTPRequest{URL: api, Headers: map[string]string{"host": "example.org"}}, abi.CodeInvalid, "set by the host"},
		{abi.HTTPRequest{URL: api, Headers: map[string]string{"A": "b\r\nC: d"}}, abi.CodeInvalid, "does not allow"},
		{abi.HTTPRequest{URL: api, Headers: map[string]string{"range": "bytes=0-3"}}, abi.CodeForbidden, "has secrets"},
		{abi.HTTPRequest{URL: api, Data: make([]byte, MaxRequestSize+1)}, abi.CodeLimit, "body is larger"},
		{abi.HTTPRequest{URL: api + strings.Repeat("a", maxHeaderSize)}, abi.CodeLimit, "URL and headers"},
		{abi.HTTPRequest{URL: api, Body: "a", Data: []byte("b")}, abi.CodeInvalid, "both"},
		{abi.HTTPRequest{URL: "https://cdn.example.com/", Secrets: key}, abi.CodeForbidden, "is not for `cdn.example.com`"},
		{abi.HTTPRequest{URL: "http://api.example.com/", Secrets: key}, abi.CodeForbidden, "unencrypted"},
		{abi.HTTPRequest{URL: api, Secrets: []abi.SecretUse{{Name: "other"}}}, abi.CodeUnavailable, "has not been set"},
		{abi.HTTPRequest{URL: api, Secrets: []abi.SecretUse{{Name: "key", Header: "A", Query: "b"}}}, abi.CodeInvalid, "more than one place"},
	} {
		_, err := w.Do(t.Context(), permit(), c.in)
		wantFailure(t, err, c.code, c.text)
	}
	if dials := w.dials.Load(); dials != 0 {
		t.Errorf("%d connections were made", dials)
	}
}

func TestResponsesThatAreRefused(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		path string
		code abi.Code
		text string
	}{
		{"/redirect?to=https://example.org/", abi.CodeForbidden, "may not reach `example.org`"},
		{"/redirect?to=https://inner.example.com/", abi.CodeForbidden, "private"},
		{"/redirect?to=http://api.example.com/", abi.CodeForbidden, "unencrypted"},
		{"/loop", abi.CodeLimit, "more than 5 times"},
		{"/bomb", abi.CodeLimit, "larger than"},
		{"/brotli", abi.CodeUnavailable, "content coding"},
		{"/bad-redirect", abi.CodeUnavailable, "Bearer " + Blanked},
	} {
		_, err := w.Do(t.Context(), permit(), abi.HTTPRequest{URL: "https://api.example.com" + c.path, Secrets: []abi.SecretUse{{Name: "key"}}})
		wantFailure(t, err, c.code, c.text)
	}
}

func TestAnAllowedAddressIsReachedUntilItIsTakenBack(t *testing.T) {
	w := newWorld(t)
	allowing := permit()
	allowing.Allowed = identity.Networks{netip.MustParsePrefix("10.0.0.7/32")}
	in := abi.HTTPRequest{URL: "http://inner.example.com/", Secrets: []abi.SecretUse{{Name: "key"}}}
	if out, err := w.Do(t.Context(), allowing, in); err != nil || out.Status != http.StatusOK {
		t.Fatal(out, err)
	}
	_, err := w.Do(t.Context(), permit(), in)
	wantFailure(t, err, abi.CodeForbidden, "private")
}

func TestASecretArrivesAndNeverComesBack(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		path       string
		use        []abi.SecretUse
		sent, body string
	}{
		{"/", []abi.SecretUse{{Name: "key"}}, "Bearer " + token, "GET /|Bearer [secret]|"},
		{"/", []abi.SecretUse{{Name: "key", Header: "X-Key", Prefix: "k="}}, "", "GET /||k=[secret]"},
		{"/?a=1", []abi.SecretUse{{Name: "key", Query: "k"}}, "", "GET /?a=1&k=[secret]||"},
		{"/", []abi.SecretUse{{Name: "key", BasicUser: "api"}}, "Basic YXBpOnRvay9Fbis5ICZ4PTEy", "GET /|Basic YXBpOn[secret]|"},
		{"/kept", nil, "", "earlier: [secret]"},
		{"/redirect?to=/next", []abi.SecretUse{{Name: "key"}}, "Bearer " + token, "GET /next|Bearer [secret]|"},
		{"/redirect?to=https://cdn.example.com/", []abi.SecretUse{{Name: "key"}}, "", "GET /||"},
	} {
		out, err := w.Do(t.Context(), permit(), abi.HTTPRequest{URL: "https://api.example.com" + c.path, Secrets: c.use})
		if sent := w.authorization.Load(); err != nil || out.Body != c.body || sent != c.sent || strings.Contains(fmt.Sprint(out), token) {
			t.Errorf("%s with %v: sent %q, got %v, %v; want %q and %q", c.path, c.use, sent, out, err, c.sent, c.body)
		}
	}
}

func TestTextStaysTextAndBytesStayBytes(t *testing.T) {
	w := newWorld(t)
	out, err := w.Do(t.Context(), permit(), abi.HTTPRequest{Method: "put", URL: "http://API.example.com/?z=1", Query: map[string]string{"q": "a&b=c"}})
	if want := "PUT /?z=1&q=a%26b%3Dc||"; err != nil || out.Body != want {
		t.Errorf("got %q, %v; want %q", out.Body, err, want)
	}
	data := []byte{0xff, 0, 'A'}
	out, err = w.Do(t.Context(), permit(), abi.HTTPRequest{Method: "POST", URL: "https://api.example.com/mirror", Data: data})
	if err != nil || out.Status != http.StatusTeapot || !bytes.Equal(out.Data, data) {
		t.Errorf("got %v, %v; want %v", out, err, data)
	}
}

func TestASilentServiceTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		client := NewClient(Network{Dial: func(context.Context, netip.AddrPort) (net.Conn, error) { return near, nil }})
		allowed := identity.Networks{netip.MustParsePrefix("10.0.0.7/32")}
		_, err := client.Do(t.Context(), Permit{Hosts: Hosts{"10.0.0.7"}, Allowed: allowed}, abi.HTTPRequest{URL: "http://10.0.0.7/"})
		wantFailure(t, err, abi.CodeTimeout, "did not answer in time")
	})
}
