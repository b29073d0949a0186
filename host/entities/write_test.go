package entities_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

const newCustomer = `{"op":"create","type":"customer","values":{"name":"New"}}`

func TestWriteNamesWhatIsBroken(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		for change, want := range map[string]string{
			`{"op":"create","type":"customer","values":{"email":"c@x"}}`:                         "invalid: changes[1]: `name` is required",
			`{"op":"update","type":"customer","id":1,"values":{"name":null}}`:                    "invalid: changes[1]: `name` is required",
			`{"op":"create","type":"customer","values":{"name":"X","email":"a@x"}}`:              "conflict: changes[1]: `email` must be unique…upsert",
			`{"op":"create","type":"customer","id":1,"values":{"name":"X"}}`:                     "conflict: changes[1]: `id` must be unique",
			`{"op":"create","type":"line","values":{"invoice":1,"n":1}}`:                         "conflict: changes[1]: `invoice`, `n` must be unique",
			`{"op":"create","type":"invoice","values":{"customer":1,"agent":9}}`:                 "invalid: changes[1]: `agent` refers to no customer",
			`{"op":"update","type":"invoice","id":1,"values":{"customer":9}}`:                    "invalid: changes[1]: `customer` refers to no customer",
			`{"op":"update","type":"invoice","id":1,"values":{"total":-1}}`:                      "invalid: changes[1]: …total_positive",
			`{"op":"delete","type":"customer","id":1}`:                                           "conflict: changes[1]: customer 1 cannot be deleted: entities of invoice refer to it through `customer`",
			`{"op":"update","type":"invoice","id":1,"values":{"totl":1}}`:                        "invalid: changes[1]: …`totl`…`total`",
			`{"op":"update","type":"invoice","id":9,"values":{"total":1}}`:                       "not_found: changes[1]: no invoice with the id `9`",
			`{"op":"update","type":"invoice","id":1,"values":{"id":7}}`:                          "invalid: …`id` is part of the key",
			`{"op":"update","type":"invoice","id":1}`:                                            "invalid: …needs `values` or `set`",
			`{"op":"update","type":"invoice","values":{"total":1}}`:                              "invalid: …by id or by filter",
			`{"op":"update","type":"invoice","id":1,"values":{"total":1},"set":{"TOTAL":"2"}}`:   "invalid: …`total` is given twice",
			`{"op":"update","type":"line","id":"1,1","values":{"twice":1}}`:                      "invalid: …`twice` is computed",
			`{"op":"update","type":"line","filter":"n = 1","expect":2,"set":{"qty":"qty / 5"}}`:  "invalid: changes[1]: line 2,1: `qty` takes a whole number",
			`{"op":"update","type":"big","id":1,"values":{"total":1}}`:                           "invalid: …big is a view",
			`{"op":"create","type":"invoice","values":{"customer":"$later"}}`:                    "invalid: …no temporary id `$later`",
			`{"op":"create","type":"invoice","filter":"id = 1"}`:                                 "invalid: …this create takes no `filter`",
			`{"op":"upsert","type":"customer","key":["owner"],"values":{"owner":"bob"}}`:         "conflict: …more than one customer has this `owner`",
			`{"op":"upsert","type":"customer","key":["email"],"values":{"name":"X"}}`:            "invalid: …`email` is part of the upsert's key",
			`{"op":"update","type":"invoice","filter":"total > 0","values":{"total":1}}`:         "invalid: …needs `expect`; 2 entities",
			`{"op":"update","type":"invoice","filter":"id > 0","expect":1,"values":{"total":1}}`: "conflict: …expect is 1, but 2",
			`{"op":"delete","type":"invoice","filter":"id > 9","expect":0}`:                      "not_found: …no invoice matches",
		} {
			d.play(deskStep{args: newCustomer + "," + change, want: want})
		}
		d.play(deskStep{sql: "SELECT (SELECT count(*) FROM customer), (SELECT count(*) FROM _cellarer_history)", rows: "3|0"})
	})
}

func TestWriteKeepsAValueOrRefusesIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, `CREATE TABLE v (id integer PRIMARY KEY, s varchar(3), i bigint, d numeric(5,2), f double precision, b boolean,
			day date, at MOMENT, u uuid, j json); INSERT INTO v (id) VALUES (1)`,
			deskPick(engine, "ALTER TABLE v ADD free; ALTER TABLE v ADD wide numeric; ALTER TABLE v ADD odd STRING",
				"CREATE TYPE mood AS ENUM ('calm', 'glad'); ALTER TABLE v ADD m mood, ADD l integer[], ADD small smallint, ADD r real, ADD sec timestamp(0)"))
		cases := [][3]string{
			{"s", `"žlů"`, `"žlů"`}, {"s", `""`, `""`}, {"s", `7`, `"7"`}, {"s", `"four"`, "holds 3 characters at most"}, {"s", `"\u0000"`, "cannot hold the character U+0000"},
			{"i", `9007199254740993`, `"9007199254740993"`}, {"i", `"12"`, `12`}, {"i", `1.5`, "takes a whole number"}, {"i", `1e19`, "takes a whole number"}, {"i", `"x"`, "takes a number"},
			{"d", `999.990`, `999.99`}, {"d", `1.005`, "has 2 decimal places"}, {"d", `1000`, "has 3 digits before the point"}, {"d", `"1,5"`, "takes a number"},
			{"f", `0.1`, `0.1`}, {"f", `0.10000000000000001`, `0.1`}, {"f", `0`, `0`}, {"f", `9007199254740993`, "is a float, and would keep"}, {"f", `"1e-399"`, "is a float"}, {"f", `"1e399"`, "cannot hold"},
			{"b", `true`, `true`}, {"b", `2`, "takes a value of type boolean"},
			{"day", `"2024-02-29"`, `"2024-02-29"`}, {"day", `"2023-02-29"`, "takes a date"}, {"day", `"2024-01-01T10:00:00"`, "is a date, and"},
			{"at", `"2024-01-01T10:00:00.25"`, `"2024-01-01T10:00:00.25`}, {"at", `"2024-01-01T10:00:00.1234567"`, "cannot keep the fraction"},
			{"u", `"0A000000-0000-0000-0000-000000000001"`, `"0a000000-0000-0000-0000-000000000001"`}, {"u", `"x"`, "takes a value of type uuid"},
			{"j", `{"a":[1,null]}`, `{"a":[1,null]}`}, {"j", `"text"`, `"text"`}, {"i", `[1]`, "takes a value of type integer"},
		}
		if engine == storetest.SQLite {
			cases = append(cases, [][3]string{
				{"free", `1.5`, `1.5`}, {"free", `"007"`, `"007"`}, {"free", `123456789012345678901`, "cannot hold"},
				{"wide", `0.12345678901234567`, "cannot hold"}, {"odd", `"007"`, "is declared STRING"}, {"j", `123456789012345678901`, "is declared json"},
			}...)
		} else {
			cases = append(cases, [][3]string{
				{"m", `"glad"`, `"glad"`}, {"m", `"gald"`, "has no choice 'gald'"}, {"l", `[1,null]`, `[1,null]`}, {"l", `[1.5]`, "takes a whole number"}, {"l", `"[1] x"`, "takes a list"},
				{"small", `32768`, "takes a whole number"}, {"r", `0.1`, `0.1`}, {"r", `16777217`, "is a float"}, {"sec", `"2024-01-01T10:00:00.5"`, "cannot keep the fraction"},
			}...)
		}
		for _, c := range cases {
			write := deskStep{args: fmt.Sprintf(`{"op":"update","type":"v","id":1,"values":{%q:%s}}`, c[0], c[1])}
			if strings.Contains(c[2], " ") {
				write.want = fmt.Sprintf("invalid: changes[0]: `%s` %s", c[0], c[2])
				d.play(write)
			} else {
				d.play(write, deskStep{tool: "get_entity", args: `{"type":"v","id":1}`, want: fmt.Sprintf("%q:%s", c[0], c[2])})
			}
		}
		d.play(deskStep{args: `{"op":"update","type":"v","id":1,"set":{"d":"10.0 / 3","j":"1 + 1","b":"id = 2","day":"day + 1","s":"'a' || id"}}`, want: `"rounded":1`},
			deskStep{tool: "get_entity", args: `{"type":"v","id":1}`, want: `"s":"a1"…"d":3.33…"b":false,"day":"2024-03-01"…"j":2`})
		if engine == storetest.SQLite {
			d.play(deskStep{args: `{"op":"update","type":"v","id":1,"set":{"free":"id + 1"}}`, sql: "SELECT quote(free) FROM v", rows: "2"})
		}
	})
}

