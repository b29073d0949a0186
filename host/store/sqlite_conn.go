package store

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

// This file speaks SQLite's C interface. Going through database/sql costs more
// than twice as much for each row, which is most of a scan's time.

const (
	// preparedStatements is how many statements a connection keeps, in both engines.
	preparedStatements = 256
	// opsBetweenChecks is how many of SQLite's instructions run between two looks at the deadline.
	opsBetweenChecks = 20_000
	// transient tells SQLite to copy what it is handed.
	transient = ^uintptr(0)
)

// openConns leads from the C handle that a callback receives to its connection.
var openConns sync.Map

// sqliteConn is one connection, used by one goroutine at a time.
type sqliteConn struct {
	tls      *libc.TLS
	db       uintptr
	prepared *simplelru.LRU[string, uintptr]
	epoch    int64
	writable bool
	// done ends the running statement. It is nil while one writes, because an
	// interrupted write would roll back the others that share its transaction.
	done       <-chan struct{}
	groups     *groups
	folding    folding
	prefetcher prefetcher
	// checksLeft, while it is above zero, counts down the looks at the deadline until a brief statement is given up.
	checksLeft int64
	// altering says that the connection changes the schema: alone, and without foreign keys.
	altering bool
	log      sqliteLog
	// orphaned says that another file has taken the place of the connection's.
	orphaned atomic.Bool
}

func dialSQLite(path string, writable bool) (*sqliteConn, error) {
	c := &sqliteConn{tls: libc.NewTLS(), writable: writable}
	c.count(1)
	flags := int32(sqlite3.SQLITE_OPEN_READONLY)
	if writable {
		flags = sqlite3.SQLITE_OPEN_READWRITE
	}
	var code int32
	c.db = withOutPointer(c.tls, func(out uintptr) {
		withCString(c.tls, path, func(name uintptr) {
			code = sqlite3.Xsqlite3_open_v2(c.tls, name, out, flags|sqlite3.SQLITE_OPEN_NOMUTEX|sqlite3.SQLITE_OPEN_EXRESCODE, 0)
		})
	})
	c.prepared, _ = simplelru.NewLRU(preparedStatements, func(_ string, handle uintptr) { sqlite3.Xsqlite3_finalize(c.tls, handle) })
	if code != sqlite3.SQLITE_OK {
		defer c.close()
		return nil, c.failure(code)
	}
	openConns.Store(c.db, c)
	sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, int32(lockWait.Milliseconds()))
	sqlite3.Xsqlite3_progress_handler(c.tls, c.db, opsBetweenChecks, cFunction(checkDeadline), c.db)
	c.keepPlans()
	if crowded() {
		c.dropLookaside()
	}
	c.defineFunctions()
	c.prefetchPages()
	return c, nil
}

// keepPlans stops SQLite from preparing a statement again for each new argument.
func (c *sqliteConn) keepPlans() {
	const size = 16
	arguments := c.tls.Alloc(size)
	defer c.tls.Free(size)
	sqlite3.Xsqlite3_db_config(c.tls, c.db, sqlite3.SQLITE_DBCONFIG_ENABLE_QPSG, libc.VaList(arguments, int32(1), uintptr(0)))
}

func (c *sqliteConn) close() {
	c.saveOrphanedLog()
	c.prepared.Purge()
	openConns.Delete(c.db)
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	c.tls.Close()
	c.count(-1)
}

func connOf(db uintptr) *sqliteConn {
	c, _ := openConns.Load(db)
	return c.(*sqliteConn)
}

func checkDeadline(_ *libc.TLS, db uintptr) int32 {
	c := connOf(db)
	if c.checksLeft--; c.checksLeft == 0 {
		return 1
	}
	select {
	case <-c.done:
		return 1
	default:
		makeWay()
		return 0
	}
}

func (c *sqliteConn) inTransaction() bool { return sqlite3.Xsqlite3_get_autocommit(c.tls, c.db) == 0 }

