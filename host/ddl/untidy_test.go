package ddl_test

import (
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

const untidySQLite = `
	CREATE TABLE [odd "shop"] ( -- a comment, with (a bracket
		id integer primary key autoincrement,
		'name' VARCHAR(20) COLLATE NOCASE CONSTRAINT named NOT NULL ON CONFLICT IGNORE CHECK ([odd "shop"].name <> 'a,b)'),
		qty TEXT DEFAULT '0' /* NOT NULL, */ CHECK (qty <> 13),
		note, spare TEXT UNIQUE, shown TEXT,
		twice AS (qty * 2) STORED, loud TEXT GENERATED ALWAYS AS (upper(note)),
		CHECK ("spare" <> 'x') UNIQUE (name, qty) ON CONFLICT REPLACE);
	CREATE INDEX partly ON [odd "shop"] (lower(name) DESC) WHERE qty > 0;
	CREATE INDEX by_spare ON [odd "shop"] (qty) WHERE "spare" IS NOT NULL;
	CREATE TABLE line (shop REFERENCES [odd "shop"] ON DELETE CASCADE, n TEXT);
	CREATE TABLE log (what);
	CREATE VIEW stock AS SELECT name, qty, "shown" FROM [odd "shop"];
	INSERT INTO [odd "shop"] (id, name, qty, note, spare) VALUES (1, 'Nut', '5', x'00ff', 's'), (7, 'Bolt', '10', 1.0, NULL), (90, 'Gone', '1', NULL, NULL);
	DELETE FROM [odd "shop"] WHERE id = 90;
	INSERT INTO line (rowid, shop, n) VALUES (10, 1, '1'), (30, 7, '2'), (35, 404, '3');
	CREATE TRIGGER noted AFTER UPDATE ON [odd "shop"] BEGIN INSERT INTO log VALUES ('updated'); END;
	CREATE TRIGGER added AFTER INSERT ON [odd "shop"] BEGIN INSERT INTO log VALUES ('added'); END;
	CREATE TRIGGER removed AFTER DELETE ON [odd "shop"] BEGIN INSERT INTO log VALUES ('removed'); END;
	CREATE VIEW broken AS SELECT * FROM missing;
	ANALYZE`

func TestARebuiltTableKeepsAllElse(t *testing.T) {
	t.Parallel()
	const shop, table = `odd "shop"`, `[odd "shop"]`
	s := attach(t, storetest.SQLite, untidySQLite)
	const others = "SELECT sql FROM sqlite_schema WHERE type <> 'table' AND sql NOT NULL AND name NOT GLOB '_cellarer*' ORDER BY name"
	const own = "SELECT sql FROM sqlite_schema WHERE name = '" + shop + "'"
	objects, _ := s.query(others)
	definition, _ := s.query(own)

	s.model(change(shop+".qty", `"type": "integer", "default": 1`))
	s.model(change("line.n", `"type": "integer"`))
	s.sql(others, objects)
	s.sql(own, strings.Replace(definition, "qty TEXT DEFAULT '0' /* NOT NULL, */ CHECK (qty <> 13)", "qty INTEGER /* NOT NULL, */ CHECK (qty <> 13) DEFAULT 1", 1))
	s.sql("SELECT id, quote(qty), quote(note), twice FROM "+table, "1|5|X'00FF'|10;7|10|1.0|20")
	s.sql("SELECT rowid, shop, quote(n) FROM line", "10|1|1;30|7|2;35|404|3")
	s.sql("SELECT qty FROM stock WHERE name = 'NUT'", "5")
	s.sql("SELECT count(*) > 0 FROM sqlite_stat1 WHERE idx = 'partly'", "1")
	s.sql("PRAGMA integrity_check", "ok")

	s.model(add(shop+".number", `"type": "counter"`))
	s.sql("SELECT count(*) FROM log", "0")
	s.sql("INSERT INTO "+table+" (name) VALUES ('New') RETURNING id, qty", "91|1")
	s.sql("SELECT what FROM log", "added")

	s.refuses("would break a constraint", change(shop+".name", `"type": "choice", "choices": ["a,b)"], "default": "a,b)"`), losing)
	s.refuses("the view stock", drop("property", shop+".shown"))
	s.refuses("the generated column loud", drop("property", shop+".note"), losing)
	s.refuses("generated column", change(shop+".loud", `"type": "integer"`), losing)
	s.refuses("a trigger on deleting from "+shop, drop("entity_type", "log"), losing)
	s.refuses("2 columns but 1 values", add("log.at", `"type": "text"`))
	s.model(drop("property", shop+".spare"), losing)
	s.model(drop("property", shop+".loud"))
	s.sql("SELECT count(*) FROM sqlite_schema WHERE sql LIKE '%spare%' OR sql LIKE '%loud%'", "0")
	s.sql("SELECT id, name, number FROM "+table+" ORDER BY id", "1|Nut|1;7|Bolt|2;91|New|<nil>")

	// Foreign keys are in force again.
	s.Call("delete_entities", `{"type": "odd \"shop\"", "ids": [7]}`)
	s.sql("SELECT shop FROM line", "1;404")
}

func TestStrictTablesAndThoseWithoutRowIDs(t *testing.T) {
	t.Parallel()
	s := attach(t, storetest.SQLite, `CREATE TABLE t (k TEXT PRIMARY KEY, a TEXT, b ANY) STRICT, WITHOUT ROWID;
		INSERT INTO t VALUES ('x', '2021-01-31', '01'), ('y', NULL, 1)`)
	s.model(change("t.a", `"type": "date"`), add("t.price", `"type": "decimal", "scale": 2, "default": 1.5`))
	s.sql("SELECT quote(b) FROM t", "'01';1")
	s.sql("SELECT wr, strict FROM pragma_table_list('t')", "1|1")
	s.holds("t.year(a)", `[2021,null]`)
	s.holds("t.price", `[1.5,1.5]`)
	s.fails("takes a date", "write_entities", `{"changes": [{"op": "update", "type": "t", "id": "x", "values": {"a": "soon"}}]}`)
}

const untidyPostgres = `
	CREATE SCHEMA "Odd.one";
	CREATE TYPE mood AS ENUM ('low', 'high');
	CREATE TABLE "Odd.one".shop (id serial PRIMARY KEY, name varchar(20) COLLATE "C" NOT NULL, qty int4 DEFAULT 2 CHECK (qty <> 13), price money, code char(3),
		mood mood DEFAULT 'low', seen timestamptz, lo int, hi int, touched int NOT NULL DEFAULT 0, CONSTRAINT ordered CHECK (lo < hi));
	CREATE INDEX partly ON "Odd.one".shop (lower(name)) WHERE qty > 0;
	CREATE INDEX by_code ON "Odd.one".shop (code);
	INSERT INTO "Odd.one".shop (name, qty, price, code, mood) VALUES ('Nut', 5, 1234.5, '7', 'high'), ('Bolt', 10, NULL, NULL, 'low');
	CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.touched = OLD.touched + 1; RETURN NEW; END';
	CREATE TRIGGER touching BEFORE UPDATE ON "Odd.one".shop FOR EACH ROW EXECUTE FUNCTION touch();
	CREATE TRIGGER asleep BEFORE UPDATE OF qty ON "Odd.one".shop FOR EACH ROW EXECUTE FUNCTION touch();
	ALTER TABLE "Odd.one".shop DISABLE TRIGGER asleep;
	CREATE VIEW stock WITH (security_barrier) AS SELECT name, qty FROM "Odd.one".shop WHERE qty > 1;
	CREATE VIEW total AS SELECT sum(qty) AS qty FROM stock;
	CREATE MATERIALIZED VIEW last_seen AS SELECT max(seen) FROM "Odd.one".shop;
	COMMENT ON VIEW stock IS 'On hand'; COMMENT ON COLUMN stock.qty IS 'Pieces';
	GRANT SELECT ON stock TO pg_monitor; GRANT SELECT (qty) ON total TO PUBLIC;
	ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO pg_signal_backend`

func TestARetypedColumnKeepsAllElse(t *testing.T) {
	t.Parallel()
	const shop, table = "Odd.one.shop", `"Odd.one".shop`
	s := attach(t, storetest.Postgres, untidyPostgres)
	const kept = `SELECT concat(relname, reloptions, coalesce(relacl, acldefault('r', relowner)), obj_description(oid), col_description(oid, 2), (SELECT max(attacl::text) FROM pg_attribute WHERE attrelid = oid))
		FROM pg_class WHERE relname IN ('stock', 'total', 'partly') UNION SELECT concat(pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1`
	before, _ := s.query(kept)

	s.model(change(shop+".qty", `"type": "decimal", "scale": 1`))
	s.model(change(shop+".name", `"length": 3`), losing)
	s.model(change(shop+".price", `"type": "float"`))
	s.model(change(shop+".code", `"type": "integer", "required": true, "default": 0`))
	s.model(change(shop+".mood", `"choices": ["low", "mid", "high"]`))
	s.model(change(shop+".lo", `"required": true, "default": 1`), add("$n", `"entity_type": "Odd.one.shop", "name": "number", "type": "counter"`))
	s.sql(kept, before)
	s.sql("SELECT name, qty::text, price, code, mood, lo, number, touched FROM "+table+" ORDER BY id", "Nut|5.0|1234.5|7|high|1|1|0;Bol|10.0|<nil>|0|low|1|2|0")
	s.sql("SELECT qty::text FROM total", "15.0")
	s.sql("SELECT DISTINCT collation for (name) FROM "+table, `"C"`)
	s.sql("INSERT INTO "+table+" (name) VALUES ('New') RETURNING id, qty::text, mood", "3|2.0|low")
	s.sql("UPDATE "+table+" SET mood = 'mid' WHERE id = 3 RETURNING touched", "1")
	s.sql("UPDATE "+table+" SET qty = 13", "check")

	s.refuses("materialized view", change(shop+".seen", `"type": "date"`))
	s.refuses("the constraint ordered", drop("property", shop+".hi"))
	s.refuses("the trigger asleep, the trigger touching", drop("property", shop+".touched"), losing)
	s.refuses("view stock depends on column qty", drop("property", shop+".qty"), losing)
	s.model(drop("index", "by_code"))
	s.model(`"delete": [`+item("entity_type", "stock", "")+","+item("entity_type", "total", "")+","+item("property", shop+".mood", "")+`]`, losing)
	s.sql("SELECT count(*) FROM pg_class WHERE relname IN ('stock', 'total', 'by_code')", "0")
}

func TestAReadOnlySourceTakesOnlyWordsAndFormulas(t *testing.T) {
	t.Parallel()
	s := attach(t, storetest.SQLite)
	s.host.Attach("fixed", storetest.SQLite.New(t, people), false)
	s.Client = s.host.Client("fixed", "Administrator")
	s.model(add("person.older", `"type": "formula", "formula": "age + 1"`), change("person.age", `"label": "Years", "type": "integer"`))
	s.model(change("person.older", `"formula": "age + 2"`))
	s.holds("person.older", `[38,null,9]`)
	for _, args := range []string{add("person.x", `"type": "text"`), change("person.age", `"type": "text"`), drop("property", "person.name"), drop("entity_type", "person"),
		create(item("entity_type", "pet", "")), create(item("index", "$i", `"entity_type": "person", "properties": ["age"]`))} {
		s.refuses("read-only", args, losing)
	}
	s.model(drop("property", "person.older"))
}
