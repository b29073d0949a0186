package store

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strings"

	"cellarer/host/value"
)

// function is a SQL function that gives SQLite the meaning which the expression
// language has on PostgreSQL. None can fail, so no error tells of a hidden row.
// Inside an expression a time is its [value.Moment.Micros].
type function struct {
	name  string
	arity int32
	// run is not called if one of its arguments is null: the result is null.
	// b is null where there is one argument.
	run func(a, b value.Value) value.Value
}

var null value.Value

var functions = []function{
	{"cl_number", 1, func(v, _ value.Value) value.Value { return v.Number() }},
	{"cl_scale", 2, func(v, scale value.Value) value.Value { return atScale(v.Number(), int(scale.Int)) }},
	{"cl_round", 2, round},
	{"cl_add", 2, add},
	{"cl_divide", 2, func(a, b value.Value) value.Value { return finite(a.Float() / b.Float()) }},
	{"cl_remainder", 2, remainder},
	{"cl_abs", 1, abs},
	{"cl_text", 1, func(v, _ value.Value) value.Value { return value.Text(v.String()) }},
	{"cl_lower", 1, func(v, _ value.Value) value.Value { return value.Text(strings.ToLower(v.String())) }},
	{"cl_upper", 1, func(v, _ value.Value) value.Value { return value.Text(strings.ToUpper(v.String())) }},
	{"cl_words", 1, func(v, _ value.Value) value.Value { return value.Text(strings.Join(value.Words(v.String()), " ")) }},
	{"cl_without_tags", 1, func(v, _ value.Value) value.Value { return value.Text(value.WithoutTags(v.String())) }},
	{"cl_like", 2, func(v, pattern value.Value) value.Value { return value.Bool(value.Like(v.String(), pattern.String())) }},
	{"cl_truth", 1, func(v, _ value.Value) value.Value {
		truth, ok := v.Truth()
		return when(ok, value.Bool(truth))
	}},
	{"cl_uuid", 1, func(v, _ value.Value) value.Value {
		if id, ok := v.UUID(); ok {
			return value.Text(id.String())
		}
		return v
	}},
	{"cl_binary", 1, func(v, _ value.Value) value.Value {
		if v.Class == value.ClassBlob {
			return value.Text(hex.EncodeToString([]byte(v.Text)))
		}
		return value.Text(v.String())
	}},
	{"cl_time", 1, func(v, _ value.Value) value.Value {
		moment, ok := v.Moment()
		return when(ok, value.Integer(moment.Micros))
	}},
	{"cl_date", 1, func(v, _ value.Value) value.Value {
		moment, ok := v.Moment()
		return when(ok, value.Integer(moment.Date()))
	}},
	{"cl_date_order", 1, func(v, _ value.Value) value.Value { return value.Integer(int64(value.DateOrderOf(v.Text))) }},
	{"cl_settle_date", 2, func(v, order value.Value) value.Value { return value.DateOrder(order.Int).Settle(v) }},
	{"cl_day", 1, func(t, _ value.Value) value.Value { return value.Integer(value.StartOfDay(t.Int)) }},
	{"cl_shift", 2, shift},
	{"cl_add_months", 2, func(t, n value.Value) value.Value { return inCalendar(value.AddMonths(t.Int, int(n.Int))) }},
	{"cl_period", 2, func(t, period value.Value) value.Value { return value.Period(period.Int).Of(t.Int) }},
	{"cl_iso", 2, func(t, clock value.Value) value.Value {
		return value.Text(value.Moment{Micros: t.Int, HasClock: clock.Int != 0}.ISO())
	}},
	{"cl_hash", 1, func(v, _ value.Value) value.Value {
		sum := sha256.Sum256([]byte(v.Text))
		return value.Text(hex.EncodeToString(sum[:8]))
	}},
}

func when(ok bool, v value.Value) value.Value {
	if ok {
		return v
	}
	return null
}

func finite(x float64) value.Value { return when(!math.IsInf(x, 0) && !math.IsNaN(x), value.Real(x)) }

func inCalendar(micros int64) value.Value {
	return when(value.InCalendar(micros), value.Integer(micros))
}

func shift(t, micros value.Value) value.Value {
	if micros.Class == value.ClassReal {
		micros.Int = int64(math.Round(micros.Real))
	}
	return when(math.Abs(micros.Float()) < value.MaxShift, inCalendar(t.Int+micros.Int))
}

func add(a, b value.Value) value.Value {
	if sum := a.Int + b.Int; a.Class == value.ClassInteger && b.Class == value.ClassInteger && sum > a.Int == (b.Int > 0) {
		return value.Integer(sum)
	}
	return finite(value.Add(a.Float(), b.Float()))
}

// atScale removes the noise of binary arithmetic from a decimal.
func atScale(v value.Value, scale int) value.Value {
	switch {
	case v.Class != value.ClassReal:
		return v
	case scale == value.FreeScale:
		return finite(value.Fit(v.Real))
	}
	return value.Real(value.Round(v.Real, scale))
}

func round(v, places value.Value) value.Value {
	if v.Class == value.ClassInteger && places.Int >= 0 {
		return v
	}
	return finite(value.Round(v.Float(), int(places.Int)))
}

func remainder(a, b value.Value) value.Value {
	if a.Class == value.ClassInteger && b.Class == value.ClassInteger && b.Int != 0 {
		return value.Integer(a.Int % b.Int)
	}
	x, y := a.Float(), b.Float()
	if quotient := x / y; math.Abs(quotient) < 1e12 && !math.IsInf(y, 0) {
		return finite(value.Add(x, -math.Trunc(value.Fit(quotient))*y))
	}
	return finite(math.Mod(x, y))
}

func abs(v, _ value.Value) value.Value {
	if v.Class == value.ClassInteger && v.Int != math.MinInt64 {
		return value.Integer(max(v.Int, -v.Int))
	}
	return value.Real(math.Abs(v.Float()))
}