// exec runs statements that take no arguments and are not worth interrupting.
func (c *sqliteConn) exec(statements ...string) error {
	for _, sql := range statements {
		if err := c.step(context.Background(), sql, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// rows runs a statement and hands its rows, copied, to its Row.
func (c *sqliteConn) rows(ctx context.Context, s Statement) error {
	if s.Brief {
		c.checksLeft = briefChecks
		defer func() { c.checksLeft = 0 }()
	}
	if s.Row == nil {
		return c.step(ctx, s.SQL, s.Args, nil)
	}
	return c.step(ctx, s.SQL, s.Args, func(row []value.Value) error {
		for i := range row {
			row[i].Text = strings.Clone(row[i].Text)
		}
		return s.Row(row)
	})
}

// step runs a statement. The text in a row is SQLite's own memory, and is gone
// when each returns.
func (c *sqliteConn) step(ctx context.Context, sql string, args []value.Value, each func([]value.Value) error) error {
	handle, err := c.prepare(sql)
	if err != nil {
		return err
	}
	defer sqlite3.Xsqlite3_reset(c.tls, handle)
	for i := range min(len(args), int(sqlite3.Xsqlite3_bind_parameter_count(c.tls, handle))) {
		if code := c.bind(handle, int32(i+1), args[i]); code != sqlite3.SQLITE_OK {
			return c.failure(code)
		}
	}
	if c.altering || sqlite3.Xsqlite3_stmt_readonly(c.tls, handle) != 0 {
		c.done = ctx.Done()
		defer func() { c.done = nil }()
	}
	var row []value.Value
	for {
		switch code := sqlite3.Xsqlite3_step(c.tls, handle); code {
		case sqlite3.SQLITE_ROW:
		case sqlite3.SQLITE_DONE:
			return nil
		case sqlite3.SQLITE_INTERRUPT:
			return cmp.Or(ctx.Err(), ErrLong)
		default:
			return c.failure(code)
		}
		if each == nil {
			continue
		}
		if row == nil {
			row = make([]value.Value, sqlite3.Xsqlite3_column_count(c.tls, handle))
		}
		for i := range row {
			borrow(c.tls, sqlite3.Xsqlite3_column_value(c.tls, handle, int32(i)), &row[i])
		}
		if err := each(row); err != nil {
			return err
		}
	}
}

func (c *sqliteConn) prepare(sql string) (uintptr, error) {
	if handle, ok := c.prepared.Get(sql); ok {
		return handle, nil
	}
	var code int32
	handle := withOutPointer(c.tls, func(out uintptr) {
		withCString(c.tls, sql, func(text uintptr) {
			code = sqlite3.Xsqlite3_prepare_v3(c.tls, c.db, text, -1, sqlite3.SQLITE_PREPARE_PERSISTENT, out, 0)
		})
	})
	if code != sqlite3.SQLITE_OK {
		return 0, c.failure(code)
	}
	c.prepared.Add(sql, handle)
	return handle, nil
}

func (c *sqliteConn) bind(handle uintptr, position int32, v value.Value) (code int32) {
	switch v.Class {
	case value.ClassNull:
		return sqlite3.Xsqlite3_bind_null(c.tls, handle, position)
	case value.ClassInteger:
		return sqlite3.Xsqlite3_bind_int64(c.tls, handle, position, v.Int)
	case value.ClassReal:
		return sqlite3.Xsqlite3_bind_double(c.tls, handle, position, v.Real)
	}
	bind := sqlite3.Xsqlite3_bind_text
	if v.Class == value.ClassBlob {
		bind = sqlite3.Xsqlite3_bind_blob
	}
	withCString(c.tls, v.Text, func(bytes uintptr) { code = bind(c.tls, handle, position, bytes, int32(len(v.Text)), transient) })
	return code
}

// withCString lends use a terminated copy of text in C's memory.
func withCString(tls *libc.TLS, text string, use func(uintptr)) {
	size := len(text) + 1
	var bytes uintptr
	if size <= 512 {
		bytes = tls.Alloc(size)
		defer tls.Free(size)
	} else {
		bytes = sqlite3.Xsqlite3_malloc64(tls, uint64(size))
		defer sqlite3.Xsqlite3_free(tls, bytes)
	}
	memory := libc.GoBytes(bytes, size)
	memory[copy(memory, text)] = 0
	use(bytes)
}

// withOutPointer returns the pointer that fill stores at the address it is given.
func withOutPointer(tls *libc.TLS, fill func(out uintptr)) uintptr {
	out := tls.Alloc(pointerSize)
	defer tls.Free(pointerSize)
	clear(libc.GoBytes(out, pointerSize))
	fill(out)
	return *at[uintptr](out)
}

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

// cFunction returns the address by which translated C calls a declared Go
// function. A closure would not do: it can move or be collected.
func cFunction[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

// goFunction is the opposite of [cFunction].
func goFunction[F any](address uintptr) F { return *(*F)(unsafe.Pointer(&address)) }

// file returns the address of the sqlite3_file that a file control, such as SQLITE_FCNTL_FILE_POINTER, asks for.
func (c *sqliteConn) file(control int32) uintptr {
	return withOutPointer(c.tls, func(out uintptr) { sqlite3.Xsqlite3_file_control(c.tls, c.db, 0, control, out) })
}

func methodsOf(file uintptr) *sqlite3.Tsqlite3_io_methods {
	return at[sqlite3.Tsqlite3_io_methods](at[sqlite3.Tsqlite3_file](file).FpMethods)
}