func TestWriteOptions(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		d.Grant("db", rights.Grant{Type: "customer", To: "bob", Can: rights.AllActions})
		var read struct {
			Entity struct {
				Version string `json:"_version"`
			}
		}
		d.Check(json.Unmarshal([]byte(d.as("ann").Call("get_entity", `{"type":"customer","id":1,"props":["name"]}`)), &read))
		guarded := `{"op":"update","type":"customer","id":1,"if_match":"` + read.Entity.Version + `","values":{"note":"x"}}`
		const count = "SELECT count(*) FROM customer"
		const halting = `{"atomic":false,"idempotency_key":"half","changes":[{"op":"create","type":"customer","id":"$c","values":{"id":50,"name":"Kept"}},
			{"op":"create","type":"invoice","values":{"customer":99}},` + newCustomer + `]}`
		d.play(
			deskStep{args: guarded, want: `"updated":1`},
			deskStep{args: guarded, want: "conflict: …has changed since it was read…get_entity"},
			deskStep{args: `{"dry_run":true,"changes":[{"op":"update","type":"invoice","filter":"total > :t","params":{"t":15},"set":{"total":"total * 2"}}]}`,
				want: `"updated":1…"matched":[1]…"before":{"total":20.5},"after":{"total":41}`, sql: "SELECT count(*) FROM invoice WHERE total > 30", rows: "0"},
			deskStep{tool: "delete_entities", args: `{"type":"invoice","filter":"id = 1","dry_run":true}`, want: `"deleted":3…"matched":[1]`, sql: "SELECT count(*) FROM line", rows: "3"},
			deskStep{args: halting, keep: "half", want: "invalid: changes[1]: `customer` refers to no customer…written 1 map[$c:50]", sql: count, rows: "4"},
			deskStep{args: halting, want: "invalid: changes[1]: …written 1 map[$c:50]", sql: count, rows: "4"},
			undoOf("half", `"deleted":1`),
			deskStep{args: `{"idempotency_key":"half","changes":[` + newCustomer + `]}`, want: "conflict: this idempotency_key has been used for another call"},
			deskStep{user: "bob", args: `{"idempotency_key":"half","changes":[` + newCustomer + `]}`, want: `"created":1`},
			deskStep{user: "bob", args: `{"history":false,"changes":[` + newCustomer + `]}`, want: "forbidden: only an admin"},
			deskStep{args: `{"history":false,"changes":[{"op":"update","type":"customer","id":2,"values":{"note":"quiet"}}]}`, want: `{"created":0,"updated":1`},
			deskStep{tool: "get_history", args: `{"type":"customer","id":2}`, want: `"changes":[]`},
			deskStep{args: `{"op":"create","type":"customer","id":500,"values":{"name":"Given"}},` + newCustomer, want: `"created_ids":[500,501]`},
		)
		editor, err := d.Databases.Editor(t.Context(), d.Identity, identity.Operator, "db")
		d.Check(err)
		d.Check(editor.KeepHistory(t.Context(), "line", false))
		d.play(
			deskStep{tool: "delete_entities", args: `{"type":"invoice","ids":[1]}`, keep: "partial", sql: "SELECT count(*) FROM _cellarer_history WHERE type = 'line'", rows: "0"},
			undoOf("partial", "conflict: …keeps no history"),
		)
		d.Configure("db", "read_only=true")
		for op, args := range map[string]string{
			"write_entities": `{"changes":[` + newCustomer + `]}`, "delete_entities": `{"type":"customer","ids":[3]}`, "undo_change": `{"change_id":"x"}`,
			"write_attachment": `{"type":"customer","id":1,"name":"a","text":"a"}`, "share_entity": `{"type":"customer","id":1,"sharing":"public"}`,
		} {
			if _, err := d.ask("ann", op, args); err == nil || !strings.Contains(err.Error(), "is read-only") {
				t.Errorf("%s on a read-only database: %v", op, err)
			}
		}
	})
}

