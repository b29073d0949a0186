package expr

import (
	"fmt"

	"cellarer/host/model"
	"cellarer/host/value"
)

// postgresDate matches only days that exist, so that casting it cannot fail.
const postgresDate = `(?!0000)(?:[0-9]{4}-(?:(?:0?[13578]|1[02])-(?:0?[1-9]|[12][0-9]|3[01])|(?:0?[469]|11)-(?:0?[1-9]|[12][0-9]|30)|0?2-(?:0?[1-9]|1[0-9]|2[0-8]))` +
	`|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-0?2-29)` +
	`(?:[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,9})?)? ?(?:Z|UTC|[-+](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?)?)?`

const dateCure = "write it as '2021-01-31' or '2021-01-31T14:30:00', or use today() or now(); for a month or a year, compare month(…) or year(…)"

func (q *Query) asTime(t Term) Term {
	switch {
	case t.isTime():
		return t
	case t.constant:
		moment, ok := value.ParseMoment(t.literal.Text)
		if !ok || !t.is(model.Text) {
			return q.invalid(dateCure, "'%.40s' is not a date", t.literal)
		}
		if moment.HasClock {
			return q.constant(dateTimeType, value.Integer(moment.Micros))
		}
		return q.constant(dateType, value.Integer(moment.Micros))
	case t.isNumber() && q.postgres:
		return Term{Type: dateTimeType, sql: q.numberAsTime(t)}
	case !t.isLoose() && !t.isNumber():
		return q.invalid("", "%s is not a date", t.describe())
	case !q.postgres:
		return Term{Type: dateTimeType, sql: "cl_time(" + inDateOrder(t.property, t.sql) + ")"}
	}
	return Term{Type: dateTimeType, sql: yearFirstAsTime(`regexp_replace(regexp_replace(trim(` + q.inOrder(t) +
		`), '^([0-9]{1,2})\. ?([0-9]{1,2})\. ?([0-9]{4})', '\3-\2-\1'), '^([0-9]{4})[/.]([0-9]{1,2})[/.]', '\1-\2-')`)}
}

// inDateOrder reads the dates of a property, which may be nil, in the order that its column has them.
func inDateOrder(p *model.Property, sql string) string {
	if p == nil || p.DateOrder == value.NotInDoubt {
		return sql
	}
	return fmt.Sprintf("cl_settle_date(%s, %d)", sql, p.DateOrder)
}

func yearFirstAsTime(sql string) string {
	return "substring(" + sql + " from '^" + postgresDate + "$')::timestamptz::timestamp"
}

// numberAsTime reads a property on PostgreSQL as [value.Value.Moment] does. That
// names it many times, so a computed number, which may be large SQL, is Unix seconds.
func (q *Query) numberAsTime(t Term) string {
	unix := func(seconds string) string {
		return "to_timestamp(round(" + inside(seconds, "-62135596801", "253402300800") + ", 6))::timestamp"
	}
	x := q.exact(t)
	if t.stored == "" {
		return unix(x)
	}
	compact := yearFirstAsTime(`regexp_replace(trim_scale(` + x + `)::text, '^((?:19|2[0-9])[0-9]{2})([0-9]{2})([0-9]{2})$', '\1-\2-\3')`)
	bySize := fmt.Sprintf("CASE WHEN %[1]s BETWEEN 1721425.5 AND 5373483.5 THEN round((%[1]s - 2440587.5) * 86400, 3) "+
		"WHEN abs(%[1]s) < 1e11 THEN %[1]s WHEN abs(%[1]s) < 1e14 THEN %[1]s * 1e-3 ELSE %[1]s * 1e-6 END", x)
	return "coalesce(" + compact + ", " + unix(bySize) + ")"
}

// inCalendar is null where a time is outside the years 1 to 9999. PostgreSQL
// holds such times, and raises errors when it computes with some of them.
func (q *Query) inCalendar(t Term) Term {
	if !q.postgres || t.constant {
		return t
	}
	return Term{Type: t.Type, sql: inside(t.sql, "'0001-12-31 23:59:59.999999 BC'", "'10000-01-01'")}
}

func (q *Query) timeAsText(t Term) string {
	t = q.inCalendar(t)
	if t.is(model.Date) {
		return q.Pick("cl_iso("+t.sql+", 0)", "to_char("+t.sql+", 'YYYY-MM-DD')")
	}
	return q.Pick("cl_iso("+t.sql+", 1)", `rtrim(rtrim(to_char(`+t.sql+`, 'YYYY-MM-DD"T"HH24:MI:SS.US'), '0'), '.')`)
}

func (q *Query) day(t Term) Term {
	switch t = q.as(t, model.Date); {
	case t.is(model.Date):
		return t
	case t.constant:
		return q.constant(dateType, value.Integer(value.StartOfDay(t.literal.Int)))
	}
	return Term{Type: dateType, sql: q.Pick("cl_day("+t.sql+")", "("+t.sql+")::date"), coarsens: &t}
}

func (q *Query) dateTime(t Term) Term {
	switch t = q.as(t, model.DateTime); {
	case t.is(model.DateTime):
		return t
	case t.constant:
		return q.constant(dateTimeType, t.literal)
	}
	return Term{Type: dateTimeType, sql: q.Pick(t.sql, q.inCalendar(t).sql+"::timestamp")}
}
