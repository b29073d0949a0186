package store

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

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
