package page_test

import (
	"net/http"
	"testing"

	"cellarer/host/audit"
	"cellarer/host/identity"
)

func TestWhoGetsIntoADatabase(t *testing.T) {
	s := newSite(t, "")
	jane := s.visit("jane")
	jane.Get("/_test/as/shop").Want(ok, "[jane] admin=false may read,write.").Lacks("/shop/admin")
	s.visit("ada").Get("/_test/as/shop").Find(`href="(/shop/admin)"`)
	for _, database := range []string{"other", "none"} {
		jane.Get("/_test/as/"+database).Want(http.StatusNotFound, "Nothing here")
		s.visit("").Get("/_test/as/"+database).Want(ok, "sign in for /_test/as/"+database)
	}
	s.Configure("other", "anonymous=true")
	s.visit("").Get("/_test/as/other").Want(ok, "[] admin=false may read.", "Sign in")

	s.Configure("shop", "seats=1")
	jane.Get("/_test/as/shop").Want(ok)
	s.visit("ada").Get("/_test/as/shop").Want(http.StatusForbidden, "seats")
	s.Configure("shop", "allowed_ips=192.0.2.1")
	jane.Get("/_test/as/shop").Want(http.StatusForbidden, "your address")
}

func TestOnlyAnAdminViewsAsAnotherAndOnlyReads(t *testing.T) {
	s := newSite(t, "")
	s.visit("jane").Post("/_test/view/shop/ada", nil).Want(ok, "[jane] admin=false")
	ada := s.visit("ada")
	ada.Post("/_test/view/other/Administrator", nil).Want(ok, "[ada] admin=false")

	ada.Post("/_test/view/shop/jane", nil).Want(ok, "[jane] admin=false may read.", "viewing the apps as jane")
	ada.Get("/_test/as/other").Want(ok, "[ada]").Lacks("viewing")
	events, err := s.Audit.Events(t.Context(), audit.Query{Database: "shop", Kind: audit.KindCall})
	s.Check(err)
	if len(events) != 1 || events[0].User != "ada" || events[0].Action != "view as" || events[0].Detail != "jane" {
		t.Errorf("the audit log has %+v", events)
	}

	s.Check(s.Identity.RemoveMember(t.Context(), identity.Operator, "shop", "jane"))
	ada.Get("/_test/as/shop").Want(http.StatusNotFound, "jane is no longer a member")
	ada.Get("/_test/as/shop").Want(ok, "[ada] admin=true may read,write.")
}
