package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/identity"
	"cellarer/host/rights"
)

func (o *office) wantMember(user string, admin bool, groups []string, attrs map[string]string) {
	o.t.Helper()
	caller, err := o.Identity.Caller(o.t.Context(), "shop", user)
	o.Check(err)
	if diff := cmp.Diff([]any{admin, groups, attrs}, []any{caller.Admin, caller.Groups, caller.Attrs}); diff != "" {
		o.t.Errorf("%s (-want +got):\n%s", user, diff)
	}
}

func TestANewMemberGetsALink(t *testing.T) {
	o := newOffice(t)
	o.ada.Post("/shop/admin/add-member", form("name", "no spaces", "groups", "typed")).Want(refused, "cannot be a user's name").Find(`value="(typed)"`)
	o.ada.Post("/shop/admin/add-member", form("name", "eva", "attrs", "region")).Want(refused, "has no value")
	o.ada.Post("/shop/admin/add-member", form("name", "Jane")).Want(http.StatusConflict, "already a member")
	o.ada.Post("/shop/admin/add-member", form("name", "administrator", "same", "Administrator")).Want(refused, "built in")

	link := o.ada.Post("/shop/admin/add-member", form("name", "eva@example.com", "groups", "sales, north", "attrs", "Region = north\r\n\r\nlevel=a=b")).
		Want(ok).Find(`id="link">([^<]+)<`)
	o.wantMember("eva@example.com", false, []string{"north", "sales"}, map[string]string{"region": "north", "level": "a=b"})
	o.visit("").Get(strings.TrimPrefix(link, o.URL)).Want(ok).Find(`value="(eva@example.com)"`)
	o.ada.Get("/shop/admin/audit?kind=change&user=ada").Want(ok, "user add eva@example.com", "user link")
}

func TestAnExistingAccountIsVouchedForAndGetsNoLink(t *testing.T) {
	o := newOffice(t)
	o.ada.Post("/shop/admin/add-member", form("name", "REX")).Want(refused, "An account named rex exists").Lacks("rival")
	o.visit("rex").Get("/shop/admin").Want(http.StatusNotFound)
	o.ada.Post("/shop/admin/add-member", form("name", "REX", "same", "rex")).Want(ok, "signs in as before").Lacks(identity.LinkPath)
}

func TestChangingAMember(t *testing.T) {
	o := newOffice(t)
	o.Check(o.Identity.ChangeMember(t.Context(), identity.Operator, "shop", "jane", identity.MemberChange{Attrs: map[string]string{"old": "1", "motto": "a\nlevel=9"}}))
	o.ada.Get("/shop/admin/members/jane").Want(ok, "old=1").Lacks("level=9")
	o.ada.Post("/shop/admin/members/jane", form("admin", "on", "groups", "support", "attrs", "new=2")).Want(ok, "Saved.")
	o.wantMember("jane", true, []string{"support"}, map[string]string{"new": "2", "motto": "a\nlevel=9"})
	o.ada.Post("/shop/admin/members/jane", form("groups", "admins")).Want(refused, "exactly the admins")
	o.ada.Post("/shop/admin/members/ada", nil).Want(refused, "your own rights")
	o.ada.Post("/shop/admin/members/ADA/remove", nil).Want(refused, "your own rights")
	for _, outsider := range []string{"rex", identity.Administrator} {
		for _, action := range []string{"", "/link", "/token", "/view", "/remove"} {
			o.ada.Post("/shop/admin/members/"+outsider+action, form("scope", "read")).Want(http.StatusNotFound)
		}
	}
}

func TestRemovingAMemberEndsAllThatTheyHad(t *testing.T) {
	o := newOffice(t)
	o.Grant("shop", rights.Grant{Type: "customer", To: "jane", Can: rights.Read})
	token, app, jane := o.Token("shop", "jane", identity.ScopeRead), o.ConnectApp("shop", "jane", "Claude", identity.ScopeRead), o.visit("jane")
	o.ada.Post("/shop/admin/members/jane/remove", nil).Want(ok, "jane is no longer a member.")
	if o.Admits("shop", token) || o.Admits("shop", app) || jane.Get("/account").Path == "/account" {
		t.Error("jane still gets in")
	}
	o.ada.Get("/shop/admin/grants").Want(ok, "No grants yet")
	o.ada.Get("/shop/admin/audit?user=ada").Want(ok, "user remove jane", "revoke all from jane")
}

