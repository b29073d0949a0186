package admin_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

// sees fails unless a member's agent finds all of wanted, and none of those that start with a minus.
func (o *office) sees(user string, wanted ...string) {
	o.t.Helper()
	found := o.customers(user)
	for _, text := range wanted {
		if text, absent := strings.CutPrefix(text, "-"); strings.Contains(found, text) == absent {
			o.t.Fatalf("%s finds %s, want %q", user, found, wanted)
		}
	}
}

func (o *office) grantPath(search string) string {
	o.t.Helper()
	return o.ada.Get("/shop/admin/grants?q=" + url.QueryEscape(search)).Find(`href="(/shop/admin/grants/\w+)"`)
}

func TestAGrantToAMisspeltGroupIsPointedOut(t *testing.T) {
	o := newOfficeOn(t, storetest.SQLite)
	o.ada.Post("/shop/admin/add-grant", form("type", "customer", "to", "group:salse", "can", "read")).Want(ok, "nobody is in the group salse")
	o.ada.Post("/shop/admin/add-grant", form("type", "customer", "to", "group:sales", "can", "read")).Want(ok, "Saved.").Lacks("nobody is in")
}

func TestAGrantIsGivenChangedAndRevoked(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		o := newOfficeOn(t, engine)
		grant := func(pairs ...string) url.Values {
			return form(append(pairs, "type", "customer", "to", "group:Sales", "where", "owner =\r\n$user.name")...)
		}
		o.ada.Post("/shop/admin/add-grant", grant()).Want(refused, "Tick at least one action")
		o.ada.Post("/shop/admin/add-grant", grant("can", "fly")).Want(refused, "not an action")
		o.sees("jane", "not_found")
		o.ada.Post("/shop/admin/add-grant", grant("can", "read", "can", "update")).Want(ok, "group:sales read update owner = $user.name")
		o.sees("jane", "Alder", "a@example.com", "-Birch")

		first := o.grantPath("owner")
		o.ada.Get(first).Want(ok, "owner = $user.name").Find(`(value="update" checked)`)
		if answer := o.ada.Post(first, grant("can", "read", "where", "ownr = 1")); answer.Status == ok || !strings.Contains(answer.Text(), "ownr = 1") {
			t.Errorf("a wrong rule got %d: %s", answer.Status, answer.Text())
		}
		o.sees("jane", "Alder")
		o.ada.Post(first, grant("can", "read", "hide", "email, ")).Want(ok, "group:sales read owner = $user.name Hidden: email").Lacks("update")
		o.sees("jane", "Alder", "-a@example.com")
		o.ada.Post(first, grant("can", "delete")).Want(http.StatusConflict, "meanwhile")

		o.ada.Post(o.grantPath("owner"), grant("can", "read", "where", "id = 2")).Want(ok, "id = 2").Lacks("owner")
		o.Grant("shop", rights.Grant{Type: "customer", To: "group:sales", Can: rights.Read, Where: "id = 1"})
		o.ada.Get("/shop/admin/members/jane").Want(ok, "id = 1", "id = 2")
		o.ada.Get("/shop/admin/members/bob").Want(ok, "None: they see only")
		o.ada.Post(o.grantPath("id = 2")+"/revoke", nil).Want(ok, "The grant is revoked")
		o.sees("jane", "Alder", "-Birch")
	})
}

func TestARightsGroupIsAssignedAndTakenAway(t *testing.T) {
	o := newOffice(t)
	o.ada.Post("/shop/admin/add-grant", form("type", "*", "to", "rights:readers", "can", "read")).Want(ok, "All types rights:readers")
	o.ada.Post("/shop/admin/rights-groups", form("group", "readers", "who", "rex")).Want(http.StatusNotFound, "not a member").Find(`value="(rex)"`)
	o.ada.Post("/shop/admin/rights-groups", form("group", "readers", "who", "bob")).Want(ok, "readers 1 grant bob")
	o.sees("bob", "Alder")
	o.ada.Post("/shop/admin/rights-groups", form("group", "readers", "who", "bob", "remove", "on")).Want(ok, "Nobody has it yet")
	o.sees("bob", "not_found")
}

func TestSpecialRulesAreSetAndTakenBack(t *testing.T) {
	o := newOffice(t)
	o.sees("ada", "-k1")
	rules := map[string]string{"reveal": "customer.api_key", "inherit": "note.customer", "no_history": "note"}
	subjects := map[string]string{}
	for rule, name := range rules {
		subjects[rule] = o.ada.Get("/shop/admin/rules").Find(`<option value="([^"]+)">` + name + `<`)
		o.ada.Post("/shop/admin/rules", form("rule", rule, "subject", subjects[rule])).Want(ok, "Saved.", name+" Remove")
	}
	o.sees("ada", "k1")
	for rule, name := range rules {
		o.ada.Post("/shop/admin/rules", form("rule", rule, "subject", subjects[rule], "remove", "on")).Want(ok, "Saved.").Lacks(name + " Remove")
	}
	o.sees("ada", "-k1")
	o.ada.Post("/shop/admin/rules", form("rule", "other")).Want(http.StatusNotFound)
}
