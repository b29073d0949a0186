package app_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

func TestWhatIsHiddenLeavesNoTraceOnAnyPage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		w.Grant("shop", rights.Grant{Type: "product", To: "anna", Can: rights.Read | rights.Update, Where: "stock > 0", Hide: []string{"price"}, Mask: []string{"notes"}, ReadOnly: []string{"stock"}})
		w.agent.Call("write_entities", `{"changes": [{"op": "create", "type": "product", "values": {"name": "Stool in the making", "stock": 0}}]}`)
		anna := w.visit("anna")
		for _, path := range []string{"/shop", stool, stool + "/history", "/shop/search?q=stool", "/shop/search?q=oak", "/shop/search?q=legs", "/shop/types/product/choices?q=2"} {
			anna.Get(path).Want(ok).Lacks("Price", "f.price", "250", "5,002", "Without tax", "Oak &", "types/maker", "Partners", "ash<", "of ash", "in the making")
		}
		for hidden, missing := range map[string]string{"types/maker/1": "types/nonce/1", "forms/maker": "forms/nonce", "types/product/2": "types/product/7", "types/product/2/history": "types/product/7/history"} {
			alike := strings.NewReplacer("maker", "nonce", "2", "7")
			if got, want := anna.Get("/shop/"+hidden).Want(http.StatusNotFound).Text(), anna.Get("/shop/"+missing).Text(); alike.Replace(got) != want {
				t.Errorf("%s says %q, but %s %q", hidden, got, missing, want)
			}
		}

		f := open(t, anna, stool)
		f.page.Lacks("Delete", "Sharing")
		f.with("f.name", "Seat", "f.stock", "99", "f.price", "1", "f.notes", "mine").send(ok, "Saved.")
		w.holds("product", 1, `{"name": "Seat", "stock": 4, "price": 1250.5, "notes": "Three legs of ash"}`)
		anna.Get("/shop/types/product/new").Want(http.StatusForbidden)
		anna.Post(stool, url.Values{"action": {"delete"}}).Want(http.StatusForbidden)
	})
}

func TestAFormIsEditableOnlyOnEntitiesThatMayBeUpdated(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	w.grant("maker", "anna", rights.Read)
	w.Grant("shop", rights.Grant{Type: "maker", To: "anna", Can: rights.Update, Where: "id = 2"})
	w.visit("anna").Get("/shop/types/maker/1").Want(ok, "Read-only", "Oak & Sons").Lacks(`name="f.name"`)
	open(t, w.visit("anna"), "/shop/types/maker/2").with("f.name", "Mine").send(ok, "Saved.")
}

func TestOneWhoMayOnlyAddIsLedBackToTheForm(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	w.grant("maker", "anna", rights.Create)
	open(t, w.visit("anna"), "/shop/types/maker/new").with("f.name", "Dropped off").send(ok, "Saved.", "New: Maker")
	w.holds("maker", 3, `{"name": "Dropped off"}`)
}

func TestAnonymousVisitorsSeeWhatIsPublic(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	stranger := w.visit("")
	if path := stranger.Get(stool).Path; !strings.HasPrefix(path, "/signin") {
		t.Fatalf("a closed database led to %s", path)
	}
	w.Configure("shop", "anonymous=true")
	stranger.Get("/shop").Want(ok, "Nothing is public")

	w.visit("ada").Post("/shop/types/maker/2/shares", url.Values{"sharing": {"public"}}).Want(ok, "The sharing has been changed.")
	stranger.Get("/shop").Want(ok, "Trade", "Catalog", "Partners", "Maker").Lacks("Product")
	stranger.Get("/shop/search?q=zdar").Want(ok, "Žďár Joinery")
	stranger.Get("/shop/types/maker/2").Want(ok, "Read-only").Lacks("History", "Product")
	stranger.Get("/shop/types/maker/1").Want(http.StatusNotFound)
	if path := stranger.Post("/shop/types/maker/2", url.Values{"f.name": {"Defaced"}}).Path; !strings.HasPrefix(path, "/signin") {
		t.Errorf("a save led to %s", path)
	}
	w.holds("maker", 2, `{"name": "Žďár Joinery"}`)

	w.Create("other")
	w.AddMember(identity.Member{Database: "other", Name: "outsider"})
	w.visit("outsider").Get("/shop/types/maker/new").Want(http.StatusForbidden, "Ask an admin")
}

func TestTheSearchShowsEachTypeWithWhereTheWordsAre(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	w.agent.Call("write_entities", `{"changes": [`+strings.Repeat(`{"op": "create", "type": "maker", "values": {"name": "Ashford"}},`, 6)+`{"op": "create", "type": "maker", "values": {"name": "Ashby"}}]}`)
	ada := w.visit("ada")
	ada.Get("/shop/search?q=ASH").Want(ok, "Maker 7 Show all", "Product 1 Stool #1 Notes: Three legs of ash")
	ada.Get("/shop/search?q=%3Cb%3Enothing").Want(ok, "“<b>nothing”", "Nothing was found")
	ada.Get("/shop/search?q=!!").Want(ok, "Type a few words")
	w.visit("bob").Get("/shop").Want(ok, "Ask an admin")
}
