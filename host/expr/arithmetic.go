package expr

import (
	"fmt"
	"strconv"

	"cellarer/host/model"
	"cellarer/host/value"
)

// wider returns the type that holds the values of two types of number.
func wider(a, b model.Type) model.Type {
	switch {
	case a.Kind == model.Float || b.Kind == model.Float:
		return floatType
	case a.Kind == model.Integer && b.Kind == model.Integer:
		return integerType
	case a.Scale == value.FreeScale || b.Scale == value.FreeScale:
		return numberType
	}
	return decimalType(max(a.Scale, b.Scale))
}

// inside is, on PostgreSQL, a value that lies strictly between two bounds, and
// otherwise null. It names the value once, so that nesting does not multiply the SQL.
func inside(sql, low, high string) string {
	return "nullif(nullif(least(greatest(" + sql + ", " + low + "), " + high + "), " + low + "), " + high + ")"
}

// maxExponent bounds the size of the numbers that PostgreSQL computes with.
// Together with [maxProducts] it keeps every result inside its numeric.
const maxExponent = 300

// exact returns a number as PostgreSQL's numeric, which does not overflow.
func (q *Query) exact(t Term) string {
	switch {
	case !q.postgres:
		return t.sql
	case !t.is(model.Decimal) || t.stored == "":
		return "(" + t.sql + ")::numeric"
	case t.property.Length == 0 || t.property.Length > maxExponent:
		return fmt.Sprintf("CASE WHEN abs(%[1]s) < 1e%[2]d AND scale(%[1]s) <= %[2]d THEN %[1]s END", t.sql, maxExponent)
	}
	return t.sql
}

// atScale rounds away, on SQLite, the noise that binary arithmetic leaves in a decimal.
func (q *Query) atScale(sql string, scale int) string {
	return q.Pick("cl_scale("+sql+", "+strconv.Itoa(scale)+")", sql)
}

// settle rounds an approximate number to the digits that count, so that
// 1 / 3 * 3 is 1 on both engines.
func (q *Query) settle(t Term) Term {
	if !t.approximate {
		return t
	}
	sql := q.atScale(t.sql, value.FreeScale)
	if q.postgres {
		exponent := strconv.Itoa(maxExponent)
		sql = "round(" + inside(sql, "-1e"+exponent, "1e"+exponent) + ", " + exponent + ")::float8::numeric"
	}
	return Term{Type: numberType, sql: sql}
}

func (q *Query) arithmetic(operator string, a, b Term) Term {
	if operator == "+" || operator == "-" {
		if t, ok := q.timeArithmetic(operator, a, b); ok {
			return t
		}
	} else {
		q.products++
	}
	a, b = q.as(a, model.Integer), q.as(b, model.Integer)
	result := wider(a.Type, b.Type)
	x, y := q.exact(a), q.exact(b)
	sql := "(" + x + " " + operator + " " + y + ")"
	switch operator {
	case "+", "-":
		if !q.postgres && (result.Kind == model.Float || result.Scale == value.FreeScale) {
			sql = "cl_add(" + x + ", " + operator + "(" + y + "))"
		}
	case "/":
		// PostgreSQL gives a quotient as many places as the dividend has, and 16 digits at least.
		result, sql = floatType, q.Pick("cl_divide("+x+", "+y+")", "(("+x+" + 0.000000000000000000000000) / nullif("+y+", 0))")
	case "%":
		x, y = q.exact(q.settle(a)), q.exact(q.settle(b))
		sql = q.Pick("cl_remainder("+x+", "+y+")", "("+x+" % nullif("+y+", 0))")
	case "*":
		if result.Kind == model.Decimal && result.Scale != value.FreeScale {
			result = decimalType(a.Type.Scale + b.Type.Scale)
		}
	}
	if result.Kind == model.Decimal {
		sql = q.atScale(sql, result.Scale)
	}
	return Term{Type: result, sql: sql, approximate: result.Kind == model.Float}
}

func (q *Query) round(args []Term) Term {
	places := int64(0)
	if len(args) == 2 {
		given := q.as(args[1], model.Integer)
		if places = given.literal.Int; given.literal.Class != value.ClassInteger || places < -value.Digits || places > value.Digits {
			return q.invalid("write it as in round(Total, 2)", "round takes a whole number of places, %d at most", value.Digits)
		}
	}
	x := q.exact(q.settle(q.as(args[0], model.Integer)))
	return Term{Type: decimalType(int(max(places, 0))), sql: q.Pick("cl_round(", "round(") + x + ", " + strconv.FormatInt(places, 10) + ")"}
}

func (q *Query) abs(args []Term) Term {
	x := q.as(args[0], model.Integer)
	return Term{Type: x.Type, sql: q.Pick("cl_abs(", "abs(") + q.exact(x) + ")", approximate: x.is(model.Float)}
}
