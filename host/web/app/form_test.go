package app_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"cellarer/host/store/storetest"
)

const (
	stool   = "/shop/types/product/1"
	ok      = http.StatusOK
	refused = http.StatusUnprocessableEntity
)

func TestAFormSavesEveryTypeOfProperty(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		f := open(t, w.visit("ada"), "/shop/types/product/new").shows("f.state", "draft", "f.active", "true").with(
			"f.name", "Bench", "f.maker", "2", "f.state", "sold", "f.price", "12,345.60", "f.stock", "3", "f.weight", "1.5e-7",
			"f.launched", "2026-03-01", "f.checked", "2026-03-01T14:30", "f.slogan:en", "Sit", "f.slogan:cs", "Seďte",
			"f.story", `<p onclick="x()">Old <b>oak</b><script>x()</script></p>`, "f.notes", "one\r\ntwo", "f.extra", `{"b": 1, "a": [2]}`)
		f.Del("f.active")
		f.Values["f.rooms"], f.Values["f.tags"], f.Values["f.dealers"] = []string{"kitchen", "garden"}, []string{"long", "", "a,b"}, []string{"2", "1"}
		f.files["f.photo"] = [2]string{"bench.png", string(picture(4, 4))}
		f = f.send(ok, "Saved.", "P-002", "37,036.8", "bench.png")
		w.holds("product", 2, `{"name": "Bench", "maker": 2, "state": "sold", "price": 12345.6, "stock": 3, "weight": 1.5e-7, "launched": "2026-03-01",
			"active": false, "rooms": ["kitchen", "garden"], "tags": ["long", "a,b"], "dealers": [2, 1], "slogan": {"en": "Sit", "cs": "Seďte"},
			"story": "<p>Old <b>oak</b></p>", "notes": "one\ntwo", "extra": {"a": [2], "b": 1}}`)

		f = f.shows("f.checked", "2026-03-01T14:30").send(ok, "Nothing has changed.")

		for name := range f.Values {
			if strings.HasPrefix(name, "f.") && name != "f.name" && name != "f.slogan:en" {
				f.Set(name, "")
			}
		}
		f.with("f.story", "", "f.photo", "remove").send(ok, "Saved.")
		w.holds("product", 2, `{"maker": null, "state": null, "price": null, "launched": null, "checked": null, "rooms": [], "tags": [], "dealers": [],
			"slogan": {"en": "Sit"}, "story": null, "notes": null, "photo": null, "extra": null}`)
	})
}

func TestEachMistakeStandsBesideItsFieldAndNothingTypedIsLost(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	typed := []string{"f.name", "", "f.price", "1.005", "f.stock", "2.5", "f.weight", "heavy", "f.launched", "1/2/26", "f.extra", "{\r\n,}", "f.maker", "2", "f.story", "<p>Kept</p>"}
	f := open(t, w.visit("ada"), "/shop/types/product/new").with(typed...).send(refused, "Nothing was saved").shows(typed...).
		blames("name", "required").blames("price", "2 decimal places").blames("stock", "whole number").blames("weight", "1,234.5").
		blames("launched", "year in full").blames("extra", "line 2")
	if !strings.Contains(f.page.Body, `value="Žďár Joinery"`) {
		t.Error("the picker has lost the name of what was chosen")
	}

	f = f.with("f.name", strings.Repeat("ž", 41), "f.price", "", "f.stock", "", "f.weight", "", "f.launched", "", "f.extra", "").send(refused).blames("name", "40 characters")
	f = f.with("f.name", "Stool").send(http.StatusConflict).blames("name", "taken")
	f = f.with("f.name", "Bench", "f.maker", "99").send(refused).blames("maker", "chosen in Maker does not exist")
	f.with("f.maker", "").send(ok, "Saved.")
	w.holds("product", 2, `{"name": "Bench", "story": "<p>Kept</p>", "active": true}`)
}