func TestWriteUnderRights(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, deskShop)
		d.Grant("db", rights.Grant{Type: "customer", To: "bob", Can: rights.AllActions, Where: "owner = $user.name", Hide: []string{"note"}, ReadOnly: []string{"email"}})
		d.Grant("db", rights.Grant{Type: "invoice", To: "bob", Can: rights.Read, Where: "customer.owner = $user.name"})
		d.Grant("db", rights.Grant{Type: "invoice", To: "bob", Can: rights.AllActions, Where: "total < 15"})
		for _, c := range [][2]string{
			{`{"op":"update","type":"customer","id":2,"values":{"name":"X"}}`, "not_found: "},
			{`{"op":"update","type":"customer","id":1,"values":{"owner":"ann"}}`, "forbidden: …you may not update a customer with these values"},
			{`{"op":"create","type":"customer","values":{"name":"X"}}`, "forbidden: …you may not create"},
			{`{"op":"update","type":"customer","id":1,"values":{"email":"x"}}`, "forbidden: …you may not set `email`"},
			{`{"op":"update","type":"customer","id":1,"set":{"name":"note"}}`, "invalid: …no property `note`"},
			{`{"op":"update","type":"invoice","id":1,"values":{"agent":2}}`, "invalid: changes[0]: `agent` refers to no customer; it may not exist"},
			{`{"op":"update","type":"invoice","id":1,"values":{"agent":9}}`, "invalid: changes[0]: `agent` refers to no customer; it may not exist"},
			{`{"op":"delete","type":"invoice","id":1}`, "conflict: …other entities refer to it"},
			{`{"op":"update","type":"customer","filter":"true","expect":2,"values":{"name":"Mine"}}`, `"updated":2`},
			{`{"op":"create","type":"customer","id":"$c","values":{"name":"X","owner":"bob"}},{"op":"create","type":"invoice","values":{"customer":"$c","total":1}}`, `"created":2`},
		} {
			d.play(deskStep{user: "bob", args: c[0], want: c[1]})
		}
		d.play(
			deskStep{args: `{"op":"update","type":"invoice","id":1,"values":{"total":99}}`, keep: "raise"},
			deskStep{user: "bob", args: `{"op":"update","type":"invoice","id":1,"values":{"total":1}}`, want: "forbidden: …you may not update invoice 1"},
			undoOf("raise", "not_found: …only an admin may undo another's change").by("bob"),
			undoOf("raise", ""),
			deskStep{user: "bob", tool: "delete_entities", args: `{"type":"customer","ids":[3]}`, keep: "gone", want: `"updated":1,"deleted":1`},
			undoOf("gone", `"created":1,"updated":1`).by("bob").leaves("SELECT agent FROM invoice WHERE id = 1", "3"),
		)
	})
}

func TestWriteWithDeferredKeys(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, "CREATE TABLE pair (id integer PRIMARY KEY, other integer NOT NULL REFERENCES pair DEFERRABLE INITIALLY DEFERRED)")
		const first, count = `{"op":"create","type":"pair","id":1,"values":{"other":2}},{"op":"create","type":"pair","id":2,"values":{"other":1}}`, "SELECT count(*) FROM pair"
		const broken = first + `,{"op":"create","type":"pair","id":3,"values":{"other":4}}`
		d.play(
			deskStep{args: broken, want: "invalid: changes[2]: `other` refers to no pair", sql: count, rows: "0"},
			deskStep{args: `{"dry_run":true,"changes":[` + broken + `]}`, want: "invalid: changes[2]: `other` refers to no pair"},
			deskStep{args: first, keep: "made", want: `"created":2`},
			deskStep{tool: "delete_entities", args: `{"type":"pair","ids":[1]}`, want: "conflict: pair 1 cannot be deleted"},
			deskStep{tool: "delete_entities", args: `{"type":"pair","ids":[1,2]}`, keep: "gone", want: `"deleted":2`},
			undoOf("gone", `"created":2`),
			deskStep{args: `{"op":"create","type":"pair","id":3,"values":{"other":1}}`, keep: "third"},
			undoOf("made", "conflict: …entities of pair have since come to refer to pair 1"),
			undoOf("third", ""),
			undoOf("made", `"deleted":2`).leaves(count, "0"),
		)
		if engine == storetest.Postgres {
			storetest.Exec(t, d.location, "CREATE TABLE seat (id integer PRIMARY KEY, place integer UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO seat VALUES (1, 1), (2, 2)")
			d.play(
				deskStep{args: `{"op":"update","type":"seat","filter":"true","expect":2,"set":{"place":"3 - place"}}`, want: `"updated":2`},
				deskStep{args: `{"op":"update","type":"seat","id":1,"values":{"place":1}}`, want: "conflict: `place` must be unique"},
			)
		}
	})
}

