package app_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

func TestEveryTypeOfChinookHasAForm(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := attached(t, engine.Chinook(t), true)
		ada := w.visit("ada")
		var listed struct {
			Types []struct{ Name, Label string }
		}
		w.Check(json.Unmarshal([]byte(w.agent.Call("list_entity_types", "")), &listed))
		if len(listed.Types) != 11 {
			t.Fatalf("Chinook has the types %v", listed.Types)
		}
		for _, entityType := range listed.Types {
			ada.Get("/shop").Want(ok, entityType.Label)
			open(t, ada, "/shop/types/"+entityType.Name+"/new")
			path := choices(t, ada.Get("/shop/types/"+entityType.Name+"/choices").Body)[0].URL
			open(t, ada, path).send(ok, "Nothing has changed.")
		}
		ada.Get("/shop/types/customer/5").Want(ok, "František Wichterlová", "Support rep", "Invoice", "16.86")
	})
}

type choice struct{ ID, Label, URL string }

func choices(t *testing.T, body string) []choice {
	t.Helper()
	var answer struct{ Choices []choice }
	if err := json.Unmarshal([]byte(body), &answer); err != nil {
		t.Fatal(err, body)
	}
	return answer.Choices
}

func TestThePickerFindsByWordsAndByID(t *testing.T) {
	ada := attached(t, storetest.SQLite.Chinook(t), false).visit("ada")
	for text, want := range map[string]string{"frant wicht": "5 František Wichterlová", "#7": "7 Astrid Gruber", "mar": "10 Eduardo Martins", "": "1 Luís Gonçalves"} {
		if first := choices(t, ada.Get("/shop/types/Customer/choices?q="+url.QueryEscape(text)).Body)[0]; first.ID+" "+first.Label != want {
			t.Errorf("%q finds %v first, want %s", text, first, want)
		}
	}
	// Customer 1 has the id, and others have an address or a telephone number that begins with it.
	early, all := ada.Get("/shop/types/Customer/choices?q=1").Body, ada.Get("/shop/types/Customer/choices?q=1&words=1").Body
	if len(choices(t, early)) != 1 || !strings.Contains(early, `"early":true`) {
		t.Errorf("an id is first answered with %s", early)
	}
	if found := choices(t, all); len(found) != 20 || found[0].ID != "1" || found[1].ID == "1" || strings.Contains(all, "early") {
		t.Errorf("an id is then answered with %s", all)
	}
	for _, path := range []string{"Customer/choices?q=%25", "PlaylistTrack/choices?q=word"} {
		if all := choices(t, ada.Get("/shop/types/"+path).Want(ok).Body); len(all) > 0 {
			t.Errorf("%s finds %v", path, all)
		}
	}
}

func TestAReadOnlySourceHasFormsToRead(t *testing.T) {
	ada := attached(t, storetest.SQLite.Chinook(t), false).visit("ada")
	ada.Get("/shop/types/Invoice/1").Want(ok, "Read-only", "Leonie Köhler", "1 Jan 2021", "Invoice line").Lacks(`name="f.`, "History", "Delete", "Attach")
	ada.Get("/shop/types/Invoice/new").Want(http.StatusForbidden)
	ada.Post("/shop/types/Invoice/1", url.Values{"f.Total": {"0"}}).Want(ok, "Nothing has changed.", "1.98")
}

const oddSchema = `
	CREATE TABLE "a/b ~c" ("the ""key""" TEXT PRIMARY KEY, "f.x:y" TEXT, "<i>" BOOLEAN NOT NULL DEFAULT true, kind TEXT DEFAULT 'it''s');
	CREATE TABLE pair (code TEXT REFERENCES "a/b ~c", day DATE, note TEXT, PRIMARY KEY (code, day));
	CREATE TABLE below (id INTEGER PRIMARY KEY, code TEXT, day DATE, name TEXT, FOREIGN KEY (code, day) REFERENCES pair (code, day));
	CREATE VIEW notes AS SELECT note FROM pair;`

