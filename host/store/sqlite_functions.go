package store

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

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
	{"cl_divide", 2, func(a, b value.Value) value.Value { return finite(a.Float() / b.Float()) }},
	{"cl_remainder", 2, remainder},
	{"cl_abs", 1, abs},
	{"cl_text", 1, func(v, _ value.Value) value.Value { return value.Text(v.String()) }},
	{"cl_lower", 1, func(v, _ value.Value) value.Value { return value.Text(strings.ToLower(v.String())) }},
	{"cl_upper", 1, func(v, _ value.Value) value.Value { return value.Text(strings.ToUpper(v.String())) }},
	{"cl_like", 2, func(v, pattern value.Value) value.Value { return value.Bool(value.Like(v.String(), pattern.String())) }},
	{"cl_word", 2, func(v, prefix value.Value) value.Value {
		return value.Bool(v.Class == value.ClassText && value.HasWord(v.Text, prefix.Text))
	}},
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
	{"cl_day", 1, func(t, _ value.Value) value.Value { return value.Integer(value.StartOfDay(t.Int)) }},
	{"cl_add_months", 2, func(t, n value.Value) value.Value { return value.Integer(value.AddMonths(t.Int, int(n.Int))) }},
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

// atScale removes the noise of binary arithmetic from a decimal.
func atScale(v value.Value, scale int) value.Value {
	switch {
	case v.Class != value.ClassReal:
		return v
	case scale == value.FreeScale:
		return value.Real(value.Fit(v.Real))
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
	quotient := value.Fit(a.Float() / b.Float())
	if quotient == math.Trunc(quotient) {
		return when(b.Float() != 0, value.Integer(0))
	}
	return finite(a.Float() - math.Trunc(quotient)*b.Float())
}

func abs(v, _ value.Value) value.Value {
	if v.Class == value.ClassInteger && v.Int != math.MinInt64 {
		return value.Integer(max(v.Int, -v.Int))
	}
	return value.Real(math.Abs(v.Float()))
}

func (c *sqliteConn) defineFunctions() {
	define := func(name string, arity, flags int32, data, call, step, final uintptr) {
		withCString(c.tls, name, func(name uintptr) {
			sqlite3.Xsqlite3_create_function_v2(c.tls, c.db, name, arity, flags|sqlite3.SQLITE_UTF8|sqlite3.SQLITE_DIRECTONLY, data, call, step, final, 0)
		})
	}
	for i, f := range functions {
		define(f.name, f.arity, sqlite3.SQLITE_DETERMINISTIC, uintptr(i), cFunction(callFunction), 0, 0)
	}
	define("cl_sum", 2, 0, 0, 0, cFunction(stepSum), cFunction(finishSum))
	define("cl_groups", 0, 0, c.db, cFunction(countGroups), 0, 0)
	define("cl_cell", 2, 0, c.db, cFunction(readGroup), 0, 0)
}

func argument(tls *libc.TLS, arguments uintptr, i int) value.Value {
	return borrow(tls, pointerAt(arguments+uintptr(i*pointerSize)))
}

func callFunction(tls *libc.TLS, call uintptr, count int32, arguments uintptr) {
	a, b := argument(tls, arguments, 0), null
	if count > 1 {
		b = argument(tls, arguments, 1)
	}
	if a.IsNull() || count > 1 && b.IsNull() {
		sqlite3.Xsqlite3_result_null(tls, call)
		return
	}
	giveResult(tls, call, functions[sqlite3.Xsqlite3_user_data(tls, call)].run(a, b))
}

func giveResult(tls *libc.TLS, call uintptr, v value.Value) {
	switch v.Class {
	case value.ClassNull:
		sqlite3.Xsqlite3_result_null(tls, call)
	case value.ClassInteger:
		sqlite3.Xsqlite3_result_int64(tls, call, v.Int)
	case value.ClassReal:
		sqlite3.Xsqlite3_result_double(tls, call, v.Real)
	case value.ClassText:
		withCString(tls, v.Text, func(text uintptr) { sqlite3.Xsqlite3_result_text(tls, call, text, int32(len(v.Text)), transient) })
	case value.ClassBlob:
		withCString(tls, v.Text, func(bytes uintptr) { sqlite3.Xsqlite3_result_blob(tls, call, bytes, int32(len(v.Text)), transient) })
	}
}

// runningSum is the state of cl_sum(value, scale), in memory that SQLite zeroes.
type runningSum struct {
	value.Sum
	scale int
}

func sumOf(tls *libc.TLS, call uintptr) *runningSum {
	const size = int(unsafe.Sizeof(runningSum{}))
	return (*runningSum)(unsafe.Pointer(unsafe.SliceData(libc.GoBytes(sqlite3.Xsqlite3_aggregate_context(tls, call, int32(size)), size))))
}

func stepSum(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	sum := sumOf(tls, call)
	sum.scale = int(argument(tls, arguments, 1).Int)
	sum.Add(argument(tls, arguments, 0), sum.scale)
}

func finishSum(tls *libc.TLS, call uintptr) {
	sum := sumOf(tls, call)
	giveResult(tls, call, sum.Total(sum.scale))
}

func countGroups(tls *libc.TLS, call uintptr, _ int32, _ uintptr) {
	sqlite3.Xsqlite3_result_int64(tls, call, int64(connOf(sqlite3.Xsqlite3_user_data(tls, call)).groups.count))
}

func readGroup(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	groups := connOf(sqlite3.Xsqlite3_user_data(tls, call)).groups
	giveResult(tls, call, groups.cell(int(argument(tls, arguments, 0).Int), int(argument(tls, arguments, 1).Int)))
}