func TestWriteWithTriggers(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, `CREATE TABLE item (id integer PRIMARY KEY, a text, b text, stamp integer NOT NULL DEFAULT 0);
			CREATE TABLE clock (id integer PRIMARY KEY, ticks integer); INSERT INTO clock VALUES (1, 0)`, deskPick(engine, `
			CREATE TRIGGER guard BEFORE UPDATE OF a, b ON item BEGIN
				SELECT CASE new.a WHEN 'no' THEN RAISE(ROLLBACK, 'never no') WHEN 'skip' THEN RAISE(IGNORE) END; END;
			CREATE TRIGGER stamp AFTER UPDATE OF a, b ON item BEGIN
				INSERT OR REPLACE INTO clock SELECT 1, ticks + 1 FROM clock; UPDATE item SET stamp = (SELECT ticks FROM clock) WHERE id = new.id; END`, `
			CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				IF new.a = 'no' THEN RAISE 'never no'; ELSIF new.a = 'skip' THEN RETURN NULL; END IF;
				UPDATE clock SET ticks = ticks + 1 RETURNING ticks INTO new.stamp; RETURN new; END $$;
			CREATE TRIGGER stamp BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION stamp()`))
		d.Grant("db", rights.Grant{Type: "item", To: "bob", Can: rights.AllActions, ReadOnly: []string{"stamp"}})
		set := func(property, text string) string {
			return fmt.Sprintf(`{"op":"update","type":"item","id":1,"values":{%q:%q}}`, property, text)
		}
		d.play(
			deskStep{args: `{"op":"create","type":"item","id":1}`, keep: "made"},
			deskStep{args: set("b", "x") + "," + set("a", "no"), want: "invalid: changes[1]: a trigger of the database refused: never no", sql: "SELECT count(b) FROM item", rows: "0"},
			deskStep{args: set("a", "skip"), want: "conflict: changes[0]: the source ignored the change"},
			deskStep{user: "bob", args: set("a", "x") + "," + set("a", "y"), keep: "first"},
			deskStep{args: set("b", "z"), keep: "second"},
			undoOf("made", "conflict: …`a`, `b` of item 1 has since been changed"),
			undoOf("first", `"updated":2`).by("bob").leaves("SELECT a, b FROM item", "<nil>|z"),
			undoOf("second", ""),
			undoOf("made", `"deleted":1`),
		)
		storetest.Exec(t, d.location, "UPDATE clock SET ticks = 0; INSERT INTO clock VALUES (2, 1); INSERT INTO item (id) VALUES (1)", deskPick(engine,
			"CREATE TRIGGER clash BEFORE UPDATE ON item BEGIN UPDATE clock SET id = 1; END", "ALTER TABLE clock ADD CONSTRAINT early CHECK (ticks < 2)"))
		d.play(deskStep{user: "bob", args: set("a", "x"), want: "invalid: changes[0]: a trigger of the database failed on another table"})
	})
}

func TestWriteOnLenientSQLite(t *testing.T) {
	newDesk(t, storetest.SQLite, `CREATE TABLE tag (name TEXT COLLATE NOCASE PRIMARY KEY, code TEXT UNIQUE ON CONFLICT REPLACE);
		CREATE TABLE post (id INTEGER PRIMARY KEY, tag TEXT REFERENCES tag ON DELETE CASCADE);
		INSERT INTO tag VALUES ('Go', 'g'), (NULL, 'nameless'); INSERT INTO post VALUES (1, 'GO')`).play(
		deskStep{args: `{"op":"create","type":"tag","values":{"name":"C","code":"g"}}`, want: "conflict: …`code` must be unique"},
		deskStep{tool: "delete_entities", args: `{"type":"tag","filter":"true","expect":2}`, keep: "all", want: `"deleted":3`},
		undoOf("all", `"created":3`).leaves("SELECT tag, (SELECT count(*) FROM tag) FROM post", "GO|2"),
	)
}

