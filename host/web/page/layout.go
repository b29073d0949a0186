package page

import (
	"html/template"
	"strings"
	"unicode/utf8"

	"cellarer/host/identity"
)

// Shell is what surrounds a page that has a sidebar.
type Shell struct {
	// Database names the sidebar, and is empty on pages of the whole server.
	Database string
	Nav      []Group
	Search   *Search
	// Crumbs lead to the page. One without a path is plain text.
	Crumbs []Link
}

// Group is a part of the sidebar. Its label may be empty.
type Group struct {
	Label string
	Links []Link
}

// Link is an entry of the sidebar or of the crumbs.
type Link struct {
	Label, Path string
	// Icon is a name that [Icon] knows, or empty.
	Icon    string
	Current bool
	// Links make it a folder, which is open if Open is set or it holds the current page.
	Links []Link
	Open  bool
}

// Active reports whether the link is the current page's, or leads down to it.
func (l Link) Active() bool {
	for _, link := range l.Links {
		if link.Active() {
			return true
		}
	}
	return l.Current
}

// Search is the box in the top bar, which opens Path?q=….
type Search struct{ Path, Query, Label string }

// layout is the dot of layout.html.
type layout struct {
	View

	Content         template.HTML
	Styles, Scripts []string
	Languages       []Language
	// Here is where a change of language or signing in leads back to.
	Here string
	// User is empty for a visitor who is not signed in.
	User string
	// Menu is the account menu's links.
	Menu []Link
	// Viewing is whom an admin looks at the database as.
	Viewing *identity.Caller
}

func (r *Request) layout(view View, content template.HTML) *layout {
	l := &layout{View: view, Content: content, Languages: languages, Here: r.here(), Viewing: r.viewing}
	if flash := r.takeFlash(); l.Notice == nil {
		l.Notice = flash
	}
	for i, bundle := range append([]*Bundle{Kit}, r.used...) {
		if i > 0 && bundle == Kit {
			continue
		}
		for _, name := range bundle.assets().styles {
			l.Styles = append(l.Styles, bundle.assetPath(name))
		}
		for _, name := range bundle.assets().scripts {
			l.Scripts = append(l.Scripts, bundle.assetPath(name))
		}
	}
	if view.Shell != nil {
		l.User, _ = r.User() // without one, the page offers to sign in
		l.Menu = r.menu(l.User)
	}
	return l
}

func (r *Request) menu(user string) []Link {
	links := []Link{{Label: r.T("Your account"), Path: "/account", Icon: "user"}, {Label: r.T("Your databases"), Path: "/?all", Icon: "database"}}
	if r.member != nil && r.member.Admin {
		links = append(links, Link{Label: r.T("Administration"), Path: Path(r.member.Database, "admin"), Icon: "settings"})
	}
	if user == identity.Administrator {
		links = append(links, Link{Label: r.T("Server"), Path: "/admin", Icon: "server"})
	}
	return links
}

// Initial is what stands for the user in the top bar.
func (l *layout) Initial() string {
	_, size := utf8.DecodeRuneInString(l.User)
	return strings.ToUpper(l.User[:size])
}

// Select marks the sidebar's link to a path as the current one, and adds it to the crumbs.
func (s *Shell) Select(path string) {
	for _, group := range s.Nav {
		for i := range group.Links {
			if link := &group.Links[i]; link.Path == path {
				link.Current = true
				s.Crumbs = append(s.Crumbs, *link)
			}
		}
	}
}
