package entities_test

import (
	"testing"
	"time"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

const untidyNames = `
	CREATE TABLE "Zákazník" ("Číslo" integer PRIMARY KEY, "Jméno firmy" text, "select" text, "a""b" text, "true" integer);
	CREATE TABLE "Order Details" ("order" integer NOT NULL, "Line, No" text NOT NULL, "Zákazník" integer REFERENCES "Zákazník", "Unit Price" numeric(10,2),
		PRIMARY KEY ("order", "Line, No"));
	CREATE TABLE shipment (id integer PRIMARY KEY, "order" integer, line text, FOREIGN KEY ("order", line) REFERENCES "Order Details");
	CREATE TABLE log (message text, level integer);
	CREATE VIEW big AS SELECT "order", "Unit Price" AS price FROM "Order Details" WHERE "Unit Price" > 5;
	INSERT INTO "Zákazník" VALUES (1, 'Škoda', 'x', '', 0), (2, NULL, 'y', NULL, 0);
	INSERT INTO "Order Details" VALUES (7, 'a,1', 1, 9.5), (7, 'b%', 2, 1.25);
	INSERT INTO shipment VALUES (1, 7, 'a,1');
	INSERT INTO log VALUES ('twice', 1), ('twice', 1), ('once', NULL);`

func TestUntidyNamesAndKeys(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := newReader(t, engine.New(t, untidyNames))
		r.answers("search_entities", `{"type":"zákazník"}`,
			`{"_id":1,"Číslo":1,"Jméno firmy":"Škoda","select":"x","a\"b":"","true":0},{"_id":2,"Číslo":2,"Jméno firmy":null,"select":"y","a\"b":null,"true":0}`)
		r.answers("search_entities", `{"type":"Order Details","props":["Unit Price","Zákazník.\"Jméno firmy\" as firm"],"sort":["Unit Price desc"],"filter":"order = 7"}`,
			`[{"_id":"7,a%2C1","Unit Price":9.5,"firm":"Škoda"},{"_id":"7,b%25","Unit Price":1.25,"firm":null}]`)
		r.answers("get_entity", `{"type":"Order Details","id":"7,a%2C1"}`, `"Line, No":"a,1"`, `"labels":{"Zákazník":"Škoda"}`)
		r.answers("search_entities", `{"type":"shipment","props":["line.\"Unit Price\" as price"]}`, `{"_id":1,"price":9.5}`)
		r.answers("search_entities", `{"type":"Zákazník","filter":"exists(\"Order Details\" where \"Unit Price\" < 2)"}`, `[{"_id":2,`, `"count":1`)
		r.answers("list_entity_types", `{}`, `"name":"big","label":"Big","view":true`, `\"Line, No\" text key, Zákazník → Zákazník`)

		for _, keyless := range []string{"log", "big"} {
			for _, entity := range r.list("search_entities", `{"type":"`+keyless+`"}`).Entities {
				r.answers("get_entity", `{"type":"`+keyless+`","id":`+string(entity["_id"])+`}`, `"_id":`+string(entity["_id"]))
			}
		}
		r.answers("aggregate_entities", `{"type":"log","group_by":["message"]}`, `[{"message":"once","count":1},{"message":"twice","count":2}]`)

		r.refuses("search_entities", `{"type":"shipmnt"}`, "not_found", "did you mean `shipment`?")
		r.refuses("search_entities", `{"type":"log","filter":"levl > 1"}`, "invalid", "no property `levl` on log", "position 1", "did you mean `level`?")
		r.refuses("search_entities", `{"type":"log","limt":1}`, "invalid", "did you mean `limit`?")
		r.refuses("search_entities", `{"type":"log","limit":1001}`, "limit", "1000 at most")
		r.refuses("search_entities", `{"type":"log","sort":["7"]}`, "invalid", "no item 7")
		r.refuses("get_entity", `{"type":"shipment","id":"one"}`, "not_found")
		r.refuses("get_entity", `{"type":"shipment","id":2}`, "not_found", "may not be visible to you")
		r.refuses("get_entity", `{"type":"Order Details","id":7}`, "invalid", "joined by commas")
	})
}

// TestMain puts the server in a zone that no answer may show, before any goroutine reads the clock.
func TestMain(m *testing.M) {
	time.Local = time.FixedZone("far east", 13*3600)
	m.Run()
}

