package rights_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"cellarer/host/rights"
)

// world is a whole database in memory: schema, data, policy, shares and attachments.
type world struct {
	tables      []*table
	grants      []grant
	assignments []rights.Assignment
	shares      []share
	files       []file
}

type table struct {
	name    string
	textKey bool
	// columns are those beside the key, `id`.
	columns []column
	// parent is the column through which shares are inherited, if there is one.
	parent string
	title  string
	rows   []row
	// gone are the last values of rows that were deleted with history, while closed to nobody.
	gone []row
}

// column is one of [plainColumns], a reference to target, a list of references to items, or a formula.
type column struct{ name, target, items, onDelete, formula string }

// row holds each value as JSON.
type row map[string]string

const null = "null"

type grant struct {
	rights.Grant

	rule *rule
}

type share struct {
	table, id, who string
	level          rights.Level
}

type file struct{ id, table, entity, name string }

// plainColumn is a column that any table may have. The last of its values are
// those on which a careless expression fails.
type plainColumn struct {
	sql    string
	values []string
}

var plainColumns = map[string]plainColumn{
	"name":     {"text", []string{`"alpha"`, `"Beta"`, `"alpha gamma"`, `"12"`, `""`, `"50%\\"`, `"1e999"`, `"2021-02-30"`}},
	"owner":    {"text", []string{`"ann"`, `"ann"`, `"bob"`}},
	"note":     {"text", []string{`"gamma"`, `"delta"`, `"2021-03-04"`, `"true"`, `"99999999999999999999"`, `"{"`, fmt.Sprintf(`"%03000d"`, 7)}},
	"password": {"text", []string{`"alpha"`, `"hunter2"`}},
	"amount":   {"bigint", []string{"0", "1", "2", "3", "7", "-5", "4000000000", "-9007199254740991"}},
	"price":    {"numeric(12,2)", []string{"0", "0.1", "2.5", "19.99", "-9999999999.99"}},
	"due":      {"date", []string{`"2021-01-01"`, `"2021-02-28"`, `"2024-02-29"`, `"0001-01-01"`, `"9999-12-31"`}},
	"open":     {"boolean", []string{"true", "true", "false"}},
	"doc":      {"json", []string{`{"a":1}`, `{"a":"alpha"}`, `[1,2]`, `{"a":{"b":1e400}}`}},
	// These have [designs].
	"tags":   {"list", []string{`["alpha"]`, `["gamma","ann"]`, `["12","Beta","12"]`}},
	"motto":  {"object", []string{`{"en":"alpha"}`, `{"cs":"gamma"}`, `{"cs":"ann","en":"12"}`}},
	"scan":   {"object", []string{`{"name":"a.txt","text":"hello"}`}},
	"body":   {"text", []string{`"alpha"`, `"gamma delta"`}},
	"stage":  {"text", []string{`"alpha"`, `"won"`}},
	"serial": {"bigint", []string{"1", "2", "12"}},
}

var (
	plainNames = slices.Sorted(maps.Keys(plainColumns))
	// tableNames are alike, so that a hint could give a hidden one away.
	tableNames = []string{"team", "teams", "deal", "deals", "memo"}
	holders    = []string{"ann", "ann", "group:sales", "signed_in", "public", "rights:desk", "bob", "group:audit"}
	sharers    = []string{"ann", "ann", "group:sales", "bob", "group:audit", "signed_in", "public"}
)

// mostID is the highest id of a row that a world begins with.
const mostID = 9

// dice makes every choice of one trial.
type dice struct {
	*rand.Rand

	serial int
}

func pick[T any](d *dice, among []T) T { return among[d.IntN(len(among))] }

func (d *dice) one(of ...string) string { return pick(d, of) }

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

// fresh returns a number that no row or file has had.
func (d *dice) fresh() int {
	d.serial++
	return 100 + d.serial
}

func (r row) get(name string) string {
	if v, ok := r[name]; ok {
		return v
	}
	return null
}

func (t *table) id(n int) string {
	if t.textKey {
		return `"k` + strconv.Itoa(n) + `"`
	}
	return strconv.Itoa(n)
}

func (t *table) find(id string) row {
	if at := slices.IndexFunc(t.rows, func(r row) bool { return r["id"] == id }); at >= 0 {
		return t.rows[at]
	}
	return nil
}

