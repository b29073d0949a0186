package value

import "math"

// Sum adds numbers: exactly where they are integers or have a scale, and with
// compensation for rounding otherwise. It holds no pointer, so SQLite may keep
// it. The zero Sum is empty.
type Sum struct {
	units      int64
	real, lost float64
	// largest is the size of the largest number in real, which bounds the digits that count.
	largest float64
	any     bool
}

// Add adds v, taken at a scale, unless it is no number.
func (s *Sum) Add(v Value, scale int) {
	x := v.Real
	switch v.Class {
	case ClassReal:
	case ClassInteger:
		x = float64(v.Int)
	default:
		if number := v.Number(); !number.IsNull() {
			s.Add(number, scale)
		}
		return
	}
	s.any = true
	if v.Class == ClassInteger && scale <= 0 {
		s.addUnits(v.Int, 0)
	} else if units, ok := inUnits(x, max(scale, 0)); ok && scale > 0 {
		s.addUnits(int64(units), scale)
	} else {
		s.addReal(x)
	}
}

// Merge adds all that other has summed at the same scale.
func (s *Sum) Merge(other *Sum, scale int) {
	s.any = s.any || other.any
	s.addUnits(other.units, max(scale, 0))
	s.addReal(other.real)
	s.addReal(other.lost)
	s.largest = max(s.largest, other.largest)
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
	s.real, s.largest = total, max(s.largest, math.Abs(x))
}

// Total returns the sum, or null if no number was added.
func (s *Sum) Total(scale int) Value {
	switch rest := s.real + s.lost; {
	case !s.any:
		return Value{}
	case rest != 0:
		return Real(Fit(cancelled(float64(s.units)/math.Pow10(max(scale, 0))+rest, s.largest)))
	case scale <= 0:
		return Integer(s.units)
	}
	return Real(float64(s.units) / math.Pow10(scale))
}
