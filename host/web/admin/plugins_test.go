package admin_test

import (
	"net/http"
	"slices"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/registry"
)

const (
	install = "/shop/admin/add-plugin"
	billing = "/shop/admin/plugins/billing"
)

func (o *office) wantTool(name string, offered bool) {
	o.t.Helper()
	if tools := o.Client("shop", "ada").Tools(); slices.Contains(tools, name) != offered {
		o.t.Fatalf("%s should be offered: %t, among %v", name, offered, tools)
	}
}

func (o *office) wantAnswer(want string) {
	o.t.Helper()
	if got := o.Client("shop", "ada").Call("billing_tool", ""); got != want {
		o.t.Fatalf("the tool answers %s, want %s", got, want)
	}
}

func TestAPluginIsApprovedUpgradedRolledBackAndRemoved(t *testing.T) {
	o := newOffice(t)
	o.ada.Post(install, nil).Want(refused, "Choose a .js or .wasm file")
	o.upload(o.ada, install, []byte("not a plugin"), "").Want(refused)

	one, two := plugin("billing", "1.0.0", reads), plugin("billing", "2.0.0", writes)
	approval := o.upload(o.ada, install, one, "").Want(ok, "billing 1.0.0", "Read data, within the caller's rights customer").Find(approvalPattern)
	o.upload(o.ada, install, two, approval).Want(ok, "Approve and install")
	o.wantTool("billing_tool", false)
	o.upload(o.ada, install, one, approval).Want(ok, "billing 1.0.0 is installed.")
	o.ada.Post(billing+"/settings", form("setting.currency", "CZK")).Want(ok, "Saved.", "CZK")
	o.wantAnswer(`{"version":"1.0.0","currency":"CZK"}`)
	o.ada.Get(billing+"?tab=log").Want(ok, "called by ada")
	o.visit("rex").Get("/rival/admin/plugins").Want(ok).Lacks("billing")
	o.visit("rex").Get("/rival/admin/plugins/billing").Want(http.StatusNotFound).Lacks("shop")

	o.upload(o.ada, install, plugin("billing", "1.1.0", reads), "").Want(ok, "billing 1.1.0 is installed.")
	approval = o.upload(o.ada, install, two, "").Want(ok, "delete data, within the caller's rights new note").Find(approvalPattern)
	o.upload(o.ada, install, two, approval).Want(ok, "Earlier versions 1.1.0, 1.0.0")
	o.ada.Post(billing+"/rollback", nil).Want(ok, "back at version 1.1.0")
	o.wantAnswer(`{"version":"1.1.0","currency":"CZK"}`)

	o.ada.Post(billing+"/switch", nil).Want(ok, "billing disabled")
	o.wantTool("billing_tool", false)
	o.ada.Post(billing+"/switch", form("on", "on")).Want(ok, "billing enabled")
	o.ada.Post(billing+"/remove", nil).Want(ok, "billing is removed.")
	o.wantTool("billing_tool", false)
}

func TestAnAdminCannotGetAtWhatIsInstalledForAll(t *testing.T) {
	o := newOffice(t)
	shared := plugin("billing", "1.0.0", requests)
	o.upload(o.ada, install, shared, "").Want(http.StatusForbidden, "only Administrator can install it")
	approval := o.upload(o.root, "/admin/add-plugin", shared, "").Want(ok, "All databases", "billing.example.com").Find(approvalPattern)
	o.upload(o.root, "/admin/add-plugin", shared, approval).Want(ok, "api_key not set")
	o.root.Post("/admin/plugins/billing/settings", form("setting.currency", "doubloons")).Want(ok, "doubloons")
	o.root.Post("/admin/plugins/billing/secret", form("name", "api_key", "value", "hunter2hunter2")).Want(ok, "goes only to billing.example.com", "api_key set").Lacks("hunter2")
	o.Client("rival", "rex").Call("billing_tool", "")

	o.ada.Get(billing).Want(ok, "All databases").Lacks("doubloons", "/secret", "/remove")
	o.ada.Get(billing+"?tab=log").Want(ok, "The log is empty")
	o.root.Get("/admin/plugins/billing?tab=log").Want(ok, "rival", "called by rex")
	for _, action := range []string{"settings", "secret", "rollback", "remove"} {
		o.ada.Post(billing+"/"+action, form("setting.currency", "CZK", "name", "api_key", "value", "x")).Want(http.StatusForbidden)
	}
	o.upload(o.ada, install, plugin("billing", "9.0.0", reads), "").Want(http.StatusForbidden, "another name")
	o.wantAnswer(`{"version":"1.0.0","currency":"doubloons"}`)
	o.root.Post("/admin/plugins/billing/secret", form("name", "api_key", "remove", "on")).Want(ok, "api_key not set")
}

func TestAnAdminsPluginInheritsNoSettingsOfANamesake(t *testing.T) {
	o := newOffice(t)
	file := plugin("billing", "1.0.0", reads)
	o.Install("rival", "billing.js", file)
	o.upload(o.ada, install, file, "").Want(ok, "Approve and install")
	o.Check(o.Registry.Set(t.Context(), identity.Operator, registry.Target{Plugin: "billing"}, map[string]string{"currency": "doubloons"}))
	o.upload(o.ada, install, file, "").Want(http.StatusForbidden, "another name")
}

func TestWhatAdministratorDisabledStaysOff(t *testing.T) {
	o := newOffice(t)
	const path = "/shop/admin/plugins/builtin/switch"
	o.ada.Post(path, form("tool", "undo_change")).Want(ok, "undo_change disabled")
	o.wantTool("undo_change", false)
	o.visit("rex").Get("/rival/admin/plugins/builtin").Want(ok).Lacks("undo_change disabled")
	o.ada.Post(path, form("tool", "undo_change", "on", "on")).Want(ok)
	o.wantTool("undo_change", true)

	o.root.Post("/admin/plugins/builtin/switch", form("tool", "undo_change")).Want(ok)
	o.ada.Post(path, form("tool", "undo_change", "on", "on")).Want(http.StatusForbidden, "disabled this for all")
	o.wantTool("undo_change", false)
	o.root.Post("/admin/plugins/builtin/switch", nil).Want(ok)
	o.ada.Post(path, form("on", "on")).Want(http.StatusForbidden)
}
