package admin

import (
	"net/http"
	"net/url"
	"strings"

	"cellarer/host/audit"
	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/plaintext"
	"cellarer/host/store"
	"cellarer/host/web/account"
	"cellarer/host/web/page"
)

// visit is a request by somebody who has been found to be allowed the page.
type visit struct {
	*page.Request
	*Parts

	by audit.Actor
	// database is empty, and caller nil, on the server's pages.
	database string
	caller   *identity.Caller
	// refusal and status say why the form that is shown again was refused.
	refusal *page.Notice
	status  int
}

// guard lets in a database's admins, and where the route names none only Administrator.
func (p *Parts) guard(serve func(*visit) error) page.Handler {
	return func(r *page.Request) (err error) {
		v := &visit{Request: r, Parts: p, database: r.Var("database")}
		if v.by, err = r.Actor(); err != nil {
			return err
		}
		if err := v.admit(); err != nil {
			return err
		}
		return serve(v)
	}
}

func (v *visit) admit() (err error) {
	if v.database == "" {
		return v.needAdministrator()
	}
	if v.caller, err = v.OwnCaller(v.database); err != nil || v.caller.Admin {
		return err
	}
	return v.forbid(v.T("These pages are for the admins of this database."))
}

func (v *visit) isAdministrator() bool { return v.by.User == identity.Administrator }

func (v *visit) needAdministrator() error {
	if v.isAdministrator() {
		return nil
	}
	return v.forbid(v.T("Only Administrator, who runs the server, can do this."))
}

// forbid refuses for want of rights, and logs that.
func (v *visit) forbid(text string) error {
	v.Audit.Note(audit.Event{
		Kind: audit.KindRefusal, Database: v.database, User: v.by.User, Client: v.by.Client, Address: v.Visit.Address, Detail: "administration",
	})
	return page.Refuse(http.StatusForbidden, text)
}

// path returns that of an administration page.
func (v *visit) path(parts ...string) string {
	if v.database == "" {
		return "/admin" + page.Path(parts...)
	}
	return page.Path(v.database, "admin") + page.Path(parts...)
}

// sheet is the dot of every page's template.
type sheet struct {
	Title string
	// Base is what the links to other administration pages start with.
	Base          string
	Database      string
	Administrator bool
	// Form fills the page's form: with what was posted if that was refused.
	Form url.Values
	Data any
}

// show answers with a page of a section of the sidebar. form is how its form starts out.
func (v *visit) show(section, template, title string, form url.Values, data any) error {
	if v.refusal != nil {
		form = v.PostForm
	}
	dot := sheet{Title: title, Base: v.Link(v.path()), Database: v.database, Administrator: v.isAdministrator(), Form: form, Data: data}
	return v.Render(Bundle, page.View{Template: template, Title: title, Data: dot, Shell: v.shell(section, title), Notice: v.refusal, Status: v.status})
}

// again shows a form once more, with what was typed and why it was refused.
func (v *visit) again(err error, show func() error) error {
	text, ok := v.Problem(err)
	if !ok {
		return err
	}
	v.refusal, v.status = &page.Notice{Text: text, Bad: true}, page.StatusOf(err)
	return show()
}

func invalid(text string) error { return page.Refuse(http.StatusUnprocessableEntity, text) }

// plainly lets Administrator read any error, as on the command line. It may name the server's files.
func (v *visit) plainly(err error) error {
	if err == nil || !v.isAdministrator() {
		return err
	}
	if _, ok := v.Problem(err); ok {
		return err
	}
	return invalid(err.Error())
}

func (v *visit) shell(section, title string) (shell *page.Shell) {
	current := strings.TrimSuffix(v.path(section), "/")
	if v.database == "" {
		shell = account.Shell(v.Request, current)
	} else {
		shell = v.databaseShell()
		shell.Select(current)
	}
	if last := &shell.Crumbs[len(shell.Crumbs)-1]; last.Label == title {
		last.Path = ""
	} else {
		shell.Crumbs = append(shell.Crumbs, page.Link{Label: title})
	}
	return shell
}

func (v *visit) databaseShell() *page.Shell {
	link := func(label, section, icon string) page.Link {
		return page.Link{Label: label, Path: v.path(section), Icon: icon}
	}
	return &page.Shell{
		Database: v.database,
		Crumbs:   []page.Link{{Label: v.T("Administration"), Path: v.path()}},
		Nav: []page.Group{
			{Links: []page.Link{{Label: v.T("Back to the apps"), Path: page.Path(v.database), Icon: "back"}, {Label: v.T("Overview"), Path: v.path(), Icon: "home"}}},
			{Label: v.T("People"), Links: []page.Link{
				link(v.T("Members"), "members", "user"), link(v.T("Groups"), "groups", "users"),
				link(v.T("Rights"), "grants", "shield"), link(v.T("Access"), "access", "lock"),
			}},
			{Label: v.T("For agents"), Links: []page.Link{link(v.T("Plugins"), "plugins", "plug"), link(v.T("Documentation"), "docs", "book")}},
			{Label: v.T("Activity"), Links: []page.Link{
				link(v.T("Recent changes"), "changes", "history"), link(v.T("Usage"), "usage", "chart"), link(v.T("Audit log"), "audit", "list"),
			}},
		},
	}
}

func (v *visit) record() (*store.Database, error) {
	return store.FindDatabase(v.Context(), v.Catalog.DB, v.database)
}

// editor keeps from an admin why the source cannot be opened, which tells where it lies.
func (v *visit) editor() (*database.Editor, error) {
	editor, err := v.Databases.Editor(v.Context(), v.Identity, v.by, v.database)
	if err != nil && !v.isAdministrator() {
		return nil, page.Refuse(http.StatusServiceUnavailable, v.T("The database does not answer. Administrator can see why."))
	}
	return editor, v.plainly(err)
}

// list reads a field that is typed as a list: parted by commas or line ends.
func (v *visit) list(name string) []string { return plaintext.Split(v.Field(name), ",\n") }

// tick is a checkbox's part of a form.
func tick(on bool) []string {
	if on {
		return []string{"on"}
	}
	return nil
}
