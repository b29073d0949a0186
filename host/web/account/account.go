package account

import (
	"embed"
	"html/template"
	"slices"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/web/page"
)

//go:embed templates messages.toml
var files embed.FS

// Bundle holds the pages' templates and messages.
var Bundle = page.NewBundle("account", files, nil)

type pages struct {
	catalog   *store.Catalog
	directory *identity.Directory
	admission *identity.Admission
}

// Mount adds the pages to a site.
func Mount(site *page.Site, catalog *store.Catalog, directory *identity.Directory, admission *identity.Admission) {
	p := &pages{catalog, directory, admission}
	site.Add(Bundle)
	site.Get("/", p.home)
	site.Get("/account", func(r *page.Request) error { return p.show(r, passwordErrors{}, 0) })
	site.Post("/account/password", p.changePassword)
	site.Post("/account/databases/{database}/token", p.asHolder(func(r *page.Request, h Holder) error { return h.IssueToken(r, Shell(r, "/account")) }))
	site.Post("/account/databases/{database}/token/delete", p.asHolder(func(r *page.Request, h Holder) error { return h.DeleteToken(r) }))
	site.Post("/account/disconnect", func(r *page.Request) error {
		user, err := r.User()
		if err != nil {
			return err
		}
		return Disconnect(r, directory, user, "/account")
	})
}

type accountPage struct {
	Account           *identity.Account
	Tokens            []template.HTML
	Apps              template.HTML
	Errors            passwordErrors
	MinPasswordLength int
}

func (p *pages) show(r *page.Request, errors passwordErrors, status int) error {
	members, err := p.memberships(r)
	if err != nil {
		return err
	}
	data := accountPage{Errors: errors, MinPasswordLength: identity.MinPasswordLength}
	if data.Account, err = r.Account(); err != nil {
		return err
	}
	for _, member := range members {
		card, err := p.holder(member).Card(r)
		if err != nil {
			return err
		}
		data.Tokens = append(data.Tokens, card)
	}
	if data.Apps, err = p.apps(r, data.Account.Name); err != nil {
		return err
	}
	return r.Render(Bundle, page.View{Template: "account.html", Title: r.T("Your account"), Data: data, Status: status, Shell: Shell(r, "/account")})
}

func (p *pages) apps(r *page.Request, user string) (template.HTML, error) {
	connections, err := p.directory.Connections(r.Context(), user)
	if err != nil {
		return "", err
	}
	records, err := store.Databases(r.Context(), p.catalog.DB)
	if err != nil {
		return "", err
	}
	apps := Apps{Connections: connections, Action: "/account/disconnect"}
	for _, record := range records {
		offered, err := p.directory.OfferedScopes(r.Context(), record.Name, user)
		if err != nil {
			return "", err
		}
		if address := Address(r, record); address != "" && offered.Has(identity.ScopeRead) {
			apps.Addresses = append(apps.Addresses, address)
		}
	}
	return apps.Card(r)
}

func (p *pages) memberships(r *page.Request) ([]identity.Member, error) {
	user, err := r.User()
	if err != nil {
		return nil, err
	}
	return p.directory.Memberships(r.Context(), user)
}

func (p *pages) holder(member identity.Member) Holder {
	return Holder{Directory: p.directory, Database: member.Database, User: member.Name, Path: page.Path("account", "databases", member.Database), Back: "/account"}
}

// asHolder answers for a database that is not the visitor's as for one that does not exist.
func (p *pages) asHolder(serve func(*page.Request, Holder) error) page.Handler {
	return func(r *page.Request) error {
		members, err := p.memberships(r)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(members, func(m identity.Member) bool { return m.Database == r.Var("database") })
		if at < 0 {
			return page.ErrNotFound
		}
		return serve(r, p.holder(members[at]))
	}
}
