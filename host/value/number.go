package value

import (
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Digits is how many significant decimal digits a float64 holds exactly.
const Digits = 15

// FreeScale is the scale of a decimal with no declared number of places.
const FreeScale = -1

// String spells a value as text: a number with no exponent, null as nothing.
func (v Value) String() string {
	switch v.Class {
	case ClassInteger:
		return strconv.FormatInt(v.Int, 10)
	case ClassReal:
		return strconv.FormatFloat(v.Real+0, 'f', -1, 64) // adding zero turns -0 into 0
	}
	return v.Text
}

// Number returns v if it is a number, the number that its text spells, or null.
func (v Value) Number() Value {
	switch v.Class {
	case ClassInteger, ClassReal:
		return v
	case ClassNull, ClassBlob:
		return Value{}
	case ClassText:
	}
	// The spaces that SQLite skips, so no text left in a column of numbers is read as one.
	text := strings.Trim(v.Text, " \t\n\v\f\r")
	if !IsNumeral(text) {
		return Value{}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Integer(n)
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return Real(x)
	}
	return Value{}
}

// IsNumeral reports whether text has only what a decimal number is written
// with. It keeps out "Inf", "NaN" and hexadecimals, which parsers accept.
func IsNumeral(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.eE") == ""
}

// Fit rounds x to the digits that a float64 holds, which removes the noise of
// binary arithmetic: 2328.600000000004 is 2328.6.
func Fit(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	var buffer [32]byte
	fitted, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', Digits-1, 64)), 64)
	return fitted
}

// Add adds two floats as the decimals that they stand for: 18.5 - 18.4 is 0.1.
func Add(a, b float64) float64 { return cancelled(a+b, max(math.Abs(a), math.Abs(b))) }

// cancelled drops the digits of a sum that lie below those which its largest part held.
func cancelled(sum, largest float64) float64 {
	if math.Abs(sum) >= largest {
		return sum
	}
	whole := math.Floor(math.Log10(largest)) + 1
	if whole > Digits || math.Abs(sum) >= math.Pow(10, whole-1) {
		return sum
	}
	return Round(sum, Digits-int(whole))
}

// Round rounds the decimal that x stands for to a number of places, halves
// away from zero, as PostgreSQL does: 2.675 becomes 2.68.
func Round(x float64, places int) float64 {
	if places < 0 {
		unit := math.Pow10(-places)
		return Round(x/unit, 0) * unit
	}
	units, ok := inUnits(x, places)
	if !ok {
		return Fit(x)
	}
	return units / math.Pow10(places)
}

// inUnits returns x in whole units of its last place, if a float64 can count them.
func inUnits(x float64, places int) (float64, bool) {
	scaled := x * math.Pow10(places)
	units := math.RoundToEven(scaled) // one instruction; halves are seen to below
	if math.Abs(units-scaled) > 0.49 {
		units = math.Round(Fit(scaled))
	}
	return units, math.Abs(units) < 1e15 && places <= 22
}

// Decimal returns v as an exact decimal, if it is a finite number or spells one.
func (v Value) Decimal() (*apd.Decimal, bool) {
	text := strings.TrimSpace(v.String())
	if v.Class == ClassBlob || !IsNumeral(text) {
		return nil, false
	}
	decimal, _, err := apd.NewFromString(text)
	if err == nil && decimal.IsZero() { // 0e3 would be spelt 0000
		decimal.Exponent = min(decimal.Exponent, 0)
	}
	return decimal, err == nil
}

// TrimNumeral removes the zeros at the end of a numeral's fraction: 2328.60 is 2328.6.
func TrimNumeral(numeral string) string {
	if strings.Contains(numeral, ".") {
		numeral = strings.TrimSuffix(strings.TrimRight(numeral, "0"), ".")
	}
	if numeral == "-0" {
		return "0"
	}
	return numeral
}
