package entities

import (
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

func (a acceptor) integerBits() int {
	switch native := strings.TrimSuffix(a.Native, "[]"); {
	case a.dialect == store.Postgres && native == "smallint":
		return 16
	case a.dialect == store.Postgres && native == "integer":
		return 32
	}
	return 64
}

func (a acceptor) number(text string) (value.Value, *abi.Error) {
	if a.Type.Kind == model.Integer {
		if n, err := strconv.ParseInt(text, 10, a.integerBits()); err == nil {
			return value.Integer(n), nil
		}
	}
	var number *apd.Decimal
	ok := len(text) <= 400
	if ok {
		number, ok = value.Text(text).Decimal()
	}
	if !ok || max(number.Exponent, -number.Exponent) > 400 {
		return a.refuse("write a number as 1234.5", "takes a number, and '%.40s' is none", text)
	}
	number.Reduce(number)
	places, whole := int(-number.Exponent), int(number.NumDigits())+int(number.Exponent)
	switch scale := a.scale(); {
	case a.Type.Kind == model.Integer:
		n, err := number.Int64()
		if err != nil || n>>(a.integerBits()-1) != n>>63 {
			return a.refuse("", "takes a whole number that fits in %s, and %s does not", a.Native, text)
		}
		return value.Integer(n), nil
	case a.Type.Kind == model.Float:
		return a.float(number, text)
	case scale != value.FreeScale && places > scale:
		return a.refuse("round it yourself", "has %d decimal places, and %s has %d", scale, text, places)
	case a.Length > 0 && whole > a.Length-max(scale, 0) && !number.IsZero():
		return a.refuse("", "has %d digits before the point, and %s has %d", a.Length-max(scale, 0), text, whole)
	case a.dialect == store.Postgres:
		return value.Text(number.Text('f')), nil
	}
	stored := value.Text(number.Text('f')).Number()
	if stored.Class != value.ClassInteger && number.NumDigits() > value.Digits || stored.IsNull() {
		return a.refuse("keep such numbers as text, or in PostgreSQL", "cannot hold %s: SQLite keeps %d digits", text, value.Digits)
	}
	return stored, nil
}

func (a acceptor) scale() int {
	switch {
	case a.Native == "money":
		return 2
	case a.Type.Kind == model.Any:
		return value.FreeScale
	}
	return a.Type.Scale
}

// rounded rounds a computed number to a decimal's scale or a float's digits, and reports whether that changed it.
func (a acceptor) rounded(text string) (string, bool) {
	number, ok := value.Text(text).Decimal()
	if ok && a.Type.Kind == model.Float {
		if x, err := strconv.ParseFloat(text, a.floatBits()); err == nil {
			_, inexact := a.number(text)
			return strconv.FormatFloat(x, 'g', -1, a.floatBits()), inexact != nil
		}
	}
	if !ok || a.Type.Kind != model.Decimal || a.scale() == value.FreeScale {
		return text, false
	}
	halfUp := apd.BaseContext.WithPrecision(1000)
	halfUp.Rounding = apd.RoundHalfUp
	result, err := halfUp.Quantize(number, number, int32(-a.scale()))
	if err != nil {
		return text, false
	}
	return number.Text('f'), result.Inexact()
}

func (a acceptor) floatBits() int {
	if a.dialect == store.Postgres && strings.TrimSuffix(a.Native, "[]") == "real" {
		return 32
	}
	return 64
}

// float takes a number if the nearest float agrees with it in every digit that was given.
func (a acceptor) float(number *apd.Decimal, text string) (value.Value, *abi.Error) {
	x, err := strconv.ParseFloat(number.String(), a.floatBits())
	if err != nil {
		return a.refuse("", "cannot hold %s, which is too large", text)
	}
	shortest := strconv.FormatFloat(x, 'g', -1, a.floatBits())
	for _, spelling := range []string{shortest, strconv.FormatFloat(x, 'e', int(number.NumDigits())-1, 64)} {
		if kept, _, err := apd.NewFromString(spelling); err == nil && kept.Cmp(number) == 0 {
			x, _ = strconv.ParseFloat(shortest, 64)
			return value.Real(x), nil
		}
	}
	return a.refuse("give that, if it is near enough", "is a float, and would keep %s as %s", text, shortest)
}
