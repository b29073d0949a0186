package backup_test

import (
	"encoding/json"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/backup"
	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

func TestACatalogMovesToPostgres(t *testing.T) {
	h := start(t, host.Options{})
	h.Create("works")
	token := furnish(t, h)
	app := h.ConnectApp("works", "Jane", "app", identity.ScopeRead)
	catalog := storetest.Postgres.New(t)
	_, err := backup.MoveCatalog(t.Context(), h.Host, catalog)
	h.Check(err)
	moved := start(t, host.Options{Home: h.Home, CatalogURL: catalog})
	checkSample(t, moved, "works", token)
	if !moved.Admits("works", app) || !signsIn(t, moved) || !h.Admits("works", token) {
		t.Error("a credential is lost")
	}
	moved.ConnectApp("works", "Jane", "another", identity.ScopeRead)
	_, err = backup.MoveCatalog(t.Context(), h.Host, catalog)
	wantError(t, err, "holds data")
}

func TestADatabaseMovesToPostgres(t *testing.T) {
	h := start(t, host.Options{})
	h.Create("works")
	token, original := furnish(t, h), record(t, h, "works").Location
	admin := h.Client("works", identity.Administrator)
	admin.Call("write_model", `{"create": [{"kind": "property", "set": {"entity_type": "tag", "name": "best", "type": "reference", "references": "job"}},
		{"kind": "property", "set": {"entity_type": "job", "name": "words", "type": "text", "list": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "prices", "type": "decimal", "scale": 2, "list": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "flags", "type": "boolean", "list": true}},
		{"kind": "property", "set": {"entity_type": "job", "name": "times", "type": "datetime", "list": true}}]}`)
	admin.Call("write_entities", `{"changes": [{"op": "create", "type": "tag", "values": {"name": "gone"}}, {"op": "update", "type": "tag", "id": 1, "values": {"best": 1}}]}`)
	admin.Call("delete_entities", `{"type": "tag", "ids": [3]}`)
	var change struct {
		ID string `json:"change_id"`
	}
	must(t, json.Unmarshal([]byte(admin.Call("write_entities", `{"changes": [{"op": "update", "type": "job", "id": 1, "values": {"name": {"cs": "Křeslo"}, "rate": 3,
		"weight": 1e-7, "urgent": false, "days": ["2026-04-01", "2026-01-01"], "begun": "2026-05-05T01:02:03.5", "tags": [2, 1], "extra": {"bb": 1, "a": [2]},
		"words": ["a, \"b\"", "NULL", ""], "prices": [1.5, 2], "flags": [true, false], "times": ["2026-05-05T01:02:03"]}}]}`)), &change))
	const values = `{"type": "job", "props": ["rate", "weight", "urgent", "days", "begun", "tags", "words", "prices", "flags", "times", "price"]}`
	before, design := admin.Call("search_entities", values), admin.Call("get_model", `{"app": "works"}`)

	place := storetest.Postgres.New(t)
	_, err := backup.MoveDatabase(t.Context(), h.Host, "works", place)
	wantError(t, err, "read_only=true")
	h.Configure("works", "read_only=true")
	moved, err := backup.MoveDatabase(t.Context(), start(t, host.Options{Home: h.Home}).Host, "works", place)
	if h.Check(err); moved.Entities != 4 {
		t.Errorf("moved %d entities", moved.Entities)
	}
	h.Configure("works", "read_only=false")
	if after := admin.Call("search_entities", values); after != before {
		t.Errorf("the values were\n%s\nand are\n%s", before, after)
	}
	if after := admin.Call("get_model", `{"app": "works"}`); after != design {
		t.Errorf("the model was\n%s\nand is\n%s", design, after)
	}
	admin.Call("undo_change", `{"change_id": "`+change.ID+`"}`)
	checkSample(t, h, "works", token)
	admin = h.Client("works", identity.Administrator)
	wantIn(t, admin.Call("write_entities", `{"changes": [{"op": "create", "type": "tag", "id": "$new", "values": {"name": "elm"}}]}`), `"$new":4`)
	wantIn(t, admin.Call("get_history", `{"limit": 100}`), `"gone"`, `"elm"`)
	const kept = "SELECT concat((SELECT count(*) FROM job), ' ', (SELECT count(*) FROM pg_constraint WHERE contype = 'f'), ' ', (SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%USING gin%'))"
	if got, left := ask(t, place, kept), ask(t, original, "SELECT count(*) FROM job"); got != "3 3 1" || left != "2" {
		t.Errorf("jobs, foreign keys and text indexes: %s; jobs in the original: %s", got, left)
	}
}

func TestAMoveThatWouldLoseSomethingIsRefused(t *testing.T) {
	h := start(t, host.Options{})
	place := storetest.Postgres.New(t)
	for i, c := range []struct{ script, want string }{
		{"CREATE VIEW v AS SELECT * FROM t", "`v` cannot be moved"},
		{"CREATE TRIGGER r AFTER INSERT ON t BEGIN SELECT 1; END", "`r` cannot be moved"},
		{"CREATE UNIQUE INDEX i ON t (lower(word))", "`i` cannot be moved"},
		{"CREATE TABLE u (id INTEGER PRIMARY KEY, n INTEGER CHECK (n > 0))", "`u` cannot be moved"},
		{"CREATE TABLE u (n INTEGER)", "no key"},
		{"INSERT INTO t (at) VALUES ('2026-01-01 10:00:00+02:00')", "PostgreSQL would hold `at`"},
	} {
		name, source := strings.Repeat("d", i+1), storetest.SQLite.New(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, word TEXT, at DATETIME)", c.script)
		h.Attach(name, source, true)
		h.Configure(name, "read_only=true")
		_, err := backup.MoveDatabase(t.Context(), h.Host, name, place)
		if wantError(t, err, c.want); record(t, h, name).Location != source {
			t.Errorf("%s has moved", c.script)
		}
	}
}
