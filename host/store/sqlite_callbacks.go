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
	define("cl_has_word", -1, sqlite3.SQLITE_DETERMINISTIC, 0, cFunction(hasWord), 0, 0)
	conn := uintptr(unsafe.Pointer(c)) // openConns keeps it on the heap, where nothing moves
	define("cl_fold", -1, 0, conn, 0, cFunction(stepFold), cFunction(finishFold))
	define("cl_groups", 0, 0, conn, cFunction(countGroups), 0, 0)
	define("cl_cell", 2, 0, conn, cFunction(readGroup), 0, 0)
}

func connOfCall(tls *libc.TLS, call uintptr) *sqliteConn {
	return at[sqliteConn](sqlite3.Xsqlite3_user_data(tls, call))
}

func argument(tls *libc.TLS, arguments uintptr, i int, v *value.Value) {
	borrow(tls, *at[uintptr](arguments + uintptr(i*pointerSize)), v)
}

func callFunction(tls *libc.TLS, call uintptr, count int32, arguments uintptr) {
	var a, b value.Value
	if argument(tls, arguments, 0, &a); count > 1 {
		argument(tls, arguments, 1, &b)
	}
	if a.Class == value.ClassNull || count > 1 && b.Class == value.ClassNull {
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

// hasWord is cl_has_word(prefix, text…). A text search calls it for every row, so it takes all the row's texts at once.
func hasWord(tls *libc.TLS, call uintptr, count int32, arguments uintptr) {
	var prefix, v value.Value
	argument(tls, arguments, 0, &prefix)
	found := int32(0)
	for i := 1; i < int(count) && found == 0; i++ {
		if argument(tls, arguments, i, &v); v.Class == value.ClassText && value.HasWord(v.Text, prefix.Text) {
			found = 1
		}
	}
	sqlite3.Xsqlite3_result_int(tls, call, found)
}

// runningSum is the state of cl_sum(value, scale), in memory that SQLite zeroes.
type runningSum struct {
	value.Sum
	scale int
}

func sumOf(tls *libc.TLS, call uintptr) *runningSum {
	return at[runningSum](sqlite3.Xsqlite3_aggregate_context(tls, call, int32(unsafe.Sizeof(runningSum{}))))
}

func stepSum(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	var v, scale value.Value
	argument(tls, arguments, 0, &v)
	argument(tls, arguments, 1, &scale)
	sum := sumOf(tls, call)
	sum.scale = int(scale.Int)
	sum.Add(v, sum.scale)
}

func finishSum(tls *libc.TLS, call uintptr) {
	sum := sumOf(tls, call)
	giveResult(tls, call, sum.Total(sum.scale))
}

func countGroups(tls *libc.TLS, call uintptr, _ int32, _ uintptr) {
	sqlite3.Xsqlite3_result_int64(tls, call, int64(connOfCall(tls, call).groups.count))
}

func readGroup(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	var group, column value.Value
	argument(tls, arguments, 0, &group)
	argument(tls, arguments, 1, &column)
	giveResult(tls, call, connOfCall(tls, call).groups.cell(int(group.Int), int(column.Int)))
}