// These are the kinds of fault that users have reported against similar servers.
func TestValuesComeBackAsTheyAre(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		bytes, zoned := `x'00ff10'`, "datetime"
		if engine.Dialect == store.Postgres {
			bytes, zoned = `'\x00ff10'`, "timestamptz"
		}
		r := newReader(t, engine.New(t, `
			CREATE TABLE v (id bigint PRIMARY KEY, day date, at timestamp, zoned `+zoned+`, uid uuid, price numeric(12,2), ratio double precision,
				note text, data bytea, ok boolean, doc jsonb, page text);
			INSERT INTO v VALUES (9007199254740993, '2021-03-28', '2021-03-28 02:30:00', '2021-03-28 02:30:00.5+00:00', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11',
				2328.60, 0.1, '', `+bytes+`, true, '{"a": {"b": 1}}', '<img src="data:image/png;base64,iVBORw0KGgo=">');
			INSERT INTO v (id) VALUES (9007199254740992);`))
		const whole = `{"_id":"9007199254740993","id":"9007199254740993","day":"2021-03-28","at":"2021-03-28T02:30:00","zoned":"2021-03-28T02:30:00.5Z",` +
			`"uid":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11","price":2328.6,"ratio":0.1,"note":"","data":{"binary":true,"bytes":3},"ok":true,"doc":{"a":{"b":1}},"page":"<img src=\"[[Image: png`
		for _, id := range []string{`9007199254740993`, `"9007199254740993"`} {
			r.answers("get_entity", `{"type":"v","id":`+id+`}`, whole)
			r.answers("search_entities", `{"type":"v","filter":"id = :id","params":{"id":`+id+`}}`, whole, `"count":1`)
		}
		r.answers("search_entities", `{"type":"v","filter":"uid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' and doc.a.b = 1 and ok and note = ''"}`, `"count":1`)
		r.answers("search_entities", `{"type":"v","filter":"id < 0"}`, `{"entities":[],"count":0`)
		r.answers("aggregate_entities", `{"type":"v","filter":"id < 0","group_by":["ok"]}`, `{"rows":[]}`)
		r.answers("aggregate_entities", `{"type":"v","filter":"id < 0","measures":["count(*) as n","sum(price) as s"]}`, `[{"n":0,"s":null}]`)

		for _, attack := range []string{`1=1; DELETE FROM v`, `id in (with d as (delete from v returning id) select id from d)`, `pg_sleep(1) is null`, `load_extension('x')`} {
			r.refuses("search_entities", `{"type":"v","filter":"`+attack+`"}`, "invalid")
		}
		r.answers("search_entities", `{"type":"v","filter":"note = :n","params":{"n":"' or 1=1 --"}}`, `"count":0`)
		r.answers("search_entities", `{"type":"v","limit":0}`, `"count":2`)
	})
}

func TestSQLiteCellsOfTheWrongType(t *testing.T) {
	r := newReader(t, storetest.SQLite.New(t, `
		CREATE TABLE m (id INTEGER PRIMARY KEY, amount DECIMAL(8,2), n INTEGER, body BLOB, at DATETIME, said TEXT, loose);
		INSERT INTO m VALUES (1, 0.1 + 0.2, 5, 'plain text', '2021-01-05T10:00:00', '2021-01-05 10:00', 7),
			(2, 'n/a', 'many', x'01', '5.1.2021', '5.1.2021', 'seven'), (3, 2, 1, NULL, 1609840800, '2021/02/01', 1.5), (4, NULL, NULL, NULL, 'soon', 'soon', NULL);
		CREATE TABLE blobbed (id BLOB PRIMARY KEY) WITHOUT ROWID;
		INSERT INTO blobbed VALUES (x'a0eebc999c0b4ef8bb6d6bb9bd380a11');
		CREATE TABLE gone (x); CREATE VIEW broken AS SELECT x FROM gone; DROP TABLE gone;
		CREATE VIRTUAL TABLE notes USING fts5(words); INSERT INTO notes VALUES ('hello');`))
	r.answers("search_entities", `{"type":"m","props":["amount","n","body","at","loose"]}`,
		`{"_id":1,"amount":0.3,"n":5,"body":"plain text","at":"2021-01-05T10:00:00","loose":7}`,
		`{"_id":2,"amount":"n/a","n":"many","body":{"binary":true,"bytes":1},"at":"2021-01-05","loose":"seven"}`, `"at":"2021-01-05T10:00:00","loose":1.5`, `"at":"soon"`)
	for filter, count := range map[string]string{
		`amount > 0`: "2", `amount = 0.3`: "1", `n > 1`: "1", `n like 'many'`: "1", `n is null`: "1", `loose > 2`: "1", `loose = 'seven'`: "1",
		`at = '2021-01-05'`: "3", `said between '2021-01-01' and '2021-01-05'`: "2",
	} {
		r.answers("search_entities", `{"type":"m","limit":0,"filter":"`+filter+`"}`, `"count":`+count+`,`)
	}
	r.answers("aggregate_entities", `{"type":"m","measures":["sum(amount) as s","avg(n) as a","max(n) as m"]}`, `{"s":2.3,"a":3,"m":5}`)
	r.answers("aggregate_entities", `{"type":"m","group_by":["month(said) as m"]}`, `[{"m":"2021-01","count":2},{"m":"2021-02","count":1},{"m":null,"count":1}]`)
	r.answers("search_entities", `{"type":"m","sort":["n desc"],"props":["n"],"limit":1}`, `{"_id":1,"n":5}`)
	r.answers("get_entity", `{"type":"blobbed","id":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}`, `"_id":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`)
	r.answers("list_entity_types", `{}`, `"name":"notes"`, `"count":3`)
	r.answers("search_entities", `{"query":"hello"}`, `"_type":"notes"`)
}

