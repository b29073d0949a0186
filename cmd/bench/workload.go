package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize  = 20
	batchSize = 500
	// rareWords is how many of the least frequent words workload 4 asks for.
	rareWords = 1000
)

// draw is what is random in one call.
type draw struct {
	id     int
	orders []order
}

// workload is one kind of call: how Cellarer is asked, how a peer is, and what is right.
type workload struct {
	name, title string
	// slow says that a call is better told in milliseconds than in calls a second.
	slow bool
	// adds is the number of orders that a call adds.
	adds int
	draw func(*rand.Rand) draw

	tool      string
	arguments func(draw) string

	// sql is the peers' statement on each engine, with params as $1, $2 and so on.
	sql    map[string]string
	params func(draw) []any

	// want is nil for a write, which is checked by counting the orders.
	want func(draw) []row
}

// workloadNames lists the shop's workloads, then the other measurements.
func workloadNames() []string {
	var names []string
	for _, w := range new(shop).workloads() {
		names = append(names, w.name)
	}
	return append(names, floorName, "4t", "rights", "advice", "import")
}

func (s *shop) workloads() []workload {
	return []workload{s.oneOrder(), s.latestOrders(), s.byMonth(), s.ownerByMonth(), s.rareWord(), s.addOrder(), s.addOrders()}
}

func between(low, high int) func(*rand.Rand) draw {
	return func(random *rand.Rand) draw { return draw{id: low + random.IntN(high-low+1)} }
}

func theID(d draw) []any { return []any{d.id} }

func onBoth(statement string) map[string]string {
	return map[string]string{sqliteName: statement, postgresName: statement}
}

func (s *shop) orderRow(id int) row {
	r := row{"id": id}
	for i, value := range s.values(s.orders[id-1]) {
		r[orderColumns[i]] = value
	}
	return r
}

func (s *shop) oneOrder() workload {
	return workload{
		name: "1", title: "one order by its id", draw: between(1, len(s.orders)),
		tool:      "get_entity",
		arguments: func(d draw) string { return `{"type":"orders","id":` + strconv.Itoa(d.id) + `}` },
		sql:       onBoth(`SELECT * FROM orders WHERE id = $1`), params: theID,
		want: func(d draw) []row { return []row{s.orderRow(d.id)} },
	}
}

func (s *shop) latestOrders() workload {
	return workload{
		name: "2", title: "a customer's latest 20 orders", draw: between(1, s.customers),
		tool: "search_entities",
		arguments: func(d draw) string {
			return `{"type":"orders","filter":"customer_id = :c","params":{"c":` + strconv.Itoa(d.id) + `},"count":false,"limit":20,` +
				`"props":["ordered_on","status","total","customer_id.name as customer"],"sort":["ordered_on desc","id desc"]}`
		},
		sql: onBoth(`SELECT o.id, o.ordered_on, o.status, o.total, c.name AS customer FROM orders o JOIN customers c ON c.id = o.customer_id ` +
			`WHERE o.customer_id = $1 ORDER BY o.ordered_on DESC, o.id DESC LIMIT 20`),
		params: theID,
		want: func(d draw) []row {
			var rows []row
			for _, id := range slices.Backward(s.byCustomer[d.id]) {
				o := s.orderRow(id)
				rows = append(rows, row{"id": id, "ordered_on": o["ordered_on"], "status": o["status"], "total": o["total"], "customer": customerName(d.id)})
			}
			return rows[:min(len(rows), pageSize)]
		},
	}
}

const monthlyArguments = `"type":"orders","group_by":["month(ordered_on) as month"],"measures":["count(*) as n","sum(total) as revenue"],"sort":["month"],"limit":100`

// monthlySQL groups by day first on PostgreSQL, which saves a function call on each row.
func monthlySQL(where string) map[string]string {
	return map[string]string{
		sqliteName: `SELECT substr(ordered_on, 1, 7) AS month, count(*) AS n, round(sum(total), 2) AS revenue FROM orders ` + where + ` GROUP BY 1 ORDER BY 1`,
		postgresName: `SELECT to_char(ordered_on, 'YYYY-MM') AS month, sum(n) AS n, sum(revenue) AS revenue FROM ` +
			`(SELECT ordered_on, count(*) AS n, sum(total) AS revenue FROM orders ` + where + ` GROUP BY 1) days GROUP BY 1 ORDER BY 1`,
	}
}

