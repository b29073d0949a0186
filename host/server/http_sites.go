package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/sdk/abi"
)

// sites keeps web pages away from a server that only their visitor can reach.
// A page calls either under its own origin, which the browser then names, or
// under its own host name, rebound to the server's address.
type sites struct {
	hosts   []string
	origins []string
}

func newSites(opts HTTPOptions) (*sites, error) {
	s := &sites{hosts: []string{"localhost"}}
	for _, host := range opts.Hosts {
		s.hosts = append(s.hosts, hostName(host))
	}
	origins := opts.Origins
	if opts.PublicURL != "" {
		origins = append(slices.Clip(origins), opts.PublicURL)
	}
	for i, origin := range origins {
		u, err := url.Parse(strings.ToLower(origin))
		if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return nil, abi.Errorf(abi.CodeInvalid, "`%s` is not the address of a web site", origin).WithHint("write it like https://mcp.example.com")
		}
		s.origins = append(s.origins, oauth.Canonical(u.Scheme+"://"+u.Host))
		if i == len(opts.Origins) {
			s.hosts = append(s.hosts, hostName(u.Host))
		}
	}
	return s, nil
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

func (s *sites) checkHost(host string) error {
	name := hostName(host)
	if slices.Contains(s.hosts, name) {
		return nil
	}
	if _, err := netip.ParseAddr(name); err == nil {
		return nil // only a name can be rebound
	}
	return abi.Errorf(abi.CodeForbidden, "the server does not answer to the name %q", name).
		WithHint("its operator can allow it with --public-url or --allow-host")
}

func (s *sites) checkOrigin(origin, host string) error {
	if origin == "" || origin == "http://"+host || origin == "https://"+host || slices.Contains(s.origins, origin) {
		return nil
	}
	return abi.Errorf(abi.CodeForbidden, "pages of %q may not call this server", origin).
		WithHint("its operator can allow them with --allow-origin")
}

// guard is handle with the checks of Host and Origin before it, and CORS for
// the origins that pass.
func (h *HTTP) guard(serve endpoint) http.Handler {
	return h.handle(func(w http.ResponseWriter, r *http.Request) error {
		origin := r.Header.Get("Origin")
		if err := h.sites.checkHost(r.Host); err != nil {
			return h.refuse(r, "host", err)
		}
		if err := h.sites.checkOrigin(origin, r.Host); err != nil {
			return h.refuse(r, "origin", err)
		}
		if origin == "" {
			return serve(w, r)
		}
		header := w.Header()
		header.Set("Vary", "Origin")
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
		if r.Method != http.MethodOptions {
			return serve(w, r)
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}

func (h *HTTP) refuse(r *http.Request, reason string, err error) error {
	h.server.opts.Audit.Note(audit.Event{
		Kind: audit.KindRefusal, Client: identity.ClientName(r.UserAgent()), Address: clientAddress(r, h.proxies), Detail: reason,
	})
	return err
}
