package admin_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

func TestAdministratorManagesDatabases(t *testing.T) {
	o := newOffice(t)
	const path = "/admin/add-database"
	source := storetest.SQLite.New(t, schema)
	o.root.Post(path, form("name", "gone", "source", source+".none")).Want(http.StatusServiceUnavailable, "does not exist").Find(`value="[^"]+(\.none)"`)
	o.root.Post(path, form("name", "old")).Want(refused, "Give the path")
	o.root.Post(path, form("way", "create", "name", "admin")).Want(refused, "cannot name a database")
	o.root.Post(path, form("way", "create", "name", "shop")).Want(http.StatusConflict)
	o.root.Post(path, form("way", "create", "name", "crm")).Want(ok, "The database crm is ready.")
	o.root.Post(path, form("name", "old", "source", source)).Want(ok, source+" read-only")
	o.root.Get("/old/admin/changes").Want(ok, "attached read-only")
	o.root.Post(path, form("name", "old", "source", source, "writable", "on")).Want(ok, source+" writable")

	o.root.Post("/admin/detach", form("name", "old")).Want(ok, "old is detached").Lacks(source)
	o.root.Get("/old/admin").Want(http.StatusNotFound)
	_, err := os.Stat(source)
	o.Check(err)
}

func TestAdministratorEndsAnyonesTokenAndApp(t *testing.T) {
	o := newOffice(t)
	shop, rival, app := o.Token("shop", "bob", identity.ScopeRead), o.Token("rival", "bob", identity.ScopeRead), o.ConnectApp("rival", "rex", "Claude", identity.ScopeRead)
	id := o.root.Get("/admin/tokens").Want(ok, "bob rival", "bob shop", "Claude app.example.com rex").Lacks(shop).Find(`name="id" value="(\d+)"`)
	o.root.Get("/admin/tokens?q=SHOP").Want(ok, "bob shop").Lacks("rival")
	o.root.Post("/admin/tokens/delete", form("database", "shop", "user", "bob")).Want(ok, "deleted")
	o.root.Post("/admin/tokens/disconnect", form("user", "rex", "id", id)).Want(ok, "disconnected")
	if o.Admits("shop", shop) || o.Admits("rival", app) || !o.Admits("rival", rival) {
		t.Error("the wrong ones were ended")
	}
}

func TestOnlyAdministratorAddsDocumentation(t *testing.T) {
	o := newOffice(t)
	add := func(name, folder string) []string {
		return []string{"name", name, "folder", folder, "audience", "admins"}
	}
	o.ada.Post("/shop/admin/docs", form(add("stolen", o.handbook())...)).Want(http.StatusForbidden)
	o.root.Post("/admin/docs", form(add("gone", filepath.Join(t.TempDir(), "none"))...)).Want(http.StatusNotFound, "Cannot read the folder")
	o.root.Post("/admin/docs", form(add("common", o.handbook())...)).Want(ok, "The collection is added.")
	o.root.Post("/shop/admin/docs", form(add("handbook", o.handbook())...)).Want(ok)
	o.root.Post("/rival/admin/docs", form(add("theirs", o.handbook())...)).Want(ok)

	o.ada.Get("/shop/admin/docs?q=zeppelin").Want(ok, "common · refunds.md", "handbook · refunds.md").Lacks("theirs", "stolen", "Folder on the server")
	for _, name := range []string{"common", "theirs", "cellarer"} {
		o.ada.Post("/shop/admin/docs/"+name+"/audience", form("audience", "public")).Want(http.StatusNotFound)
		o.ada.Post("/shop/admin/docs/"+name+"/remove", nil).Want(http.StatusNotFound)
	}
	o.ada.Post("/shop/admin/docs/handbook/audience", form("audience", "members")).Want(ok, "Saved.")
	if found := o.Client("shop", "jane").Call("search_docs", `{"query": "zeppelin"}`); !strings.Contains(found, "handbook") || strings.Contains(found, "common") {
		t.Errorf("a member finds %s", found)
	}
	o.ada.Post("/shop/admin/docs/handbook/remove", nil).Want(ok, "The collection is removed").Lacks("handbook")
	o.root.Post("/admin/docs/common/remove", nil).Want(ok, "theirs").Lacks("common")
}
