package expr

import (
	"slices"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// Groups compiles an aggregation in two parts: a scan that gives keys and
// aggregates, and a SELECT over its groups.
type Groups struct {
	row *Row
	// keys and folds are the scan's columns c0, c1…
	keys    []Term
	storeBy []store.Key
	folds   []fold
	named   []namedTerm
}

type namedTerm struct {
	expression *Expression
	term       Term
}

// Group starts an aggregation of the row. Add every key before any measure.
func (r *Row) Group() *Groups { return &Groups{row: r} }

func (g *Groups) nextColumn() string { return "g.c" + strconv.Itoa(len(g.keys)+len(g.folds)) }

// Key groups by an expression, and returns its value for a group.
func (g *Groups) Key(e *Expression) Term {
	q := g.row.Query
	t := q.groupKey(g.row.Value(e))
	by := store.Key{}
	key := Term{Type: t.Type, sql: g.nextColumn(), approximate: t.approximate, property: t.property, products: t.products}
	switch b := t.bucket; {
	case b == nil:
	case q.postgres:
		key = q.period(b.period, Term{Type: dateTimeType, sql: key.sql})
	case b.time.stored != "":
		t.sql, by = b.time.stored, store.Key{ByPeriod: true, Period: b.period, OwnZone: b.time.is(model.Date)}
	}
	g.keys, g.storeBy, g.named = append(g.keys, t), append(g.storeBy, by), append(g.named, namedTerm{e, key})
	return key
}

// Measure compiles an expression over groups. Later ones may use its name.
func (g *Groups) Measure(e *Expression) Term {
	t := g.row.Query.within(e, func() Term { return scope{g.row, g}.compile(e.root) })
	g.named = append(g.named, namedTerm{e, t})
	return t
}

// Having compiles a condition on groups.
func (g *Groups) Having(e *Expression) string {
	return g.row.Query.within(e, func() Term { return boolean(scope{g.row, g}.condition(e.root)) }).sql
}

// Aggregates reports whether any measure so far has an aggregate in it.
func (g *Groups) Aggregates() bool { return len(g.folds) > 0 }

func (g *Groups) known(n *node) (Term, bool) {
	for _, named := range g.named {
		if n.calls(named.expression.Name) || n.same(named.expression.root) {
			return named.term, true
		}
	}
	return Term{}, false
}

// calls reports whether the node is just this name.
func (n *node) calls(name string) bool {
	return n.kind == nodePath && len(n.path) == 1 && model.FoldName(n.path[0]) == model.FoldName(name)
}

// Calls reports whether the expression is just this name.
func (e *Expression) Calls(name string) bool { return e.root.calls(name) }

// Position returns the number that the expression is, if it is no more than a whole number.
func (e *Expression) Position() (int, bool) {
	n, err := strconv.Atoi(e.root.text)
	return n, err == nil && e.root.kind == nodeNumber
}

func (g *Groups) fold(f fold) Term {
	at := slices.IndexFunc(g.folds, func(have fold) bool { return have.Fold == f.Fold && have.input == f.input })
	if at >= 0 {
		f.result.sql = g.folds[at].result.sql
		return f.result
	}
	f.result.sql = g.nextColumn()
	g.folds = append(g.folds, f)
	return f.result
}

// Count returns the number of entities in a group.
func (g *Groups) Count() Term {
	return g.fold(fold{Fold: store.Fold{Op: store.CountRows}, result: Term{Type: integerType}})
}

// RowIDs returns, on SQLite, a group's rowids as a JSON array, or null if they are many.
func (g *Groups) RowIDs() string {
	return g.fold(fold{Fold: store.Fold{Op: store.Gather}, input: g.row.Alias + "." + model.RowID}).sql
}

// Statement selects columns from the groups of the rows that meet where. rest
// is what follows its FROM clause.
func (g *Groups) Statement(columns, where, rest string) store.Statement {
	q := g.row.Query
	from := " FROM " + g.row.Tables() + " WHERE " + where
	if q.postgres {
		return q.Statement("SELECT " + columns + " FROM " + g.postgresGroups(from) + rest)
	}
	var scanned []string
	for _, key := range g.keys {
		scanned = append(scanned, key.sql)
	}
	grouping := &store.Grouping{Keys: g.storeBy, Alias: g.row.Alias}
	for _, f := range g.folds {
		if grouping.Folds = append(grouping.Folds, f.Fold); f.Op != store.CountRows {
			scanned = append(scanned, f.input)
		}
	}
	if scanned == nil {
		scanned = []string{"NULL"}
	}
	if g.row.Type.RowID {
		grouping.Table = g.row.Type.Table
	}
	scan := q.Statement("SELECT " + strings.Join(scanned, ", ") + from)
	grouping.Scan, grouping.Args = scan.SQL, scan.Args
	statement := q.Statement("SELECT " + columns + " FROM " + grouping.Subquery() + " g" + rest)
	statement.Grouping = grouping
	return statement
}
