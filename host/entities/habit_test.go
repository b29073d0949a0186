package entities_test

import (
	"regexp"
	"slices"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

// These tests are about the habits of the programs that made a database, and of the models that use it.

func newWritingReader(t *testing.T, location string) reader {
	t.Helper()
	h := hosttest.New(t)
	h.Attach("db", location, true)
	return reader{h.Client("db", identity.Administrator), t, h, location}
}

func TestReferencesAreInferredFromNames(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newWritingReader(t, engine.New(t, `
			CREATE TABLE companies (id integer PRIMARY KEY, name text); CREATE TABLE items (id integer PRIMARY KEY); CREATE TABLE pas (id integer PRIMARY KEY);
			CREATE TABLE codes (id text PRIMARY KEY);
			CREATE TABLE orders (id integer PRIMARY KEY, company_id integer, item_id integer, item_type text, paid integer, code_id integer);
			INSERT INTO companies VALUES (1, 'Acme'), (2, 'Idle'); INSERT INTO orders (id, company_id) VALUES (1, 1)`))
		r.answers("list_entity_types", `{"query":"orders"}`, "company_id → companies, item_id integer, item_type text, paid integer, code_id integer")
		r.answers("get_entity_type", `{"name":"orders"}`, `"references":"companies","inferred":true`)
		r.answers("search_entities", `{"type":"orders","props":["company_id.name as company"]}`, `"company":"Acme"`)
		r.answers("search_entities", `{"type":"companies","filter":"not exists(orders)"}`, `"name":"Idle"}],"count":1`)

		r.answers("write_entities", `{"changes":[{"op":"create","type":"companies","id":"$c","values":{"name":"New"}},
			{"op":"create","type":"orders","values":{"company_id":"$c"}},{"op":"create","type":"orders","values":{"company_id":99}}]}`, `"created":3`)
		r.answers("get_entity", `{"type":"orders","id":2}`, `"labels":{"company_id":"New"}`)
		r.answers("delete_entities", `{"type":"companies","ids":[1]}`, `"deleted":1`)
	})
}

func TestAReferenceIsInferredFromAKeysOwnName(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.New(t, `
			CREATE TABLE items (itemid integer PRIMARY KEY, name text); CREATE TABLE hosts (id integer PRIMARY KEY);
			CREATE TABLE readings (itemid integer, clock integer, hostid integer, PRIMARY KEY (itemid, clock));
			INSERT INTO items VALUES (1, 'Load'); INSERT INTO readings VALUES (1, 1700000000, 1), (1, 1600000000, 1)`))
		r.answers("list_entity_types", `{"query":"readings"}`, "hostid integer")
		r.answers("search_entities", `{"type":"readings","filter":"datetime(clock) > '2023-01-01'","props":["itemid.name as item"]}`, `"item":"Load"}],"count":1`)
	})
}

func TestWhatManyEntitiesShareIsNoLabel(t *testing.T) {
	r := newReader(t, storetest.SQLite.New(t, `
		CREATE TABLE country (iso text PRIMARY KEY); CREATE TABLE office (id integer PRIMARY KEY, country text REFERENCES country, street text);
		CREATE TABLE term (list_name text, n integer, wording text, PRIMARY KEY (list_name, n));
		INSERT INTO country VALUES ('CZ'); INSERT INTO office VALUES (1, 'CZ', 'Long Street'); INSERT INTO term VALUES ('units', 1, 'metre')`))
	r.answers("get_entity", `{"type":"office","id":1}`, `"_label":"Long Street"},"labels":{"country":"CZ"}`)
	r.answers("get_entity", `{"type":"term","id":"units,1"}`, `"_label":"metre"`)
}

func TestEntitiesThatShareAKeyOfNullAreReadButNotChanged(t *testing.T) {
	r := newWritingReader(t, storetest.SQLite.New(t, `CREATE TABLE one (a text PRIMARY KEY, n integer); CREATE TABLE two (a text, b text, n integer, PRIMARY KEY (a, b));
		INSERT INTO one VALUES (NULL, 1), (NULL, 2), ('x', 1); INSERT INTO two VALUES ('x', NULL, 1), ('x', NULL, 2), ('x', 'y', 1)`))
	for _, name := range []string{"one", "two"} {
		r.answers("search_entities", `{"type":"`+name+`","filter":"_id is null"}`, `"count":2`)
		r.refuses("write_entities", `{"changes":[{"op":"update","type":"`+name+`","filter":"n = 1","expect":2,"values":{"n":2}}]}`, "conflict", "null in the same key")
		r.refuses("delete_entities", `{"type":"`+name+`","filter":"n = 1","expect":2}`, "conflict", "null in the same key")
		r.answers("delete_entities", `{"type":"`+name+`","filter":"n = 1 and _id is not null","expect":1}`, `"deleted":1`)
	}
}

