package expr

import (
	"slices"
	"strconv"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
)

// postgresGroups returns a subquery with the groups' keys and aggregates, as c0, c1…
// from is the FROM and WHERE clauses of the rows.
func (g *Groups) postgresGroups(from string) string {
	q := g.row.Query
	byDay := g.beginsByDay()
	var first, second []string
	for i, key := range g.keys {
		column := "g.c" + strconv.Itoa(i)
		switch b := key.bucket; {
		case b == nil:
			first, second = append(first, key.sql), append(second, column)
		case byDay:
			first = append(first, "("+key.coarsens.sql+")::date")
			second = append(second, periodStart(b, q.inCalendar(Term{Type: dateType, sql: column})))
		default:
			first = append(first, periodStart(b, b.time))
		}
	}
	for _, f := range g.folds {
		first, second = append(first, f.sql(q)), append(second, f.ofParts("g.c"+strconv.Itoa(len(first))))
	}
	if !byDay {
		return g.grouped(first, from)
	}
	return g.grouped(second, " FROM "+g.grouped(first, from))
}

func periodStart(b *bucket, time Term) string {
	return "date_trunc('" + postgresPeriods[b.period].unit + "', (" + time.sql + ")::timestamp)"
}

// beginsByDay reports whether to group by days, and those groups by their periods. It spares
// each row the calendar, and pays unless another key could make a group of nearly every row.
func (g *Groups) beginsByDay() bool {
	isPeriod := func(key Term) bool { return key.bucket != nil }
	hasMany := func(key Term) bool {
		return !isPeriod(key) && !key.is(model.Boolean) && (key.property == nil || key.property.Choices == nil || key.Type.List)
	}
	return slices.ContainsFunc(g.keys, isPeriod) && !slices.ContainsFunc(g.keys, hasMany) &&
		!slices.ContainsFunc(g.folds, func(f fold) bool { return f.Op == store.CountDistinct })
}

// ofParts writes the aggregate over a column that holds it for parts of a group.
func (f fold) ofParts(column string) string {
	switch f.Op {
	case store.Min:
		return "min(" + column + ")"
	case store.Max:
		return "max(" + column + ")"
	case store.Sum:
		return "sum(" + column + ")"
	}
	return "sum(" + column + ")::int8"
}

func (g *Groups) grouped(columns []string, from string) string {
	var names, positions []string
	for i := range columns {
		names = append(names, "c"+strconv.Itoa(i))
	}
	for i := range g.keys {
		positions = append(positions, strconv.Itoa(i+1))
	}
	if positions != nil {
		from += " GROUP BY " + strings.Join(positions, ", ")
	}
	return "(SELECT " + strings.Join(columns, ", ") + from + ") g(" + strings.Join(names, ", ") + ")"
}