func TestOddNamesKeysAndViews(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := attached(t, engine.New(t, oddSchema), true)
		ada := w.visit("ada")
		table := found(t, ada.Get("/shop"), `href="(/shop/types/a[^"]+)"`)
		for _, key := range []string{"new", "..", "a/b", "100%2C,", "export", "$x ž?#", "~2F", "history"} {
			f := open(t, ada, table+"/new").shows("f.kind", "it's", "f.%3Ci%3E", "true").with("f.the+%22key%22", key, "f.f.x%3Ay", "<b>").send(ok, "Saved.")
			if body := f.with("f.kind", "other").send(ok, "Saved.").page.Body; strings.Contains(body, "<b>") || strings.Contains(body, "<i>") {
				t.Error("a name or a value has become markup")
			}
			w.holds("a/b ~c", key, `{"f.x:y": "<b>", "<i>": true, "kind": "other"}`)

			pair := open(t, ada, "/shop/types/pair/new?set.code="+url.QueryEscape(key)).with("f.day", "2026-03-01", "f.note", "Of "+key).send(ok, "Saved.")
			add := strings.ReplaceAll(found(t, pair.page, `href="(/shop/types/below/new[^"]+)"`), "&amp;", "&")
			if back := open(t, ada, strings.ReplaceAll(add, "&#43;", "+")).with("f.name", "Child").send(ok, "Saved.", "Child").page; back.Path != pair.page.Path {
				t.Errorf("a new child led to %s, want %s", back.Path, pair.page.Path)
			}
		}
		ada.Get(choices(t, ada.Get("/shop/types/notes/choices?q=export").Body)[0].URL).Want(ok, "Of export", "Read-only")
	})
}

func TestBinaryValuesCanBeDownloadedAndReplaced(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		blob := map[store.Dialect]string{store.SQLite: "BLOB", store.Postgres: "bytea"}[engine.Dialect]
		ada := attached(t, engine.New(t, `CREATE TABLE scan (id INTEGER PRIMARY KEY, content `+blob+`, password TEXT); INSERT INTO scan VALUES (1, NULL, 'hunter2')`), true).visit("ada")
		f := open(t, ada, "/shop/types/scan/1")
		f.files["f.content"] = [2]string{"any", "\x00\xff\x01"}
		page := f.send(ok, "Saved.", "3 B").page.Lacks("hunter2")
		if got := ada.Get(found(t, page, `href="([^"]+/values/content)"`)).Body; got != "\x00\xff\x01" {
			t.Errorf("the download is %q", got)
		}
		ada.Get("/shop/types/scan/1/values/password").Want(http.StatusNotFound)
	})
}

// loose has what SQLite lets other programs store, whatever a column's type.
func loose(t *testing.T, rows int) *world {
	t.Helper()
	cells := []string{"NULL", "''", "' '", "0", "1", "-0.1", "1e300", "9007199254740993", "'12'", "'yes'", "'soon'", "x'00ff'", "'a' || char(13, 10) || 'b'", "char(10) || 'x'", "'a' || char(13)",
		"'</textarea>&amp;'", "'2026-03-01'", "'2026-03-01 10:00:00.123456'", "'2026-03-01T10:00:00+02:00'", "'0001-01-01'", `'{"b":1,"a":null}'`, "'***'", "'a' || char(0) || 'b'"}
	script, random := `CREATE TABLE loose (id INTEGER PRIMARY KEY, t TEXT, i INTEGER, d DECIMAL(10,2), r REAL, b BOOLEAN, day DATE, at DATETIME, j JSON, x BLOB, a, up INTEGER REFERENCES loose);`, rand.New(rand.NewPCG(1, 2))
	orders := make([][]int, 11)
	for i := range orders {
		orders[i] = random.Perm(len(cells))
	}
	for row := range rows {
		values := fmt.Sprint(row + 1)
		for _, order := range orders {
			values += ", " + cells[order[row%len(cells)]]
		}
		script += "INSERT INTO loose VALUES (" + values + ");"
	}
	return attached(t, storetest.SQLite.New(t, "PRAGMA foreign_keys = off;"+script), true)
}

// looseRows puts every cell into every column.
const looseRows = 23

func TestAnUntouchedFormChangesNothingWhateverIsStored(t *testing.T) {
	ada := loose(t, looseRows).visit("ada")
	for id := 1; id <= looseRows; id++ {
		open(t, ada, fmt.Sprint("/shop/types/loose/", id)).send(ok, "Nothing has changed.")
	}
}