func TestNumbersDatesAndLabelsFollowTheLanguage(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	czech := w.visit("ada")
	czech.Header.Set("Accept-Language", "cs")
	f := open(t, czech, stool).shows("f.price", "1\u00a0250,50")
	f.page.Want(ok, "Výrobek", "Název", "Návrh", "Uložit")
	for _, c := range []struct{ typed, stored string }{{"2 000,25", "2000.25"}, {"3.5", "3.5"}, {"1.200,75", "1200.75"}, {"−4", "-4"}} {
		f = f.with("f.price", c.typed).send(ok)
		w.holds("product", 1, `{"price": `+c.stored+`}`)
	}
	f.with("f.price", "1.500").send(refused).blames("price", "1\u00a0234,5").with("f.price", "1", "f.launched", "2. 3. 2026").send(ok, "2. 3. 2026")
	w.holds("product", 1, `{"launched": "2026-03-02"}`)
	f = open(t, czech, stool)
	f.visitor = w.visit("ada")
	f.with("f.weight", "1,500").send(ok)
	w.holds("product", 1, `{"weight": 1.5}`)

	w.agent.Call("write_model", `{"update": [{"kind": "entity_type", "id": "product", "set": {"title": "slogan"}}],
		"create": [{"kind": "property", "set": {"entity_type": "maker", "name": "best", "type": "reference", "references": "product"}}]}`)
	w.update("product", 1, `{"slogan": {"en": "Sit", "cs": "Seďte"}}`)
	w.update("maker", 2, `{"best": 1}`)
	czech.Get(stool).Want(ok, "Seďte Výrobek #1")
	if body := czech.Get("/shop/types/maker/2").Body; !strings.Contains(body, `value="Seďte"`) {
		t.Error("the picker does not name the product in Czech")
	}
	open(t, w.visit("ada"), stool).with("f.price", "1,5").send(refused).blames("price", "1,234.5")
}

func TestTwoPeopleDoNotOverwriteEachOther(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		mine, theirs := open(t, w.visit("ada"), stool), open(t, w.visit("ada"), stool)
		theirs.with("f.stock", "9", "f.price", "7", "f.maker", "2", "f.slogan:cs", "Seďte", "f.weight", "2").send(ok, "Saved.")

		mine = mine.with("f.notes", "Mine", "f.price", "8", "f.maker", "", "f.slogan:en", "Sit", "f.weight", "2").send(refused).
			blames("price", "“7.00”").blames("maker", "“Žďár Joinery”").shows("f.stock", "9", "f.price", "8", "f.notes", "Mine")
		w.holds("product", 1, `{"price": 7, "notes": "Three legs of ash"}`)

		mine.send(ok, "Saved.")
		w.holds("product", 1, `{"stock": 9, "price": 8, "maker": null, "notes": "Mine", "weight": 2, "slogan": {"en": "Sit", "cs": "Seďte"}}`)
	})
}

func TestOfSimultaneousSavesOfOneFieldExactlyOneSucceeds(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		forms, statuses := make([]*form, 6), make([]int, 6)
		for i := range forms {
			forms[i] = open(t, w.visit("ada"), stool).with("f.stock", fmt.Sprint(100+i))
		}
		var saving sync.WaitGroup
		for i, f := range forms {
			saving.Go(func() { statuses[i] = f.visitor.Post(f.action, f.Values).Status })
		}
		saving.Wait()
		saved := 0
		for i, status := range statuses {
			if status != refused {
				saved++
				w.holds("product", 1, fmt.Sprintf(`{"stock": %d}`, 100+i))
			}
		}
		if saved != 1 {
			t.Errorf("the saves ended in %v", statuses)
		}
	})
}

func TestANewEntitysFormThatIsSentTwiceMakesOne(t *testing.T) {
	w := catalog(t, storetest.SQLite)
	f := open(t, w.visit("ada"), "/shop/types/maker/new").with("f.name", "Twice")
	if first, second := f.send(ok).page.Path, f.send(ok).page.Path; first != "/shop/types/maker/3" || second != first {
		t.Errorf("the saves led to %s and %s", first, second)
	}
	f.with("f.name", "Next", "action", "another").send(ok, "Saved.", "New: Maker").shows("f.name", "")
	w.holds("maker", 4, `{"name": "Next"}`)
}

func TestLongTextsAndImagesReachTheFormWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := catalog(t, engine)
		long, image := strings.Repeat("word ", 30_000)+"end", `<img src="data:image/png;base64,`+base64.StdEncoding.EncodeToString(picture(4, 4))+`"/>`
		w.update("product", 1, map[string]any{"notes": long, "story": "<p>Look" + image + image + "</p>", "slogan": map[string]string{"cs": long}})
		f := open(t, w.visit("ada"), stool).shows("f.notes", long, "f.slogan:cs", long)
		if f.page.Lacks("(base64)]]", "cut to fit"); strings.Count(f.page.Body, image) != 2 {
			t.Fatal("the editor lacks the images")
		}
		f = f.with("f.story", "<p>One less"+image+"</p>").send(ok, "Saved.")
		if strings.Count(f.page.Body, image) != 1 {
			t.Error("the image was not removed")
		}
	})
}
