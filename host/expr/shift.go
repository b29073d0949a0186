package expr

import (
	"strconv"

	"cellarer/host/model"
	"cellarer/host/value"
)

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
			return q.invalid(daysCure, "a date cannot be taken from a number"), true
		}
		return q.daysBetween(q.as(a, model.Date), q.as(b, model.Date)), true
	}
	if b.isTime() || b.is(model.Text) && b.constant && !b.isNull() && !spells(b.literal, model.Integer) {
		return q.invalid(daysCure, "%s cannot be added to a date or taken from one", b.describe()), true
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
	a, b = q.inCalendar(a), q.inCalendar(b)
	if a.is(model.Date) || b.is(model.Date) {
		span := "(" + q.day(a).sql + " - " + q.day(b).sql + ")"
		return Term{Type: integerType, sql: q.Pick("("+span+" / 86400000000)", span)}
	}
	span := "(" + a.sql + " - " + b.sql + ")"
	return Term{Type: floatType, approximate: true, sql: q.Pick("("+span+" / 86400000000.0)", "(extract(epoch from "+span+")::numeric(40, 24) / 86400)")}
}

// shift adds amount times unit microseconds. A date moved by whole days stays a date.
func (q *Query) shift(t, amount Term, unit int64) Term {
	if unit%value.Day != 0 || !amount.is(model.Integer) {
		t = q.dateTime(t)
	}
	most := value.MaxShift / unit
	if n := amount.literal.Int; t.constant && !t.isNull() && amount.literal.Class == value.ClassInteger && -most < n && n < most && value.InCalendar(t.literal.Int+n*unit) {
		return q.constant(t.Type, value.Integer(t.literal.Int+n*unit))
	}
	micros, limit := q.exact(amount)+" * "+strconv.FormatInt(unit, 10), strconv.FormatInt(value.MaxShift, 10)
	if q.postgres {
		return q.moved(t, "round("+inside(micros, "-"+limit, limit)+") * interval '1 microsecond'")
	}
	sql := "cl_shift(" + t.sql + ", " + micros + ")"
	if t.is(model.Date) {
		sql = "cl_day(" + sql + ")" // a column of integers may hold a fraction
	}
	return Term{Type: t.Type, sql: sql}
}

// moved adds one of PostgreSQL's intervals.
func (q *Query) moved(t Term, interval string) Term {
	sql := "(" + q.inCalendar(t).sql + " + " + interval + ")"
	if t.is(model.Date) {
		sql += "::date"
	}
	return q.inCalendar(Term{Type: t.Type, sql: sql})
}

var (
	intervalMicros = map[string]int64{"second": 1e6, "minute": 60e6, "hour": 3600e6, "day": value.Day, "week": 7 * value.Day}
	intervalMonths = map[string]int64{"month": 1, "quarter": 3, "year": 12}
)

// maxMonths is how many months a time may be moved in one step.
const maxMonths = 12_000

func (s scope) addInterval(operator string, time, interval *node) Term {
	q := s.row.Query
	t, amount := q.as(s.compile(time), model.Date), q.as(s.compile(interval.args[0]), model.Integer)
	if operator == "-" {
		amount = q.negate(amount)
	}
	if unit, ok := intervalMicros[interval.text]; ok {
		return q.shift(t, amount, unit)
	}
	size, count := intervalMonths[interval.text], amount.literal.Int
	if size == 0 || amount.literal.Class != value.ClassInteger || count > maxMonths/size || count < -maxMonths/size {
		return q.invalid("write a whole number of seconds, minutes, hours, days, weeks, months, quarters or years, up to 1,000 years, as in interval '3 months'", "this is not an interval")
	}
	if moved := value.AddMonths(t.literal.Int, int(count*size)); t.constant && !t.isNull() && value.InCalendar(moved) {
		return q.constant(t.Type, value.Integer(moved))
	}
	months := strconv.FormatInt(count*size, 10)
	if q.postgres {
		return q.moved(t, "interval '"+months+" months'")
	}
	return Term{Type: t.Type, sql: "cl_add_months(" + t.sql + ", " + months + ")"}
}
