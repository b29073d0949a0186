package host

import (
	"cellarer/host/gate"
	"cellarer/host/server"
	"cellarer/host/web/account"
	"cellarer/host/web/admin"
	"cellarer/host/web/app"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/host/web/signin"
	"cellarer/host/web/view"
)

// HTTP returns the host's face on a network: MCP, the custom API and the web pages.
func (h *Host) HTTP(opts server.HTTPOptions) (*server.HTTP, error) {
	opts.Pages = h.Pages(opts)
	return h.Server.HTTP(opts)
}

// Pages lays out the web pages. The first route that matches wins, so those
// that start with a database's name come last.
func (h *Host) Pages(opts server.HTTPOptions) *page.Site {
	site := page.NewSite(page.Options{Identity: h.Identity, Admission: h.Admission, Audit: h.Audit, PublicURL: opts.PublicURL, Logger: h.Logger})
	signin.Pages{Identity: h.Identity, Admission: h.Admission, OAuth: h.OAuth}.Mount(site)
	account.Mount(site, h.Catalog, h.Identity, h.Admission)
	admin.Mount(site, &admin.Parts{
		Catalog: h.Catalog, Identity: h.Identity, Databases: h.Databases, Gate: h.Gate, Registry: h.Registry, Vault: h.Vault, PluginLog: h.PluginLog,
		Collections: h.Collections, Audit: h.Audit, Usage: h.Usage, RemoveMember: h.removeMember, CallTimeout: h.CallTimeout, Now: h.Now,
	})
	h.mountApps(site)
	return site
}

// mountApps adds the running apps. Where two routes match a path, the first that was added serves it.
func (h *Host) mountApps(site *page.Site) {
	services := &screen.Services{Gate: h.Gate, Usage: h.Usage, Timeout: h.CallTimeout}
	screen.Mount(site, services)
	view.Mount(site, services, view.Options{Files: gate.NewFiles(h.Entities, h.Audit), Now: h.Now})
	app.Mount(site, services, h.Registry)
}
