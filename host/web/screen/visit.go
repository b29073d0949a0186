package screen

import (
	"embed"
	"time"

	"cellarer/host/apps"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/usage"
	"cellarer/host/web/page"
)

//go:embed templates messages.toml assets
var files embed.FS

// Bundle has the parts that every screen may use.
var Bundle = page.NewBundle("screen", files, nil)

// Services are what screens stand on.
type Services struct {
	Gate  *gate.Gate
	Usage *usage.Log
	// Timeout bounds each operation of the gate.
	Timeout time.Duration
}

// Visit is one request of one person for a page of one database.
type Visit struct {
	*page.Request

	Caller *identity.Caller
	// Form names the form on whose behalf the gate is asked, if there is one.
	Form string

	services   *Services
	types      map[string]*apps.Type
	navigation *apps.Navigation
}

// Mount adds what screens share to a site. It comes before the routes of entities.
func Mount(site *page.Site, s *Services) {
	site.Add(Bundle)
	site.Get("/{database}/types/{type}/choices", s.Handle((*Visit).serveChoices))
}

// Handle returns the handler of a route that has the variable `database`.
func (s *Services) Handle(serve func(*Visit) error) func(*page.Request) error {
	return func(r *page.Request) error {
		caller, err := r.Caller(r.Var("database"))
		if err != nil {
			return err
		}
		v := &Visit{Request: r, Caller: caller, services: s, types: map[string]*apps.Type{}}
		return v.inOwnWords(serve(v))
	}
}
