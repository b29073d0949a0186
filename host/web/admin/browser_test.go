package admin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/web/webtest"
)

// newBusyOffice has something on every page.
func newBusyOffice(t *testing.T) *office {
	o := newOffice(t)
	o.Grant("shop", rights.Grant{Type: "customer", To: "group:sales", Can: rights.AllActions, Where: "owner = $user.name", Mask: []string{"email"}})
	o.Grant("shop", rights.Grant{Type: "note", To: "signed_in", Can: rights.Read | rights.Create})
	o.Grant("shop", rights.Grant{Type: "*", To: "rights:auditors", Can: rights.Read})
	o.ada.Post("/shop/admin/rights-groups", form("group", "auditors", "who", "bob")).Want(ok)
	o.root.Post("/shop/admin/docs", form("name", "handbook", "folder", o.handbook(), "audience", "members")).Want(ok)
	o.Install("shop", "billing.js", plugin("billing", "1.0.0", reads))
	o.Install("shop", "billing.js", plugin("billing", "1.1.0", requests))
	o.ConnectApp("shop", "jane", "Claude", identity.ScopeRead|identity.ScopeWrite)
	jane := o.Client("shop", "jane")
	jane.Call("billing_tool", "")
	jane.Call("write_entities", `{"changes": [{"op": "create", "type": "note", "values": {"customer": 1, "body": "Call back on Monday."}}]}`)
	jane.Call("write_entities", `{"changes": [{"op": "update", "type": "customer", "id": 1, "values": {"name": "Alder & Sons"}},
		{"op": "create", "type": "note", "values": {"customer": 1, "body": "Renamed."}}]}`)
	return o
}

func TestEveryPageInABrowser(t *testing.T) {
	o := newBusyOffice(t)
	b := webtest.Open(t, o.Host)
	b.SignIn("ada")
	look := func(name, path string) {
		t.Helper()
		if status := b.Go(path); status != ok {
			t.Errorf("%s has the status %d", path, status)
		}
		b.Check(name)
	}
	look("admin-overview", "/shop/admin")
	for _, path := range strings.Fields(`members members/jane add-member groups groups/sales grants rights-groups rules access
		plugins plugins/billing plugins/billing?tab=log docs?q=refund changes usage audit`) {
		look("admin-"+strings.NewReplacer("/", "-", "?", "-", "=", "-").Replace(path), "/shop/admin/"+path)
	}
	look("admin-grant", o.grantPath("owner"))
	look("admin-change", o.ada.Get("/shop/admin/changes").Find(changePattern))

	b.SignIn(identity.Administrator)
	look("server-databases", "/admin")
	for _, name := range strings.Fields("add-database tokens docs audit") {
		look("server-"+name, "/admin/"+name)
	}
	b.Click("[data-opens=keep]")
	b.Fill("#days", "30")
	b.Check("server-retention")
	b.Follow("#keep .primary")
	if text := b.Text(".page-head p"); !strings.Contains(text, "30 days") {
		t.Errorf("after the dialog: %s", text)
	}
}

func TestAnAdminsDayInABrowser(t *testing.T) {
	o := newOffice(t)
	b := webtest.Open(t, o.Host)
	b.SignIn("ada")

	b.Look(webtest.Narrow)
	b.Go("/shop/admin")
	b.Click(".sidebar-button")
	b.Screenshot("admin-sidebar-narrow")
	b.Follow(`.sidebar a[href$="/members"]`)
	b.Follow(".page-head .primary")
	b.Fill("#name", "eva")
	b.Load(chromedp.KeyEvent(kb.Enter))
	b.Check("admin-link")

	b.Go("/shop/admin/add-grant?to=eva")
	b.Fill("#type", "customer")
	if text := b.Text("#properties"); !strings.Contains(text, "owner, email") {
		t.Errorf("the properties offered are %q", text)
	}
	b.Fill("#where", "ownr = 'bob'")
	b.Follow("#save")
	b.Check("admin-grant-refused")
	b.Fill("#where", "owner = 'bob'")
	b.Follow("#save")
	o.sees("eva", "Birch", "-Alder")

	b.Go("/shop/admin/members/eva")
	b.Follow("#view-as")
	b.Check("admin-view-as")
	b.Follow(".viewing button")
	b.Click("#remove")
	b.Check("admin-confirm")
	b.Follow("#confirm [value=yes]")
	if text := b.Text(".flash"); text != "eva is no longer a member." {
		t.Errorf("after removing: %s", text)
	}

	choose := func(content []byte) {
		file := filepath.Join(t.TempDir(), "billing.js")
		o.Check(os.WriteFile(file, content, 0o600))
		b.Run(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	}
	b.Go(install)
	choose([]byte("not a plugin"))
	b.Click("#check")
	b.Wait("#review .notice.bad")
	choose(plugin("billing", "1.0.0", writes))
	b.Click("#check")
	b.Wait("[name=approve]")
	b.Check("admin-approve")
	b.Follow("[name=approve]")
	o.wantTool("billing_tool", true)
	b.Go(install)
	choose(plugin("billing", "1.0.1", writes))
	b.Follow("#check")
	if text := b.Text(".flash"); text != "billing 1.0.1 is installed." {
		t.Errorf("after upgrading: %s", text)
	}
}