func TestSQLiteInUTF16(t *testing.T) {
	r := newReader(t, storetest.SQLite.New(t, `PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, 'Žluťoučký kůň');`))
	r.answers("search_entities", `{"type":"t","query":"kun","filter":"name like 'žlu%'"}`, `"name":"Žluťoučký kůň"`)
}

func TestPostgresTypesSchemasAndPartitions(t *testing.T) {
	r := newReader(t, storetest.Postgres.New(t, `
		CREATE SCHEMA sales; CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(6,2);
		CREATE TABLE item (id uuid PRIMARY KEY, mood mood, tags text[], grid int8[][], cost price, cash money, small real, address inet, span interval, code char(4),
			exact numeric, doc json, "Name" text, name text, spot point);
		COMMENT ON TABLE item IS 'What we sell';
		CREATE TABLE sales.item (id int PRIMARY KEY, original uuid REFERENCES public.item);
		CREATE TABLE sales.event (id int, at date, PRIMARY KEY (id, at)) PARTITION BY RANGE (at);
		CREATE TABLE sales.event_2021 PARTITION OF sales.event FOR VALUES FROM ('2021-01-01') TO ('2022-01-01');
		CREATE MATERIALIZED VIEW moods AS SELECT 1 AS one;
		INSERT INTO item VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'glad', '{red,"a, b",NULL}', '{{1,2},{3,9007199254740993}}', 1.50, 1234.5, 0.1, '10.0.0.1', '1 day', 'ab',
			12345678901234567890.123456789, '[1, 2]', 'upper', 'lower', '(1,2)');
		INSERT INTO sales.item VALUES (1, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11');
		INSERT INTO sales.event VALUES (1, '2021-05-05');`))
	r.answers("search_entities", `{"type":"item","sort":["doc","spot","tags"]}`,
		`"mood":"glad","tags":["red","a, b",null],"grid":[[1,2],[3,"9007199254740993"]],"cost":1.5,"cash":1234.5,"small":0.1,"address":"10.0.0.1`,
		`"span":"P1D","code":"ab","exact":"12345678901234567890.123456789","doc":[1,2],"Name":"upper","name":"lower","spot":"(1,2)"`)
	r.answers("search_entities", `{"type":"item","query":"glad red","filter":"mood != 'sad' and contains(tags, 'RED') and small = 0.1 and cash > 1000 and code = 'ab' and \"Name\" = 'upper'"}`, `"count":1`)
	r.refuses("search_entities", `{"type":"item","filter":"mood in ('sad', 'GLAD')"}`, "invalid", "no choice 'GLAD'", "did you mean `glad`?")
	r.answers("search_entities", `{"type":"sales.item","props":["original.mood as mood"]}`, `"mood":"glad"`)
	r.answers("search_entities", `{"type":"public.item","filter":"exists(sales.item)","limit":0}`, `"count":1`)
	r.answers("get_entity", `{"type":"event","id":"1,2021-05-05"}`, `"at":"2021-05-05"`)
	r.answers("list_entity_types", `{}`, `"description":"What we sell"`, `mood (sad|glad), tags text list`, `"name":"sales.event"`, `"count":4`)
	r.answers("get_entity_type", `{"name":"item"}`, `"name":"cost","type":"decimal","label":"Cost","scale":2`, `"referenced_by":[{"type":"sales.item","via":"original"}]`)
}
