package entities_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"cellarer/host/entities"
	"cellarer/host/rights"
	"cellarer/host/store/storetest"
)

// benchOrders is the orders of cmd/bench, as many as the script is formatted with, and a type that cascades from them.
const benchOrders = `
	CREATE TABLE customers (id integer PRIMARY KEY); CREATE TABLE rare (id integer PRIMARY KEY);
	CREATE TABLE orders (id AUTO PRIMARY KEY, customer integer NOT NULL REFERENCES customers, status text NOT NULL, day date NOT NULL,
		quantity integer NOT NULL, total numeric(10,2) NOT NULL, note text);
	CREATE INDEX orders_customer ON orders (customer, day);
	CREATE TABLE lines (id integer PRIMARY KEY, "order" integer REFERENCES orders ON DELETE CASCADE); CREATE INDEX lines_order ON lines ("order");
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) INSERT INTO customers SELECT i FROM n;
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO orders SELECT -i, 1 + i %% 1000, 'new', '2026-01-01', 1, 9.99, 'a note of a few words' FROM n`

func benchChanges(n int, change func(i int) string) string {
	changes := make([]string, n)
	for i := range changes {
		changes[i] = change(i)
	}
	return `{"changes":[` + strings.Join(changes, ",") + "]}"
}

func benchOrder(op string, id any) func(int) string {
	return func(i int) string {
		return fmt.Sprintf(`{"op":%q,"type":"orders","values":{"id":%v,"customer":%d,"status":"paid","day":"2026-02-01","quantity":2,"total":12.50,"note":"six or seven words of a note"}}`, op, id, 1+i*37%1000)
	}
}

func onEachEngine(b *testing.B, run func(*testing.B, storetest.Engine)) {
	for _, engine := range []storetest.Engine{storetest.SQLite, storetest.Postgres} {
		b.Run(engine.Name, func(b *testing.B) { run(b, engine) })
	}
}

// BenchmarkWrite gives the time for each entity of a write, of reading its history and of undoing it. None is to grow with their number.
func BenchmarkWrite(b *testing.B) {
	onEachEngine(b, func(b *testing.B, engine storetest.Engine) {
		const orders = 20_000
		d := newDesk(b, engine, fmt.Sprintf(benchOrders, orders), "INSERT INTO lines SELECT id, id FROM orders WHERE id < -10000", "ANALYZE")
		each := func(format string) func(int) string {
			return func(i int) string { return fmt.Sprintf(format, -1-i) }
		}
		for _, n := range []int{1, 500, entities.MaxChanges} {
			for _, c := range [][2]string{
				{"create", benchChanges(n, benchOrder("create", "null"))},
				{"update", benchChanges(n, each(`{"op":"update","type":"orders","id":%d,"values":{"status":"paid"}}`))},
				{"set", benchChanges(n, each(`{"op":"update","type":"orders","id":%d,"set":{"quantity":"quantity + 1"}}`))},
				{"one-entity", benchChanges(n, each(`{"op":"update","type":"orders","id":-1,"values":{"quantity":%d}}`))},
				{"upsert", benchChanges(n, func(i int) string { return benchOrder("upsert", 1_000_000*(i%2)-1-i)(i) })},
				{"filter", fmt.Sprintf(`{"changes":[{"op":"update","type":"orders","filter":"id >= -%d","expect":%[1]d,"set":{"total":"total * 1.1"}}]}`, n)},
				{"delete", benchChanges(n, each(`{"op":"delete","type":"orders","id":%d}`))},
				{"delete-filter", fmt.Sprintf(`{"changes":[{"op":"delete","type":"orders","filter":"id >= -%d","expect":%[1]d}]}`, n)},
				{"cascade", fmt.Sprintf(`{"changes":[{"op":"delete","type":"orders","filter":"id <= -%d","expect":%d}]}`, orders+1-n, n)},
			} {
				b.Run(fmt.Sprint(c[0], "/", n), func(b *testing.B) { benchWriteAndUndo(b, d, c[1], n) })
			}
		}
	})
}

func benchWriteAndUndo(b *testing.B, d *desk, args string, n int) {
	spent := map[string]time.Duration{}
	timed := func(tool, args string) string {
		defer func(began time.Time) { spent[tool] += time.Since(began) }(time.Now())
		return d.must("ann", tool, args)
	}
	for b.Loop() {
		change := `{"change_id":"` + timed("write_entities", args) + `"}`
		timed("get_history", change)
		timed("undo_change", change)
	}
	b.ReportMetric(float64(spent["write_entities"].Microseconds())/float64(b.N*n), "write-µs/entity")
	b.ReportMetric(float64(spent["undo_change"].Microseconds())/float64(b.N*n), "undo-µs/entity")
	b.ReportMetric(float64(spent["get_history"].Microseconds())/float64(b.N), "history-µs/page")
}

// benchHistory is a million entries: half in one change, and half in one each, of which 10,000 are about order -1.
const benchHistory = `
	WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 500000)
		INSERT INTO _cellarer_changes (id, at, actor, client, tool, partial) SELECT 'c' || (1000000 + i), 1767225600000000 + CAST(i AS bigint) * 60000000, 'ann', '', 'bench', 0 FROM n;
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000),
		e(i, id) AS (SELECT i, CASE WHEN i > 500000 AND i % 50 = 0 THEN -1 ELSE -1 - i % 100000 END FROM n)
		INSERT INTO _cellarer_history (change, step, subject, op, type, entity, locator, before, after)
		SELECT 'c' || (1000000 + CASE WHEN i > 500000 THEN i - 500000 ELSE 0 END), CASE WHEN i > 500000 THEN 1 ELSE i END,
			'entity', 'update', 'orders', '' || id, '{"id":' || id || '}', '{"quantity":1}', '{"quantity":2}' FROM e`

func BenchmarkHistoryPage(b *testing.B) {
	onEachEngine(b, func(b *testing.B, engine storetest.Engine) {
		d := newDesk(b, engine, fmt.Sprintf(benchOrders, 100_000))
		d.Grant("db", rights.Grant{Type: "orders", To: "bob", Can: rights.Read, Where: "customer <= 100"})
		d.Grant("db", rights.Grant{Type: "rare", To: "bob", Can: rights.Read})
		storetest.Exec(b, d.location, benchHistory)
		d.must("ann", "write_entities", `{"changes":[{"op":"create","type":"rare"}]}`)
		d.must("ann", "get_history", `{}`)
		storetest.Exec(b, d.location, deskPick(engine, "", "VACUUM ANALYZE"))
		for _, user := range []string{"ann", "bob"} {
			for _, c := range [][2]string{
				{"oldest", `"limit":20`}, {"newest", `"newest_first":true`}, {"type", `"type":"orders"`}, {"rare-type", `"type":"rare"`},
				{"large-change", `"change_id":"c1000000","newest_first":true`},
				{"entity", `"type":"orders","id":-7`}, {"busy-entity", `"type":"orders","id":-1`}, {"day", `"actor":"ann","since":"2026-12-01","until":"2026-12-01"`},
			} {
				first, err := d.ask(user, "get_history", "{"+c[1]+"}")
				d.Check(err)
				cursor := regexp.MustCompile(`"next_cursor":("[^"]*")`).FindStringSubmatch(first)[1]
				for page, args := range []string{"{" + c[1] + "}", "{" + c[1] + `,"cursor":` + cursor + "}"} {
					b.Run(fmt.Sprint(user, "/", c[0], "/page", page+1), func(b *testing.B) {
						for b.Loop() {
							d.must(user, "get_history", args)
						}
					})
				}
			}
		}
	})
}
