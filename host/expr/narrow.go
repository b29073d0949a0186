package expr

import (
	"fmt"
	"math"
	"strings"
	"time"

	"cellarer/host/model"
	"cellarer/host/value"
)

// A SQLite column may hold anything, so it is compared through a function, and
// that hides it from its indexes. This file puts a test of the bare column in
// front, which admits at least the rows that the exact test does.

func (q *Query) narrow(column Term, bounds []bound, exact string) string {
	for _, b := range bounds {
		if !b.term.constant || b.term.isNull() {
			return exact
		}
	}
	switch first := bounds[0]; {
	case column.isTime() && column.property.Indexed:
		return All(q.narrowTimes(column.stored, bounds), exact)
	case column.is(model.Decimal) && !column.property.Indexed:
		return exact
	case first.operator == "=" && !column.is(model.Decimal):
		return q.narrowToList(column, []Term{first.term}, exact)
	case !column.isNumber() || column.property.Tight || !first.term.isNumber() || !bounds[len(bounds)-1].term.isNumber():
		return exact
	case column.is(model.Decimal):
		return All(q.narrowDecimals(column, bounds), exact)
	}
	conditions := []string{"(" + column.stored + " < '')"} // text sorts after every number
	for _, b := range bounds {
		conditions = append(conditions, "("+column.stored+" "+b.operator+" "+b.term.sql+")")
	}
	return All(conditions...)
}

// narrowToList lists the ways in which the column could hold each item.
func (q *Query) narrowToList(column Term, items []Term, exact string) string {
	var spellings []string
	switch {
	case (column.is(model.Integer) || column.is(model.Float)) && items[0].isNumber():
		for _, item := range items {
			spellings = append(spellings, item.sql)
		}
		exact = True // its affinity leaves no number stored as text
	case column.is(model.UUID) && items[0].is(model.UUID) && column.property.Indexed && len(items) <= mostSpelled:
		for _, item := range items {
			id, _ := item.literal.UUID()
			for _, spelling := range value.Spellings(id) {
				spellings = append(spellings, q.Bind(spelling))
			}
		}
	default:
		return exact
	}
	if len(spellings) == 1 {
		return "(" + column.stored + " = " + spellings[0] + ")"
	}
	return All("("+column.stored+" IN ("+strings.Join(spellings, ", ")+"))", exact)
}

// mostSpelled is how many UUIDs are looked up by an index, at seven arguments each.
const mostSpelled = 2000

func (q *Query) narrowDecimals(column Term, bounds []bound) string {
	var conditions []string
	for _, b := range bounds {
		x := b.term.literal.Number().Float()
		slack := math.Abs(x) * 1e-13
		if column.Type.Scale != value.FreeScale {
			slack += math.Pow10(-column.Type.Scale)
		}
		if b.operator[0] != '<' {
			conditions = append(conditions, "("+column.stored+" >= "+q.Bind(value.Real(x-slack))+")")
		}
		if b.operator[0] != '>' {
			conditions = append(conditions, "("+column.stored+" <= "+q.Bind(value.Real(x+slack))+")")
		}
	}
	return All(conditions...)
}

// narrowTimes admits text that begins with an ISO date near the bounds, and all
// that is spelled otherwise. In a tidy column the other ranges are empty, and
// cost one look into the index each. No bound looks like a number, which the
// column's affinity would convert.
func (q *Query) narrowTimes(column string, bounds []bound) string {
	const zones = 2 * value.Day
	from, to := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2099, 12, 31, 0, 0, 0, 0, time.UTC)
	for _, b := range bounds {
		if t := time.UnixMicro(b.term.literal.Int - zones).UTC(); b.operator[0] != '<' && t.After(from) {
			from = t
		}
		if t := time.UnixMicro(b.term.literal.Int + zones + value.Day).UTC(); b.operator[0] != '>' && t.Before(to) {
			to = t
		}
	}
	between := func(low, high string) string { return "(" + column + " BETWEEN " + low + " AND " + high + ")" }
	text := func(format string, args ...any) string { return q.Bind(value.Text(fmt.Sprintf(format, args...))) }
	return Any(
		// Whole months, because the day may lack its zero.
		between(text("%s-", from.Format("2006-01")), text("%s-~", to.Format("2006-01"))),
		// 2021-1-5 sorts before October, and 2021-2-5, 2021.02.05 and 2021/02/05 after December.
		between(text("%04d-1-", from.Year()), text("%04d-1-~", from.Year())),
		between(text("%04d-1-", to.Year()), text("%04d-1-~", to.Year())),
		between(text("%04d-2", to.Year()), text("%04d/~", to.Year())),
		between(text("%04d-2", from.Year()), text("%04d/~", from.Year())),
		between("-9e999", "'1900-'"), // numbers, and dates that begin with a day up to the 19th
		between("''", "'-~'"),        // leading spaces, where the affinity has made that bound text
		between("'199:'", "'200-'"),  // the 2nd and the 20th
		between("'209:'", "x''"),     // later days, and months' names
	)
}