func TestWriteRichText(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		const png, gif, note = "data:image/png;base64,iVBORw0KGgo=", "data:image/gif;base64,R0lGODlh", "SELECT note FROM customer WHERE id = 1"
		set := func(text string) string {
			return `{"op":"update","type":"customer","id":1,"values":{"note":"` + text + `"}}`
		}
		newDesk(t, engine, deskShop).play(
			deskStep{args: set("A " + png + " B " + gif)},
			deskStep{tool: "get_entity", args: `{"type":"customer","id":1}`, want: `"note":"A [[Image: png, 0 kB, removed (base64)]] B [[Image: gif, 0 kB, removed (base64)]]"`},
			deskStep{args: set("[[Image: png, 0 kB, removed (base64)]] C [[Obrázek: odstraněn (base64)]]."), sql: note, rows: png + " C " + gif + "."},
			deskStep{args: set("[[Obrázek: odstraněn (base64)]]"), want: "invalid: changes[0]: `note`: the text has 1 image placeholders, but the stored text has 2", sql: note, rows: png + " C " + gif + "."},
			deskStep{args: `{"op":"upsert","type":"customer","id":1,"values":{"note":"plain"}}`, want: "invalid: …0 image placeholders"},
			deskStep{args: `{"op":"update","type":"customer","id":1,"set":{"note":"note || '!'"}}`, sql: note, rows: png + " C " + gif + ".!"},
			deskStep{tool: "get_history", args: `{"type":"customer","id":1}`, want: `"after":{"note":"A [[Image: png`},
			deskStep{args: set(""), keep: "emptied"},
			undoOf("emptied", "").leaves(note, png+" C "+gif+".!"),
		)
	})
}

// Creates that are alike share a statement, which must not show.
func TestWriteManyAlike(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		customers := benchChanges(120, func(i int) string {
			return fmt.Sprintf(`{"op":"create","type":"customer","id":"$%d","values":{"id":%d,"name":"c","email":"%[1]d@"}}`, i, 500-i)
		})
		newDesk(t, engine, deskShop).play(
			deskStep{args: strings.Replace(customers, `"77@"`, `"5@"`, 1), want: "conflict: changes[77]: `email` must be unique"},
			deskStep{args: customers, keep: "all", want: `"created":120…"$119":381…"$77":423…"created_ids":[500,499,`},
			deskStep{tool: "get_history", args: `{"type":"customer","id":423}`, want: `"email":"77@"`},
			undoOf("all", `"deleted":120`),
		)
	})
}

func TestWriteLimits(t *testing.T) {
	d := newDesk(t, storetest.SQLite, deskShop, fmt.Sprintf(`CREATE TABLE many (id INTEGER PRIMARY KEY); CREATE TABLE chain (id INTEGER PRIMARY KEY, up INTEGER UNIQUE REFERENCES chain ON DELETE CASCADE);
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO many SELECT i FROM n;
		INSERT INTO chain SELECT id, nullif(id - 1, -1) FROM many WHERE id < 1500`, entities.MaxTouched))
	var temporary []string
	for i := range entities.MaxTemporary + 1 {
		temporary = append(temporary, fmt.Sprintf(`{"op":"create","type":"many","id":"$%d"}`, i))
	}
	d.play(
		deskStep{args: `{"changes":[]}`, want: "invalid: changes is empty"},
		deskStep{args: strings.Repeat(newCustomer+",", entities.MaxChanges) + newCustomer, want: "limit: …cellarer import"},
		deskStep{args: strings.Join(temporary, ","), want: "limit: changes[1000]: …temporary ids"},
		deskStep{tool: "delete_entities", args: `{"type":"many","filter":"true","dry_run":true}`, want: "limit: …more than 100000 entities"},
		deskStep{tool: "delete_entities", args: `{"type":"chain","ids":[0]}`, want: `"deleted":1500`},
	)
}
