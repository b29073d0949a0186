package host

import (
	"cellarer/host/server"
	"cellarer/host/web/account"
	"cellarer/host/web/page"
	"cellarer/host/web/signin"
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

	// The server's own pages.
	signin.Pages{Identity: h.Identity, Admission: h.Admission, OAuth: h.OAuth}.Mount(site)
	account.Mount(site, h.Identity, h.Admission)

	// A database's pages.
	h.mountApps(site)

	return site
}
