package store

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

// at returns what lies at an address that translated C has handed over.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// borrow reads a sqlite3_value into v without copying its text. A scan calls it
// for every cell, so it reads the usual ones itself, where SQLite's functions
// take four calls for a text, and sets v in place, as copying one is slow.
func borrow(tls *libc.TLS, cell uintptr, v *value.Value) {
	switch stored := at[sqlite3.TMem](cell); stored.Fflags & sqlite3.MEM_AffMask {
	case sqlite3.MEM_Int:
		v.Class, v.Int, v.Real, v.Text = value.ClassInteger, *(*int64)(unsafe.Pointer(&stored.Fu)), 0, ""
	case sqlite3.MEM_Real:
		v.Class, v.Int, v.Real, v.Text = value.ClassReal, 0, *(*float64)(unsafe.Pointer(&stored.Fu)), ""
	case sqlite3.MEM_Str:
		if stored.Fenc == sqlite3.SQLITE_UTF8 {
			v.Class, v.Int, v.Real, v.Text = value.ClassText, 0, 0, cString(stored.Fz, stored.Fn)
			return
		}
		fallthrough
	default:
		*v = borrowAny(tls, cell)
	}
}

func borrowAny(tls *libc.TLS, cell uintptr) value.Value {
	switch sqlite3.Xsqlite3_value_type(tls, cell) {
	case sqlite3.SQLITE_INTEGER:
		return value.Integer(sqlite3.Xsqlite3_value_int64(tls, cell))
	case sqlite3.SQLITE_FLOAT:
		return value.Real(sqlite3.Xsqlite3_value_double(tls, cell))
	case sqlite3.SQLITE_TEXT:
		return value.Text(cString(sqlite3.Xsqlite3_value_text(tls, cell), sqlite3.Xsqlite3_value_bytes(tls, cell)))
	case sqlite3.SQLITE_BLOB:
		return value.Blob(cString(sqlite3.Xsqlite3_value_blob(tls, cell), sqlite3.Xsqlite3_value_bytes(tls, cell)))
	}
	return value.Value{}
}

func cString(bytes uintptr, size int32) string { return unsafe.String(at[byte](bytes), size) }