func TestSlashedDatesAreReadInTheirColumnsOrder(t *testing.T) {
	r := newReader(t, storetest.SQLite.New(t, `CREATE TABLE s (id INTEGER PRIMARY KEY, us DATETIME, uk TEXT, doubt DATE); CREATE INDEX s_us ON s (us);
		INSERT INTO s VALUES (1, '12/3/2023 0:00:00', '12/03/2023', '1/2/2023'), (2, '1/15/2024 9:30:00', '15/01/2024', NULL)`))
	r.answers("search_entities", `{"type":"s","filter":"us < '2024-01-01' and uk = '2023-03-12'"}`, `[{"_id":1,"id":1,"us":"2023-12-03T00:00:00","uk":"12/03/2023","doubt":"1/2/2023"}]`)
	r.answers("aggregate_entities", `{"type":"s","group_by":["month(us) as us","month(uk) as uk"]}`, `{"us":"2023-12","uk":"2023-03","count":1},{"us":"2024-01","uk":"2024-01","count":1}`)
}

func TestTruthValuesKeepTheirColumnsSpelling(t *testing.T) {
	r := newWritingReader(t, storetest.SQLite.New(t, `CREATE TABLE u (id INTEGER PRIMARY KEY, a BOOLEAN, b BOOLEAN, c BOOLEAN, d BOOLEAN); INSERT INTO u VALUES (1, 'f', 'N', 'False', 0)`))
	r.Call("write_entities", `{"changes":[{"op":"update","type":"u","id":1,"values":{"a":true,"b":true,"c":"yes","d":true}}]}`)
	db := storetest.Connect(t, r.location)
	defer db.Close()
	var stored string
	if err := db.QueryRow("SELECT concat_ws(' ', a, b, c, d) FROM u").Scan(&stored); err != nil || stored != "t Y True 1" {
		t.Errorf("stored %q: %v", stored, err)
	}
}

func TestSlipsGetTheirOwnCure(t *testing.T) {
	r := newWritingReader(t, storetest.Postgres.New(t, `CREATE TABLE n (id serial PRIMARY KEY, city text, data jsonb, tags text[]); INSERT INTO n (id) VALUES (1)`))
	r.refuses("write_entities", `{"changes":[{"op":"create","type":"n","values":{"city":"Brno"}}]}`, "conflict", "sequence")
	r.refuses("write_entities", `{"changes":[{"op":"update","type":"n","id":1,"set":{"city":"Brno"}}]}`, "invalid", "put a literal in `values`")
	for expression, cure := range map[string]string{`data->>'k'`: "data.key", `id, city`: "item of its own", `id = .employee`: "$user", `'a' in tags`: "contains("} {
		r.refuses("search_entities", `{"type":"n","props":["`+expression+`"]}`, "invalid", cure)
	}

	change := "{" + regexp.MustCompile(`"change_id":"[^"]+"`).FindString(r.Call("write_entities", `{"changes":[{"op":"update","type":"n","id":1,"values":{"city":"Brno"}}]}`)) + "}"
	r.Call("undo_change", change)
	r.refuses("undo_change", change, "conflict", "already been undone")
}

func TestImportingAnExportChangesNothing(t *testing.T) {
	r := newWritingReader(t, storetest.SQLite.New(t, `CREATE TABLE o (id INTEGER PRIMARY KEY, ok BOOLEAN, doc JSON, total DECIMAL(8,2), day DATE);
		INSERT INTO o VALUES (1, 't', 'not json', '', '5.1.2021'), (2, 1, '{"a": 1}', 2.5, '')`))
	caller, err := r.host.Identity.Caller(t.Context(), "db", identity.Administrator)
	r.host.Check(err)
	agent := entities.Agent{Caller: caller, Tool: "import", Reach: rights.FullReach}
	var rows [][]any
	r.host.Check(r.host.Entities.Export(t.Context(), agent, &abi.Search{Type: "o"}, func([]entities.Column) error { return nil }, func(values []any) error {
		for i, v := range values {
			if v == "" { // a file cannot tell it from null
				values[i] = nil
			}
		}
		rows = append(rows, slices.Clone(values))
		return nil
	}))
	target := entities.Import{Type: "o", Columns: []string{"id", "ok", "doc", "total", "day"}, Key: []string{"id"}}
	written, err := r.host.Entities.Import(t.Context(), agent, target, func(yield func(entities.Row, error) bool) {
		_ = yield(entities.Row{Number: 1, Values: rows[0]}, nil) && yield(entities.Row{Number: 2, Values: rows[1]}, nil)
	})
	if r.host.Check(err); written.Updated != 2 {
		t.Errorf("%d rows matched", written.Updated)
	}
	r.answers("get_history", `{}`, `"changes":[]`)
}
