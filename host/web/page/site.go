package page

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/mux"

	"cellarer/host/audit"
	"cellarer/host/identity"
)

// MaxFormBytes is the largest form that a page takes, uploads aside.
const MaxFormBytes = 1 << 20

// Options are the parts that a site works with.
type Options struct {
	Identity  *identity.Directory
	Admission *identity.Admission
	Audit     *audit.Log
	// PublicURL is where people find the site, if a proxy stands before it.
	PublicURL string
	Logger    *slog.Logger
}

// Handler answers a request, or returns an error having written nothing.
type Handler func(*Request) error

// Site is the pages of one server. Its bundles and routes are added before it serves.
type Site struct {
	opts Options
	// origin and base are the public URL up to its path, and that path.
	origin, base string
	router       *mux.Router
	routes       map[*mux.Route]route
	crossOrigin  *http.CrossOriginProtection
	bundles      map[string]*Bundle
	locales      []*Locale
}

type route struct {
	serve Handler
	// maxBytes bounds the body.
	maxBytes int64
}

// NewSite returns a site that has only the kit's own routes.
func NewSite(opts Options) *Site {
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	s := &Site{
		opts: opts, router: mux.NewRouter().UseEncodedPath(), routes: map[*mux.Route]route{},
		crossOrigin: http.NewCrossOriginProtection(), bundles: map[string]*Bundle{},
	}
	if public, err := url.Parse(opts.PublicURL); err == nil && public.Host != "" {
		s.origin, s.base = strings.ToLower(public.Scheme+"://"+public.Host), strings.TrimSuffix(public.EscapedPath(), "/")
		_ = s.crossOrigin.AddTrustedOrigin(s.origin) // the server refuses to start with a malformed one
	}
	for _, language := range languages {
		s.locales = append(s.locales, newLocale(s, language))
	}
	s.Add(Kit)
	s.Get("/_assets/{bundle}/{hash}/{name:.+}", s.serveAsset)
	s.Post("/_language", chooseLanguage)
	s.Post("/_view-as/end", endViewAs)
	return s
}

// Add makes the bundles' assets and messages part of the site.
func (s *Site) Add(bundles ...*Bundle) {
	for _, bundle := range bundles {
		if s.bundles[bundle.name] == nil {
			s.bundles[bundle.name] = bundle
			for _, locale := range s.locales {
				locale.add(bundle)
			}
		}
	}
}

// Get adds a page. The path is one of gorilla/mux, and the first match wins.
func (s *Site) Get(path string, serve Handler) {
	s.routes[s.router.Path(path).Methods(http.MethodGet, http.MethodHead)] = route{serve: serve}
}

// Post adds what takes a form of up to [MaxFormBytes], which is parsed before serve is called.
func (s *Site) Post(path string, serve Handler) { s.Upload(path, MaxFormBytes, serve) }

// Upload is Post with another limit. Only somebody who is signed in may send
// more than [MaxFormBytes].
func (s *Site) Upload(path string, maxBytes int64, serve Handler) {
	s.routes[s.router.Path(path).Methods(http.MethodPost)] = route{serve, maxBytes}
}

// ServeHTTP answers what the server hands to its pages.
func (s *Site) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var match mux.RouteMatch
	found := route{serve: func(*Request) error { return ErrNotFound }}
	if s.router.Match(req, &match) {
		found = s.routes[match.Route]
	}
	r := s.NewRequest(w, req)
	r.vars = match.Vars
	protect(w.Header())
	if err := r.serve(found); err != nil {
		r.fail(err)
	}
}

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'"

func protect(header http.Header) {
	header.Set("Content-Security-Policy", policy+"; form-action 'self'")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}
