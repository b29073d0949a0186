package faults

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// fault is what happens to a statement.
type fault uint8

const (
	noFault fault = iota
	// failed has the engine fail it: PostgreSQL for a full disk, SQLite for lack of memory.
	failed
	// cut ends the connection before the statement reaches PostgreSQL, and unanswered once it has run.
	cut
	unanswered
)

// fuse is shown each statement that a source is about to run.
type fuse struct {
	mu   sync.Mutex
	blow func(sql string) fault
}

// set replaces the function that picks the statements to fail, which may be nil.
func (f *fuse) set(blow func(sql string) fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.blow = blow
}

func (f *fuse) see(sql string) fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.blow == nil {
		return noFault
	}
	return f.blow(sql)
}

// sqliteFuses holds a *fuse by the path of its file.
var sqliteFuses sync.Map

// wireSQLite shows the fuse the statements of every connection that is opened to a file.
func wireSQLite(t *testing.T, path string, f *fuse) {
	path, err := filepath.EvalSymlinks(path)
	check(t, err)
	sqliteFuses.Store(path, f)
	t.Cleanup(func() { sqliteFuses.Delete(path) })
	tls := libc.NewTLS()
	defer tls.Close()
	sqlite3.Xsqlite3_auto_extension(tls, cFunction(traceConnection))
}

func traceConnection(tls *libc.TLS, db, _, _ uintptr) int32 {
	return sqlite3.Xsqlite3_trace_v2(tls, db, sqlite3.SQLITE_TRACE_STMT, cFunction(traceStatement), db)
}

func traceStatement(tls *libc.TLS, _ uint32, db, _, text uintptr) int32 {
	f, wired := sqliteFuses.Load(libc.GoString(sqlite3.Xsqlite3_db_filename(tls, db, 0)))
	// SQLite reports as comments the statements that run inside another.
	if sql := libc.GoString(text); wired && !strings.HasPrefix(sql, "--") && f.(*fuse).see(sql) == failed {
		// This is what SQLite does when an allocation fails. As after a failure of
		// the disk, it then rolls back the whole transaction by itself.
		conn := (*sqlite3.Tsqlite3)(unsafe.Pointer(unsafe.SliceData(libc.GoBytes(db, int(unsafe.Sizeof(sqlite3.Tsqlite3{}))))))
		conn.FmallocFailed, conn.Flookaside.Fsz = 1, 0
		conn.Flookaside.FbDisable++
	}
	return 0
}

// cFunction returns the address by which translated C calls a declared Go function.
func cFunction[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }
