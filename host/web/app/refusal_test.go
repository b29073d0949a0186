package app_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

// Each refusal is provoked, so a change of the gate's English cannot leave its translation behind.
func TestCommonRefusalsAreInThePersonsLanguage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := attached(t, engine.New(t, `
			CREATE TABLE maker (id integer PRIMARY KEY, name varchar(5) NOT NULL UNIQUE, staff integer CHECK (staff > 0), city text);
			CREATE TABLE product (id integer PRIMARY KEY, maker_id integer REFERENCES maker (id));
			INSERT INTO maker VALUES (1, 'Oak', 1, 'Brno'), (2, 'Elm', 1, 'Brno'); INSERT INTO product VALUES (1, 1)`), true)
		w.Grant("shop", rights.Grant{Type: "maker", To: "anna", Can: rights.Read | rights.Update | rights.Delete, Where: "staff < 10", ReadOnly: []string{"city"}})
		w.Grant("shop", rights.Grant{Type: "maker", To: "bob", Can: rights.Read})
		explains := func(user, operation, args, want string) {
			t.Helper()
			_, refusal := w.Client("shop", user).Try(operation, args)
			if refusal == nil {
				t.Fatalf("%s is not refused", args)
			}
			if got := inCzech(w, user, refusal); !strings.Contains(got, want) {
				t.Errorf("%v is worded %q, want %q", refusal, got, want)
			}
		}
		for _, c := range []struct{ user, entityType, values, want string }{
			{"ada", "maker", `{"name": null}`, "Pole `name` je povinné"},
			{"ada", "maker", `{"name": "Walnut"}`, "příliš dlouhý: limit je 5"},
			{"ada", "maker", `{"name": "Elm"}`, "už je použita"},
			{"ada", "maker", `{"staff": "many"}`, "tuto hodnotu nepřijímá"},
			{"ada", "maker", `{"staff": 99999999999999999999}`, "s tolika číslicemi"},
			{"ada", "maker", `{"staff": 0}`, "Pravidlo databáze"},
			{"ada", "product", `{"maker_id": 9}`, "zvolený v poli `maker_id`"},
			{"anna", "maker", `{"city": "Tartu"}`, "Pole `city` měnit nesmíte"},
			{"anna", "maker", `{"staff": 10}`, "S těmito hodnotami"},
			{"bob", "maker", `{"staff": 2}`, "nemáte oprávnění"},
		} {
			explains(c.user, "write_entities", `{"changes": [{"op": "update", "type": "`+c.entityType+`", "id": 1, "values": `+c.values+`}]}`, c.want)
		}
		explains("ada", "delete_entities", `{"type": "maker", "ids": [1]}`, "se používá v seznamu Product.")
		explains("anna", "delete_entities", `{"type": "maker", "ids": [1]}`, "dokud se používá.")

		ada := w.visit("ada")
		ada.Post("/_language", url.Values{"language": {"et"}})
		open(t, ada, "/shop/types/maker/1").with("f.name", "Elm").send(http.StatusConflict).blames("name", "See välja Name väärtus on juba kasutusel.")
		ada.Get("/shop/types/maker/9").Want(http.StatusNotFound, "Midagi ei leitud")
	})
}

// inCzech returns what a page would tell a member of a refusal.
func inCzech(w *world, user string, refusal error) (text string) {
	site := page.NewSite(page.Options{Identity: w.Identity, Admission: w.Admission, Audit: w.Audit})
	services := &screen.Services{Gate: w.Gate, Timeout: time.Minute}
	screen.Mount(site, services)
	site.Get("/{database}", services.Handle(func(v *screen.Visit) error {
		text, _ = v.Explain(refusal)
		return nil
	}))
	request := httptest.NewRequestWithContext(w.t.Context(), http.MethodGet, w.URL+"/shop", nil)
	request.Header.Set("Accept-Language", "cs")
	for _, cookie := range w.visit(user).Client.Jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	site.ServeHTTP(httptest.NewRecorder(), request)
	return text
}
