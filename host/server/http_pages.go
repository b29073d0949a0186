package server

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/store"
)

// Visit is how a request reached the server.
type Visit struct {
	// Visitor holds the client's address, as trusted proxies tell it, and its User-Agent.
	identity.Visitor

	// URL is where the client finds the server, with no slash at its end.
	URL string
	// Prefix is URL's path, which a proxy has taken off the request's. Every link starts with it.
	Prefix string
	// Turn is the request's place in the queues, which a page takes once it knows its visitor.
	Turn *Turn
}

type visitKey struct{}

// VisitOf describes a request that was handed to [HTTPOptions.Pages].
func VisitOf(r *http.Request) Visit {
	visit, _ := r.Context().Value(visitKey{}).(Visit)
	return visit
}

// HTTPS reports whether the client uses TLS.
func (v Visit) HTTPS() bool { return strings.HasPrefix(v.URL, "https:") }

// Private reports whether a password or a cookie is safe on its way: under TLS, or on loopback.
func (v Visit) Private() bool { return oauth.Private(v.URL) }

// VisitAt describes a request to the server at a URL, from nowhere.
func VisitAt(address string) Visit {
	visit := Visit{URL: strings.TrimSuffix(oauth.Canonical(address), "/")}
	if u, err := url.Parse(visit.URL); err == nil {
		visit.Prefix = u.EscapedPath()
	}
	return visit
}

func (h *HTTP) visit(r *http.Request) Visit {
	return Visit{
		Visitor: identity.Visitor{Address: clientAddress(r, h.proxies), Client: identity.ClientName(r.UserAgent())},
		URL:     h.baseURL(r), Prefix: h.public.Prefix,
	}
}

// baseURL is where the client of r finds the server.
func (h *HTTP) baseURL(r *http.Request) string { return cmp.Or(h.public.URL, "http://"+r.Host) }

// servePages leaves the check of Origin to the pages, which refuse all sites
// but their own, even those that may call the MCP endpoint.
func (h *HTTP) servePages(w http.ResponseWriter, r *http.Request) error {
	if err := h.sites.checkHost(r.Host); err != nil {
		return h.refuse(r, "host", err)
	}
	visit := h.visit(r)
	visit.Turn = &Turn{queues: &h.queues}
	defer visit.Turn.end()
	h.pages.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, visit)))
	return nil
}

// forPages matches, of the requests that no API path has taken, those that are
// not an MCP client's. So a database that had a page's name before the page
// did is still served.
func (h *HTTP) forPages(r *http.Request, _ *mux.RouteMatch) bool {
	if h.pages == nil {
		return false
	}
	accept := r.Header.Get("Accept")
	if strings.Contains(accept, "text/event-stream") || strings.HasPrefix(strings.ToLower(r.Header.Get("Authorization")), "bearer") {
		return false
	}
	first, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if rest != "" || first == "" || strings.HasPrefix(first, "_") || strings.Contains(first, ".") || slices.Contains(store.PagePaths, first) {
		return true
	}
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && strings.Contains(accept, "text/html")
}
