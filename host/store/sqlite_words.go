package store

import (
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

// defineHasWord defines cl_has_word(prefix, text…). A text search calls it for
// every row, so it takes all the row's texts at once and builds no values.
func (c *sqliteConn) defineHasWord() {
	withCString(c.tls, "cl_has_word", func(name uintptr) {
		const flags = sqlite3.SQLITE_UTF8 | sqlite3.SQLITE_DIRECTONLY | sqlite3.SQLITE_DETERMINISTIC
		sqlite3.Xsqlite3_create_function_v2(c.tls, c.db, name, -1, flags, 0, cFunction(hasWord), 0, 0, 0)
	})
}

func hasWord(tls *libc.TLS, call uintptr, count int32, arguments uintptr) {
	prefix, found := borrowText(tls, pointerAt(arguments)), int32(0)
	for i := 1; i < int(count) && found == 0; i++ {
		cell := pointerAt(arguments + uintptr(i*pointerSize))
		if sqlite3.Xsqlite3_value_type(tls, cell) == sqlite3.SQLITE_TEXT && value.HasWord(borrowText(tls, cell), prefix) {
			found = 1
		}
	}
	sqlite3.Xsqlite3_result_int(tls, call, found)
}
