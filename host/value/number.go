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
		return strconv.FormatFloat(v.Real, 'f', -1, 64)
	}
	return v.Text
}

// Number returns v if it is a number, the number that its text spells, or null.
func (v Value) Number() Value {
	if v.Class != ClassText {
		if v.IsNumber() {
			return v
		}
		return Value{}
	}
	text := strings.TrimSpace(v.Text)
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
	units := math.Round(scaled)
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
	return decimal, err == nil
}

// Sum adds numbers: exactly where they are integers or have a scale, and with
// compensation for rounding otherwise. It holds no pointer, so SQLite may keep
// it. The zero Sum is empty.
type Sum struct {
	units      int64
	real, lost float64
	any        bool
}

// Add adds v, taken at a scale, unless it is no number.
func (s *Sum) Add(v Value, scale int) {
	if !v.IsNumber() {
		if v = v.Number(); v.IsNull() {
			return
		}
	}
	s.any = true
	if v.Class == ClassInteger && scale <= 0 {
		s.addUnits(v.Int, 0)
	} else if units, ok := inUnits(v.Float(), max(scale, 0)); ok && scale > 0 {
		s.addUnits(int64(units), scale)
	} else {
		s.addReal(v.Float())
	}
}

// Merge adds all that other has summed at the same scale.
func (s *Sum) Merge(other *Sum, scale int) {
	s.any = s.any || other.any
	s.addUnits(other.units, max(scale, 0))
	s.addReal(other.real)
	s.addReal(other.lost)
}

func (s *Sum) addUnits(units int64, scale int) {
	if total := s.units + units; total > s.units == (units > 0) {
		s.units = total
		return
	}
	s.addReal(float64(units) / math.Pow10(scale))
}

// addReal is Neumaier's compensated summation.
func (s *Sum) addReal(x float64) {
	total := s.real + x
	if math.Abs(s.real) >= math.Abs(x) {
		s.lost += s.real - total + x
	} else {
		s.lost += x - total + s.real
	}
	s.real = total
}

// Total returns the sum, or null if no number was added.
func (s *Sum) Total(scale int) Value {
	switch rest := s.real + s.lost; {
	case !s.any:
		return Value{}
	case rest != 0:
		return Real(Fit(float64(s.units)/math.Pow10(max(scale, 0)) + rest))
	case scale <= 0:
		return Integer(s.units)
	}
	return Real(float64(s.units) / math.Pow10(scale))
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