// monthlyRows sums the orders of one owner, or of all for owner 0.
func (s *shop) monthlyRows(owner int) []row {
	var rows []row
	var month string
	var n, cents int64
	flush := func() {
		if n > 0 {
			rows = append(rows, row{"month": month, "n": n, "revenue": amount(cents)})
		}
	}
	for _, o := range s.orders {
		if owner != 0 && ownerOf(int(o.customer)) != owner {
			continue
		}
		if m := s.days[o.day][:len("2006-01")]; m != month {
			flush()
			month, n, cents = m, 0, 0
		}
		n, cents = n+1, cents+int64(o.cents)
	}
	flush()
	return rows
}

func (s *shop) byMonth() workload {
	return workload{
		name: "3", title: "count and sum by month", slow: true, draw: between(0, 0),
		tool:      "aggregate_entities",
		arguments: func(draw) string { return "{" + monthlyArguments + "}" },
		sql:       monthlySQL(""), params: func(draw) []any { return nil },
		want: func(draw) []row { return s.monthlyRows(0) },
	}
}

func (s *shop) ownerByMonth() workload {
	return workload{
		name: "3b", title: "the same for one owner", slow: true, draw: between(1, employees),
		tool: "aggregate_entities",
		arguments: func(d draw) string {
			return fmt.Sprintf(`{%s,"filter":"owner_id = :o","params":{"o":%d}}`, monthlyArguments, d.id)
		},
		sql: monthlySQL("WHERE owner_id = $1"), params: theID,
		want: func(d draw) []row { return s.monthlyRows(d.id) },
	}
}

// rareWord has the peers find the page and the count in one scan that ignores case.
func (s *shop) rareWord() workload {
	const page = `SELECT *, (SELECT count(*) FROM found) AS count FROM found ORDER BY id LIMIT 20`
	return workload{
		name: "4", title: "orders with a rare word, counted", slow: true, draw: between(vocabulary-rareWords, vocabulary-1),
		tool: "search_entities",
		arguments: func(d draw) string {
			return `{"type":"orders","query":"` + s.words[d.id] + `","sort":["id"],"limit":20}`
		},
		sql: map[string]string{
			sqliteName:   `WITH found AS MATERIALIZED (SELECT * FROM orders WHERE note LIKE $1) ` + page,
			postgresName: `WITH found AS MATERIALIZED (SELECT * FROM orders WHERE lower(note) LIKE $1) ` + page,
		},
		params: func(d draw) []any { return []any{"%" + s.words[d.id] + "%"} },
		want: func(d draw) []row {
			var rows []row
			for i := range s.orders {
				if o := &s.orders[i]; slices.Contains(o.words[:o.length], uint16(d.id)) {
					rows = append(rows, s.orderRow(i+1))
				}
			}
			for _, r := range rows {
				r["count"] = len(rows)
			}
			return rows[:min(len(rows), pageSize)]
		},
	}
}

// adding is what the two writing workloads share.
func (s *shop) adding(name, title string, n int) workload {
	const change = `{"op":"create","type":"orders","values":{"customer_id":%d,"owner_id":%d,"product_id":%d,` +
		`"status":"%s","ordered_on":"%s","quantity":%d,"total":%.2f,"note":"%s"}},`
	return workload{
		name: name, title: title, adds: n, slow: n > 1,
		draw: func(random *rand.Rand) draw { return draw{orders: s.drawOrders(random, n)} },
		tool: "write_entities",
		arguments: func(d draw) string {
			text := []byte(`{"changes":[`)
			for _, o := range d.orders {
				text = fmt.Appendf(text, change, s.values(o)...)
			}
			return string(text[:len(text)-1]) + "]}"
		},
	}
}

var insertOrders = "INSERT INTO orders (" + strings.Join(orderColumns, ", ") + ") "

func (s *shop) addOrder() workload {
	w := s.adding("5", "add one order", 1)
	w.sql = onBoth(insertOrders + `VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`)
	w.params = func(d draw) []any { return s.values(d.orders[0]) }
	return w
}

// addOrders gives the peers one statement, with all the rows in one parameter.
func (s *shop) addOrders() workload {
	w := s.adding("6", "add 500 orders", batchSize)
	w.sql = map[string]string{
		sqliteName: insertOrders + `SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5, value->>6, value->>7 FROM json_each($1)`,
		postgresName: insertOrders + `SELECT (v->0)::int, (v->1)::int, (v->2)::int, v->>3, (v->>4)::date, (v->5)::int, (v->6)::numeric, v->>7 ` +
			`FROM jsonb_array_elements($1::text::jsonb) v`,
	}
	w.params = func(d draw) []any {
		rows := make([][]any, len(d.orders))
		for i, o := range d.orders {
			rows[i] = s.values(o)
		}
		return []any{jsonText(rows)}
	}
	return w
}

// jsonText encodes values that are known to be encodable.
func jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
