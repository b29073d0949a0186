package expr

import (
	"strconv"

	"cellarer/host/model"
	"cellarer/host/value"
)

// maxShift is how many days a time may be moved. Further gives null, which
// keeps PostgreSQL from raising an error.
const maxShift = 365_000

// postgresDate matches only days that exist, so that casting it cannot fail.
const postgresDate = `(?!0000)(?:[0-9]{4}-(?:(?:0?[13578]|1[02])-(?:0?[1-9]|[12][0-9]|3[01])|(?:0?[469]|11)-(?:0?[1-9]|[12][0-9]|30)|0?2-(?:0?[1-9]|1[0-9]|2[0-8]))` +
	`|(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-0?2-29)` +
	`(?:[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,9})?)? ?(?:Z|UTC|[-+](?:0[0-9]|1[0-5])(?::?[0-5][0-9])?)?)?`

func (q *Query) asTime(t Term) Term {
	switch {
	case t.isTime():
		return t
	case t.constant:
		moment, ok := value.ParseMoment(t.literal.Text)
		if !ok || !t.is(model.Text) {
			return q.invalid("write it as '2021-01-31' or '2021-01-31T14:30:00'; for a month or a year, compare month(…) or year(…)", "'%.40s' is not a date", t.literal)
		}
		if moment.HasClock {
			return q.constant(dateTimeType, value.Integer(moment.Micros))
		}
		return q.constant(dateType, value.Integer(moment.Micros))
	case t.isNumber() && q.postgres:
		return Term{Type: dateTimeType, sql: "CASE WHEN abs(" + q.exact(t) + ") < 1e10 THEN to_timestamp(round(" + q.exact(t) + ", 6)) END"}
	case !t.isLoose() && !t.isNumber():
		return q.invalid("", "%s is not a date", t.describe())
	case !q.postgres:
		return Term{Type: dateTimeType, sql: "cl_time(" + t.sql + ")"}
	}
	yearFirst := `regexp_replace(regexp_replace(trim(` + t.sql + `), '^([0-9]{1,2})\. ?([0-9]{1,2})\. ?([0-9]{4})', '\3-\2-\1'), '^([0-9]{4})[/.]([0-9]{1,2})[/.]', '\1-\2-')`
	return Term{Type: dateTimeType, sql: "substring(" + yearFirst + " from '^" + postgresDate + "$')::timestamptz"}
}

func (q *Query) timeAsText(t Term) string {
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
	return Term{Type: dateType, sql: q.Pick("cl_day("+t.sql+")", "("+t.sql+")::date")}
}

func (q *Query) dateTime(t Term) Term {
	switch t = q.as(t, model.DateTime); {
	case t.is(model.DateTime):
		return t
	case t.constant:
		return q.constant(dateTimeType, t.literal)
	}
	return Term{Type: dateTimeType, sql: q.Pick(t.sql, "("+t.sql+")::timestamp")}
}

// bucket is a period of a time. Grouping by it need not name the period of every row.
type bucket struct {
	period value.Period
	time   Term
}

var postgresPeriods = map[value.Period]struct{ unit, format string }{
	value.Year: {"year", `YYYY`}, value.Quarter: {"quarter", `YYYY-"Q"Q`}, value.Month: {"month", `YYYY-MM`}, value.Week: {"week", `IYYY-"W"IW`},
}

func (q *Query) period(period value.Period, t Term) Term {
	t = q.as(t, model.DateTime)
	named := Term{Type: textType, bucket: &bucket{period, t}}
	named.sql = q.Pick("cl_period("+t.sql+", "+strconv.Itoa(int(period))+")", "to_char("+t.sql+", '"+postgresPeriods[period].format+"')")
	if period == value.Year {
		named.Type, named.sql = integerType, named.sql+q.Pick("", "::int")
	}
	return named
}

// timeArithmetic adds days to a time, or gives the days between two.
func (q *Query) timeArithmetic(operator string, a, b Term) (Term, bool) {
	isTime := func(t Term) bool {
		return t.isTime() || t.is(model.Text) && t.constant && spells(t.literal, model.Date)
	}
	switch {
	case !isTime(a) && !isTime(b):
		return Term{}, false
	case operator == "+" && !isTime(a):
		a, b = b, a
	case operator == "-" && (isTime(b) || b.isLoose() && !b.constant):
		if a.isNumber() {
			return q.invalid("", "a date cannot be taken from a number"), true
		}
		return q.daysBetween(q.as(a, model.Date), q.as(b, model.Date)), true
	}
	days := q.as(b, model.Integer)
	if operator == "-" {
		days = q.negate(days)
	}
	return q.shift(q.as(a, model.Date), days, value.Day), true
}

