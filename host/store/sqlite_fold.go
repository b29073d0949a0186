package store

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

// folding is a scan whose rows cl_fold(cell…) adds to groups. As an aggregate it
// is called from inside SQLite's loop, which is a third quicker than leaving
// that loop with every row.
type folding struct {
	into *groups
	row  []value.Value
	err  error
}

// foldingSQL returns a statement that hands the rows of a scan to cl_fold.
func (g *Grouping) foldingSQL(scan string) string {
	names := make([]string, g.width())
	if len(names) > sqlite3.SQLITE_MAX_FUNCTION_ARG {
		return scan // its rows are handed over one by one
	}
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	columns := strings.Join(names, ", ")
	return "WITH _cellarer_scan(" + columns + ") AS (" + scan + ") SELECT cl_fold(" + columns + ") FROM _cellarer_scan"
}

// fold runs a statement of [Grouping.foldingSQL].
func (c *sqliteConn) fold(ctx context.Context, sql string, args []value.Value, into *groups) error {
	if into.width() > sqlite3.SQLITE_MAX_FUNCTION_ARG {
		return c.step(ctx, sql, args, into.add)
	}
	c.folding = folding{into: into, row: make([]value.Value, into.width())}
	defer func() { c.folding = folding{} }()
	err := c.step(ctx, sql, args, nil)
	return cmp.Or(c.folding.err, err)
}

func stepFold(tls *libc.TLS, call uintptr, _ int32, arguments uintptr) {
	f := &connOfCall(tls, call).folding
	for i := range f.row {
		argument(tls, arguments, i, &f.row[i])
	}
	if err := f.into.add(f.row); err != nil {
		f.err = err
		sqlite3.Xsqlite3_result_error_code(tls, call, sqlite3.SQLITE_ERROR)
	}
}

func finishFold(*libc.TLS, uintptr) {}
