package entities_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const oneNote = "CREATE TABLE note (id integer PRIMARY KEY, body text); INSERT INTO note VALUES (1, 'first')"

func TestSchemaChangesArePickedUp(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.New(t, oneNote))
		r.answers("get_entity", `{"type":"note","id":1}`, `"body":"first"`)

		storetest.Exec(t, r.location, "ALTER TABLE note ADD COLUMN stars integer DEFAULT 3; CREATE TABLE tag (id integer PRIMARY KEY)")
		r.answers("search_entities", `{"type":"note","filter":"stars = 3"}`, `"count":1`)
		r.answers("search_entities", `{"type":"tag"}`, `"count":0`)

		storetest.Exec(t, r.location, "ALTER TABLE note RENAME COLUMN body TO content")
		r.answers("get_entity", `{"type":"note","id":1}`, `"content":"first","stars":3`)

		storetest.Exec(t, r.location, "DROP TABLE tag")
		r.refuses("search_entities", `{"type":"tag"}`, "not_found")
		r.answers("list_entity_types", `{}`, `"count":1`)
	})
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestReplacedFileIsPickedUp(t *testing.T) {
	r := newReader(t, storetest.SQLite.New(t, oneNote))
	r.answers("get_entity", `{"type":"note","id":1}`, `"body":"first"`)

	// Each file has had as many changes as the last, so their headers agree.
	r.host.Check(os.Rename(storetest.SQLite.New(t, strings.ReplaceAll(oneNote, "body", "moved")), r.location))
	r.answers("get_entity", `{"type":"note","id":1}`, `"moved":"first"`)

	r.host.Check(os.WriteFile(r.location, readFile(t, storetest.SQLite.New(t, strings.ReplaceAll(oneNote, "body", "copied"))), 0o600))
	r.host.Check(os.Chtimes(r.location, time.Time{}, time.Now().Add(time.Minute)))
	r.answers("get_entity", `{"type":"note","id":1}`, `"copied":"first"`)

	r.host.Check(os.Remove(r.location))
	r.refuses("get_entity", `{"type":"note","id":1}`, "unavailable", "does not exist")
}

func TestReadOnlySourceIsNeverWritten(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		location := engine.New(t, oneNote)
		state := func() []byte {
			if engine == storetest.SQLite {
				beside, _ := filepath.Glob(location + "*")
				return append(readFile(t, location), strings.Join(beside, ",")...)
			}
			db := storetest.Connect(t, location)
			defer db.Close()
			var tables []byte
			if err := db.QueryRow("SELECT string_agg(concat(relname, xmin), ',' ORDER BY oid) || (SELECT string_agg(concat(xmin, xmax), ',') FROM note) FROM pg_class WHERE oid > 16383").Scan(&tables); err != nil {
				t.Fatal(err)
			}
			return tables
		}
		before := state()

		r := newReader(t, location)
		r.host.AddMember(identity.Member{Database: "db", Name: "jane"})
		r.host.Grant("db", rights.Grant{Type: "note", To: "jane", Can: rights.AllActions})
		r.Client = r.host.Client("db", "jane")
		r.answers("get_entity", `{"type":"note","id":1}`, `"first"`)
		r.answers("get_history", `{}`, `"changes":[]`)
		if tools := strings.Join(r.Tools(), " "); strings.Contains(tools, "write") || strings.Contains(tools, "delete") {
			t.Errorf("the tools are %s", tools)
		}
		if !bytes.Equal(state(), before) {
			t.Error("the source has changed")
		}
	})
}

func TestRunawayQueryEndsWhileOthersGoOn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		h := hosttest.Start(t, host.Options{CallTimeout: 3 * time.Second}, server.HTTPOptions{})
		h.Check(h.Warm(t.Context())) // compiling may take longer than a call has
		h.Attach("db", engine.New(t, oneNote, "CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n"), false)
		client := h.Client("db", identity.Administrator)
		client.Call("get_entity", `{"type":"note","id":1}`)

		ended := make(chan *abi.Error)
		go func() {
			_, err := client.Try("aggregate_entities", `{"type":"endless"}`)
			ended <- err
		}()
		for served := 0; ; served++ {
			select {
			case err := <-ended:
				if err == nil || err.Code != abi.CodeTimeout || served < 2 {
					t.Errorf("it ended with %v, and %d calls were served meanwhile", err, served)
				}
				client.Call("get_entity", `{"type":"note","id":1}`)
				return
			default:
				client.Call("get_entity", `{"type":"note","id":1}`)
			}
		}
	})
}

func TestChangedColumnTypeTakesItsNewValues(t *testing.T) {
	r := newWritingReader(t, storetest.Postgres.New(t, "CREATE TABLE m (id integer PRIMARY KEY, x real)"))
	const write = `{"changes":[{"op":"create","type":"m","values":{"x":1234567.25}}]}`
	r.Call("write_entities", strings.Replace(write, "1234567.25", "1", 1))
	storetest.Exec(t, r.location, "ALTER TABLE m ALTER x TYPE numeric")
	r.Call("list_entity_types", `{}`)
	r.Call("write_entities", write)
	r.answers("get_entity", `{"type":"m","id":2}`, `"x":1234567.25`)
}