func (q *Query) negate(t Term) Term {
	if t.literal.Class == value.ClassInteger {
		return q.constant(integerType, value.Integer(-t.literal.Int))
	}
	return q.arithmetic("-", q.number("0"), t)
}

func (q *Query) daysBetween(a, b Term) Term {
	if a.is(model.Date) || b.is(model.Date) {
		a, b = q.day(a), q.day(b)
		return Term{Type: integerType, sql: q.Pick("(("+a.sql+" - "+b.sql+") / 86400000000)", q.ifInCalendar("("+a.sql+" - "+b.sql+")", a, b))}
	}
	return Term{Type: floatType, approximate: true, sql: q.Pick("(("+a.sql+" - "+b.sql+") / 86400000000.0)",
		q.ifInCalendar("(extract(epoch from "+a.sql+" - "+b.sql+")::numeric(40, 24) / 86400)", a, b))}
}

// ifInCalendar is null where a time is outside the years 1 to 9999, as PostgreSQL's infinity is.
func (q *Query) ifInCalendar(sql string, times ...Term) string {
	conditions := make([]string, len(times))
	for i, t := range times {
		conditions[i] = t.sql + q.Pick(" BETWEEN -62135596800000000 AND 253402214400000000", " BETWEEN '0001-01-01' AND '9999-12-31'")
	}
	return "CASE WHEN " + All(conditions...) + " THEN " + sql + " END"
}

// shift adds amount times unit microseconds. A date moved by whole days stays a date.
func (q *Query) shift(t, amount Term, unit int64) Term {
	if unit%value.Day != 0 || !amount.is(model.Integer) {
		t = q.dateTime(t)
	}
	most := maxShift * value.Day / unit
	if n := amount.literal.Int; t.constant && !t.isNull() && amount.literal.Class == value.ClassInteger && -most <= n && n <= most {
		return q.constant(t.Type, value.Integer(t.literal.Int+n*unit))
	}
	micros := "round(" + q.exact(amount) + " * " + strconv.FormatInt(unit, 10) + ")"
	sql := q.Pick("("+t.sql+" + CAST("+micros+" AS INTEGER))", "("+t.sql+" + "+micros+" * interval '1 microsecond')")
	if t.is(model.Date) {
		sql += q.Pick("", "::date")
	}
	limit := strconv.FormatInt(most, 10)
	return Term{Type: t.Type, sql: "CASE WHEN " + amount.sql + " BETWEEN -" + limit + " AND " + limit + " THEN " + q.ifInCalendar(sql, t) + " END"}
}

var (
	intervalMicros = map[string]int64{"second": 1e6, "minute": 60e6, "hour": 3600e6, "day": value.Day, "week": 7 * value.Day}
	intervalMonths = map[string]int64{"month": 1, "quarter": 3, "year": 12}
)

func (s scope) addInterval(n *node) Term {
	q, interval := s.row.Query, n.args[1]
	t, amount := q.as(s.compile(n.args[0]), model.Date), s.compile(interval.args[0])
	if n.text == "-" {
		amount = q.negate(amount)
	}
	if unit, ok := intervalMicros[interval.text]; ok {
		return q.shift(t, amount, unit)
	}
	size, count := intervalMonths[interval.text], amount.literal.Int
	if size == 0 || amount.literal.Class != value.ClassInteger || max(count, -count) > maxShift/31/size {
		return q.invalid("write a whole number of seconds, minutes, hours, days, weeks, months, quarters or years, as in interval '3 months'", "this is not an interval")
	}
	if t.constant && !t.isNull() {
		return q.constant(t.Type, value.Integer(value.AddMonths(t.literal.Int, int(count*size))))
	}
	months := strconv.FormatInt(count*size, 10)
	sql := q.Pick("cl_add_months("+t.sql+", "+months+")", "("+t.sql+" + interval '"+months+" months')")
	if t.is(model.Date) {
		sql += q.Pick("", "::date")
	}
	return Term{Type: t.Type, sql: q.ifInCalendar(sql, t)}
}
