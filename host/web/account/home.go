package account

import (
	"cellarer/host/identity"
	"cellarer/host/web/page"
)

// home goes straight to the database of somebody who has only one, unless asked for all.
func (p *pages) home(r *page.Request) error {
	members, err := p.memberships(r)
	if err != nil {
		return err
	}
	if len(members) == 1 && !r.URL.Query().Has("all") {
		return r.Redirect(page.Path(members[0].Database))
	}
	return r.Render(Bundle, page.View{Template: "home.html", Title: r.T("Your databases"), Data: members, Shell: Shell(r, "/?all")})
}

// Shell returns the surroundings of the pages that belong to no one database.
// current is the path of the sidebar's link that leads to the page.
func Shell(r *page.Request, current string) *page.Shell {
	shell := &page.Shell{Nav: []page.Group{{Links: []page.Link{
		{Label: r.T("Your databases"), Path: "/?all", Icon: "home"},
		{Label: r.T("Your account"), Path: "/account", Icon: "user"},
	}}}}
	if user, _ := r.User(); user == identity.Administrator { // the page has asked already, and met any error
		shell.Nav = append(shell.Nav, page.Group{Label: r.T("Server"), Links: []page.Link{
			{Label: r.T("Databases"), Path: "/admin", Icon: "database"},
			{Label: r.T("Tokens and apps"), Path: "/admin/tokens", Icon: "key"},
			{Label: r.T("Plugins"), Path: "/admin/plugins", Icon: "plug"},
			{Label: r.T("Documentation"), Path: "/admin/docs", Icon: "book"},
			{Label: r.T("Audit log"), Path: "/admin/audit", Icon: "list"},
		}})
	}
	shell.Select(current)
	return shell
}
