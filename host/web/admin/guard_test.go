package admin_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/web/webtest"
)

var (
	sharedRoutes = `GET /plugins, GET /add-plugin, POST /add-plugin, GET /plugins/builtin, POST /plugins/builtin/switch, POST /plugins/builtin/settings,
		POST /plugins/builtin/secret, POST /plugins/builtin/rollback, POST /plugins/builtin/remove, GET /docs, POST /docs, POST /docs/x/audience,
		POST /docs/x/remove, GET /audit, GET `
	serverRoutes = `GET /add-database, POST /add-database, POST /detach, GET /tokens, POST /tokens/delete, POST /tokens/disconnect, POST /audit/keep, ` + sharedRoutes
	ownRoutes    = `GET /members, GET /add-member, POST /add-member, GET /members/jane, POST /members/jane, POST /members/jane/remove,
		POST /members/jane/view, POST /members/jane/link, POST /members/jane/token, POST /members/jane/token/delete, POST /members/jane/disconnect,
		GET /groups, GET /add-group, POST /add-group, GET /groups/sales, POST /groups/sales, GET /grants, GET /add-grant, POST /add-grant,
		GET /grants/x, POST /grants/x, POST /grants/x/revoke, GET /rights-groups, POST /rights-groups, GET /rules, POST /rules, GET /access, POST /access,
		GET /usage, GET /changes, GET /changes/x, POST /changes/x/undo, ` + sharedRoutes
)

func eachRoute(v *webtest.Visitor, base, routes string, check func(*webtest.Answer)) {
	for route := range strings.SplitSeq(routes, ",") {
		method, path, _ := strings.Cut(strings.TrimSpace(route), " ")
		check(v.Send(method, base+path, "", nil))
	}
}

func TestEveryPageRefusesThoseWhoAreNotItsAdmins(t *testing.T) {
	o := newOffice(t)
	has := func(status int, texts ...string) func(*webtest.Answer) {
		return func(a *webtest.Answer) { a.Want(status, texts...) }
	}
	signIn := func(a *webtest.Answer) {
		if !strings.HasPrefix(a.Path, "/signin") {
			t.Errorf("a stranger got to %s", a.Path)
		}
	}
	eachRoute(o.visit("jane"), "/shop/admin", ownRoutes, has(http.StatusForbidden, "for the admins"))
	eachRoute(o.visit("rex"), "/shop/admin", ownRoutes, has(http.StatusNotFound))
	eachRoute(o.ada, "/admin", serverRoutes, has(http.StatusForbidden, "Only Administrator"))
	eachRoute(o.visit(""), "/admin", serverRoutes, signIn)
	o.Configure("shop", "anonymous=true")
	eachRoute(o.visit(""), "/shop/admin", ownRoutes, signIn)
	eachRoute(o.visit("rex"), "/shop/admin", ownRoutes, has(http.StatusForbidden))

	o.ada.Get("/shop/admin/audit?kind=refusal&user=jane").Want(ok, "jane administration")
	if hidden, missing := o.ada.Get("/rival/admin"), o.ada.Get("/rivel/admin"); hidden.Status != missing.Status || hidden.Text() != missing.Text() {
		t.Errorf("%s\ndiffers from\n%s", hidden.Text(), missing.Text())
	}
}

func TestADemotedAdminIsOutAtOnce(t *testing.T) {
	o := newOffice(t)
	o.ada.Get("/shop/admin").Want(ok)
	o.root.Post("/shop/admin/members/ada", nil).Want(ok, "Saved.")
	o.ada.Get("/shop/admin").Want(http.StatusForbidden)
}

func TestACrossSitePostChangesNothing(t *testing.T) {
	o := newOffice(t)
	o.ada.Header.Set("Sec-Fetch-Site", "cross-site")
	eachRoute(o.ada, "/shop/admin", "POST /members/jane/remove, POST /access", func(a *webtest.Answer) { a.Want(http.StatusForbidden, "another site") })
	o.ada.Get("/shop/admin/members/jane").Want(ok)
}

func TestAnAdminIsNeverToldWhereThingsLie(t *testing.T) {
	o := newOffice(t)
	folder := o.handbook()
	o.root.Post("/shop/admin/docs", form("name", "handbook", "folder", folder, "audience", "admins")).Want(ok, folder)
	o.root.Get("/shop/admin/audit").Want(ok, o.source, folder)
	o.Check(os.RemoveAll(folder))
	look := func(v *webtest.Visitor) {
		eachRoute(v, "/shop/admin", "GET , GET /audit, GET /docs, GET /docs?q=refund, POST /docs/handbook/audience?audience=members, GET /members/jane, GET /grants, GET /changes, POST /changes/x/undo",
			func(a *webtest.Answer) { a.Lacks(filepath.Dir(o.source), folder, o.Home, "rival") })
	}
	look(o.ada)

	// Another node has yet to open the source, and finds it gone.
	o.Check(os.Rename(o.source, o.source+".moved"))
	other := hosttest.Start(t, host.Options{Home: o.Home}, server.HTTPOptions{})
	ada := webtest.Visit(t, other, "ada")
	look(ada)
	ada.Get("/shop/admin/grants").Want(http.StatusServiceUnavailable, "does not answer")
	ada.Post("/shop/admin/members/jane/remove", nil).Want(ok, "jane is removed, but").Lacks(o.source)
	if text := webtest.Visit(t, other, identity.Administrator).Get("/shop/admin/grants").Text(); !strings.Contains(text, "does not exist") {
		t.Errorf("Administrator is not told why: %s", text)
	}
}