func (t *table) column(name string) (column, bool) {
	at := slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
	if at < 0 {
		return column{}, false
	}
	return t.columns[at], true
}

func (w *world) table(name string) *table {
	if at := slices.IndexFunc(w.tables, func(t *table) bool { return t.name == name }); at >= 0 {
		return w.tables[at]
	}
	return nil
}

// link is a reference, seen from its target.
type link struct {
	from *table
	column
}

func (w *world) linksTo(t *table) (links []link) {
	for _, from := range w.tables {
		for _, c := range from.columns {
			if c.target == t.name {
				links = append(links, link{from, c})
			}
		}
	}
	return links
}

// clone shares the rows, which are replaced and never changed.
func (w *world) clone() *world {
	other := &world{grants: slices.Clone(w.grants), assignments: w.assignments, shares: slices.Clone(w.shares), files: slices.Clone(w.files)}
	for _, t := range w.tables {
		same := *t
		same.columns, same.rows, same.gone = slices.Clone(t.columns), slices.Clone(t.rows), slices.Clone(t.gone)
		other.tables = append(other.tables, &same)
	}
	return other
}

func (d *dice) world() *world {
	w := &world{assignments: []rights.Assignment{{Group: "desk", To: d.one("ann", "group:sales", "bob")}}}
	for _, at := range d.Perm(len(tableNames))[:2+d.IntN(3)] {
		d.addTable(w, tableNames[at])
	}
	d.addFormulas(w)
	for range 2 + d.IntN(3*len(w.tables)) {
		w.grants = append(w.grants, d.grant(w))
	}
	for range d.IntN(2) * d.IntN(10) {
		d.share(w, pick(d, w.tables))
	}
	for range d.IntN(5) {
		d.attach(w, pick(d, w.tables))
	}
	return w
}

func (d *dice) addTable(w *world, name string) {
	t := &table{name: name, textKey: d.chance(25)}
	w.tables = append(w.tables, t)
	for _, plain := range plainNames {
		if _, designed := designs[plain]; d.chance(60) && (!designed || d.chance(60)) {
			t.columns = append(t.columns, column{name: plain})
		}
	}
	for _, target := range w.tables {
		if d.chance(50) {
			t.columns = append(t.columns, column{name: target.name + "_id", target: target.name, onDelete: d.one("NO ACTION", "CASCADE", "SET NULL")})
			if d.chance(50) {
				t.parent = target.name + "_id"
			}
		}
		if d.chance(25) {
			t.columns = append(t.columns, column{name: target.name + "_ids", items: target.name, onDelete: d.one("refuse", "set_null")})
		}
	}
	for id := 1; id <= mostID; id++ {
		if d.chance(60) {
			t.rows = append(t.rows, d.row(w, t, id))
		}
	}
}

func (d *dice) row(w *world, t *table, id int) row {
	r := row{"id": t.id(id)}
	for _, c := range t.columns {
		if c.formula == "" {
			r[c.name] = d.value(w, c)
		}
	}
	return r
}

func (d *dice) value(w *world, c column) string {
	switch target := w.table(c.target + c.items); {
	case d.chance(15) || target != nil && len(target.rows) == 0 || c.formula != "":
		return null
	case c.name == "scan":
		return d.scan()
	case c.items != "":
		return d.items(target)
	case target != nil:
		return pick(d, target.rows)["id"]
	}
	return pick(d, plainColumns[c.name].values)
}

func (d *dice) grant(w *world) grant {
	t := pick(d, w.tables)
	g := grant{Grant: rights.Grant{Type: t.name, To: pick(d, holders), Can: rights.Read}}
	if g.To != "public" {
		g.Can = pick(d, []rights.Actions{rights.Read, rights.AllActions, rights.AllActions, rights.Actions(1 + d.IntN(15))})
	}
	if d.chance(75) {
		g.rule = d.rule(w, t, 2)
		g.Where = g.rule.text("")
	}
	for _, c := range t.columns {
		if lists := []*[]string{&g.Hide, &g.Hide, &g.Mask, &g.Mask, &g.ReadOnly}; d.chance(30) {
			list := pick(d, lists)
			*list = append(*list, c.name)
		}
	}
	if d.chance(3) {
		return grant{Grant: rights.Grant{Type: "*", To: g.To, Can: g.Can}}
	}
	return g
}
