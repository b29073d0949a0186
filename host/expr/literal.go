package expr

import (
	"encoding/json"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"cellarer/host/model"
	"cellarer/host/value"
)

var postgresTypes = map[model.Kind]string{
	model.Any: "text", model.Boolean: "boolean", model.Integer: "int8", model.Decimal: "numeric", model.Float: "float8", model.Text: "text",
	model.Date: "date", model.DateTime: "timestamp", model.UUID: "uuid", model.JSON: "jsonb", model.Binary: "bytea",
}

func (q *Query) constant(t model.Type, v value.Value) Term {
	bound := v
	switch {
	case v.IsNull():
	case q.postgres && t.Kind.IsTime():
		bound = value.Text(value.Moment{Micros: v.Int, HasClock: t.Kind == model.DateTime}.ISO())
	case !q.postgres && t.Kind.IsNumber():
		bound = v.Number()
	}
	sql := q.Bind(bound)
	if q.postgres {
		sql += "::" + postgresTypes[t.Kind]
	}
	return Term{Type: t, sql: sql, constant: true, literal: v}
}

func (q *Query) text(text string) Term {
	if strings.Contains(text, "\x00") {
		return q.invalid("leave it out", "text cannot hold the character U+0000")
	}
	return q.constant(textType, value.Text(strings.ToValidUTF8(text, "\uFFFD")))
}

// Spelled returns SQL for a term's value as text, as results would spell it.
func (q *Query) Spelled(t Term) string { return q.as(t, model.Text).sql }

// Text returns SQL for a text, with its type.
func (q *Query) Text(text string) string { return q.text(text).sql }

// Integer returns SQL for a number, with its type.
func (q *Query) Integer(n int64) string { return q.constant(integerType, value.Integer(n)).sql }

// maxNumeral bounds the digits of a literal on either side of its point.
const maxNumeral = 38

func (q *Query) number(numeral string) Term {
	if n := value.Text(numeral).Number(); n.Class == value.ClassInteger {
		return q.constant(integerType, n)
	}
	var decimal *apd.Decimal
	ok := len(numeral) <= 3*maxNumeral
	if ok {
		decimal, ok = value.Text(numeral).Decimal()
	}
	if !ok {
		cure := "write a number as 1234.5; to match text in a column of numbers, compare text(…) with it"
		if spells(value.Text(numeral), model.Date) {
			cure = unixTimeCure + ", and can be compared with a date"
		}
		return q.invalid(cure, "'%.40s' is not a number", numeral)
	}
	if decimal.NumDigits()+int64(decimal.Exponent) > maxNumeral || -decimal.Exponent > maxNumeral {
		return q.invalid("", "the number %s has more than %d digits before or after its point", numeral, maxNumeral)
	}
	return q.constant(decimalType(max(0, int(-decimal.Exponent))), value.Text(decimal.Text('f')))
}

// decimalType gives up on a scale that SQLite's floats cannot keep.
func decimalType(scale int) model.Type {
	if scale > value.Digits {
		return numberType
	}
	return model.Type{Kind: model.Decimal, Scale: scale}
}

// Literal returns a value from a call's JSON arguments.
func (q *Query) Literal(v any) Term {
	switch v := v.(type) {
	case nil:
		return nullTerm
	case bool:
		return q.constant(booleanType, value.Bool(v))
	case string:
		return q.text(v)
	case json.Number:
		return q.number(string(v))
	}
	return q.invalid("a list may stand only after `in`", "expected a number, text, true, false or null, but found a list or an object")
}