func TestAnAdminManagesOnlyAccountsThatAreWhollyTheirs(t *testing.T) {
	o := newOffice(t)
	issued := o.ada.Post("/shop/admin/members/jane/token", form("scope", "read")).Want(ok).Find(`id="secret">([^<]+)<`)
	app := o.ConnectApp("shop", "jane", "Claude", identity.ScopeRead)
	if !o.Admits("shop", issued) {
		t.Error("the token made for jane does not work")
	}
	id := o.ada.Get("/shop/admin/members/jane").Find(`name="id" value="(\d+)"`)
	o.ada.Post("/shop/admin/members/jane/disconnect", form("id", id)).Want(ok, "disconnected")
	o.ada.Post("/shop/admin/members/jane/token/delete", nil).Want(ok, "deleted")
	o.ada.Post("/shop/admin/members/jane/link", nil).Want(ok, identity.LinkPath)
	if o.Admits("shop", issued) || o.Admits("shop", app) {
		t.Error("jane's token or app still works")
	}

	token, elsewhere := o.Token("shop", "bob", identity.ScopeRead), o.ConnectApp("rival", "bob", "Elsewhere", identity.ScopeRead)
	id = o.root.Get("/rival/admin/members/bob").Find(`name="id" value="(\d+)"`)
	o.ada.Get("/shop/admin/members/bob").Want(ok, "also belongs to another database").Lacks("Elsewhere", "rival", "sign-in link", "Replace the token")
	for _, action := range []string{"link", "token", "disconnect"} {
		o.ada.Post("/shop/admin/members/bob/"+action, form("scope", "read", "id", id)).Want(http.StatusForbidden)
	}
	o.ada.Post("/shop/admin/members/bob/token/delete", nil).Want(ok, "not this one's to change")
	o.ada.Post("/shop/admin/members/jane/disconnect", form("id", id, "user", "bob")).Want(ok, "no connected app")
	if !o.Admits("shop", token) || !o.Admits("rival", elsewhere) {
		t.Error("ada ended bob's token or app")
	}
	o.root.Post("/shop/admin/members/bob/link", nil).Want(ok, identity.LinkPath)
}

func TestMembersAreSearchedAndPaged(t *testing.T) {
	o := newOffice(t)
	for i := range 55 {
		o.AddMember(identity.Member{Database: "shop", Name: fmt.Sprintf("temp%02d", i)})
	}
	o.ada.Get("/shop/admin/members?q=SALES").Want(ok, "jane").Lacks("bob")
	next := o.ada.Get("/shop/admin/members?q=temp").Want(ok, "temp49").Lacks("temp50").Find(`rel="next" href="([^"]+)"`)
	o.ada.Get("/shop/admin/members"+next).Want(ok, "temp50", "temp54", "Previous").Lacks("temp49", `rel="next"`)
	o.ada.Get("/shop/admin/members?page=99999999999&q=temp").Want(ok, "Nothing matches")
}

func TestGroups(t *testing.T) {
	o := newOffice(t)
	o.ada.Post("/shop/admin/add-group", form("name", "Sales", "member", "bob")).Want(refused, "exists already")
	o.ada.Post("/shop/admin/add-group", form("name", "north")).Want(refused, "Tick at least one")
	o.ada.Post("/shop/admin/add-group", form("name", "admins", "member", "bob")).Want(refused, "exactly the admins")
	o.ada.Post("/shop/admin/add-group", form("name", "north", "member", "jane", "member", "bob", "member", "rex")).Want(ok, "north bob, jane Grants")
	o.ada.Get("/shop/admin/groups/sales").Find(`(value="jane" checked)`)
	o.ada.Post("/shop/admin/groups/sales", form("member", "bob")).Want(ok, "sales bob Grants")
	o.wantMember("jane", false, []string{"north"}, map[string]string{})
	o.ada.Get("/shop/admin/groups/none").Want(http.StatusNotFound)
}

func TestViewingAsAMemberShowsTheirDataAndWritesNothing(t *testing.T) {
	o := newOffice(t)
	o.Grant("shop", rights.Grant{Type: "customer", To: "group:sales", Can: rights.AllActions, Where: "owner = $user.name", Hide: []string{"email"}})
	if path := o.ada.Post("/shop/admin/members/jane/view", nil).Want(ok, "viewing the apps as jane").Path; path != "/shop" {
		t.Errorf("viewing starts at %s", path)
	}
	o.ada.Get("/shop/types/customer").Want(ok, "Alder").Lacks("Birch", "a@example.com")
	o.ada.Post("/shop/types/customer/1", form("action", "delete")).Want(http.StatusForbidden)
	o.ada.Get("/shop/admin/audit?kind=call").Want(ok, "ada view as jane", "viewing the apps as jane")
	o.ada.Post("/_view-as/end", nil).Want(ok).Lacks("viewing the apps")
	o.ada.Get("/shop/types/customer").Want(ok, "Alder", "Birch")
}
