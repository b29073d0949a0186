package store

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// This file looks after the write-ahead log, where most of a commit's time goes.

const (
	// A checkpoint copies each page once, however many commits have changed it. So one is
	// due at SQLite's usual length of the log only if it serves several, and else at longestLog pages.
	usualLog, longestLog, commitsToCheckpoint = 1000, 16_384, 32
	// longestWrite is the most that SQLite's file layer takes at once.
	longestWrite = 1<<17 - 1
	// frameHeader is the size of what comes before each page in the log.
	frameHeader = 24
)

// sqliteLog is what a connection that writes knows of its log.
type sqliteLog struct {
	// used says that a commit has gone to the log, so the file is in WAL mode.
	used           bool
	pages, commits int32
}

// watchLog takes checkpoints out of the commit, where a write would wait for them.
// It also has a log that an import has blown up cut back, once it has been emptied.
func (c *sqliteConn) watchLog() error {
	sqlite3.Xsqlite3_wal_hook(c.tls, c.db, cFunction(noteCommit), 0)
	return c.exec("PRAGMA journal_size_limit = 100000000")
}

func noteCommit(_ *libc.TLS, _, db, _ uintptr, pages int32) int32 {
	log := &connOf(db).log
	*log = sqliteLog{true, pages, log.commits + 1}
	return sqlite3.SQLITE_OK
}

func (l sqliteLog) isDue() bool {
	return l.pages >= longestLog || l.pages >= usualLog && l.commits >= commitsToCheckpoint
}

// checkpoint ignores a failure, as SQLite does: the pages stay in the log until the next time.
func (c *sqliteConn) checkpoint() {
	c.log = sqliteLog{used: true}
	sqlite3.Xsqlite3_wal_checkpoint_v2(c.tls, c.db, 0, sqlite3.SQLITE_CHECKPOINT_PASSIVE, 0, 0)
}

// gathering stands between SQLite and its log for the length of a commit, and
// makes one system call of adjacent writes, where SQLite makes two for each page.
// It lies in C's memory, in the place of the file's methods.
type gathering struct {
	methods     sqlite3.Tsqlite3_io_methods
	read, write uintptr
	// held is the address of size bytes that belong at offset.
	held   uintptr
	offset int64
	size   int32
	// ending says that the frame which marks the commit has begun. From its page on,
	// nothing is held back, so SQLite syncs and publishes only what has been written.
	ending bool
}

func (c *sqliteConn) commit() error {
	const size = unsafe.Sizeof(gathering{})
	log, memory := c.file(sqlite3.SQLITE_FCNTL_JOURNAL_POINTER), sqlite3.Xsqlite3_malloc(c.tls, int32(size)+longestWrite)
	defer sqlite3.Xsqlite3_free(c.tls, memory)
	if c.log.used && log != 0 && memory != 0 {
		g, own, file := at[gathering](memory), methodsOf(log), at[sqlite3.Tsqlite3_file](log)
		*g = gathering{methods: *own, read: own.FxRead, write: own.FxWrite, held: memory + size}
		g.methods.FxRead, g.methods.FxWrite = cFunction(readGathered), cFunction(writeGathered)
		defer func(before uintptr) { file.FpMethods = before }(file.FpMethods)
		file.FpMethods = memory
	}
	return c.exec("COMMIT")
}

func gatheringOf(file uintptr) *gathering {
	return at[gathering](at[sqlite3.Tsqlite3_file](file).FpMethods)
}

// transfer is a file's method that reads or writes.
type transfer = func(tls *libc.TLS, file, bytes uintptr, size int32, offset int64) int32

func (g *gathering) flush(tls *libc.TLS, file uintptr) int32 {
	size, offset := g.size, g.offset
	if g.size, g.offset = 0, offset+int64(size); size == 0 {
		return sqlite3.SQLITE_OK
	}
	return goFunction[transfer](g.write)(tls, file, g.held, size, offset)
}

// writeGathered is given a header or a page, which has 64 kB at most.
func writeGathered(tls *libc.TLS, file, bytes uintptr, size int32, offset int64) int32 {
	g, given := gatheringOf(file), libc.GoBytes(bytes, int(size))
	if offset != g.offset+int64(g.size) || g.size+size > longestWrite {
		if code := g.flush(tls, file); code != sqlite3.SQLITE_OK {
			return code
		}
		g.offset = offset
	}
	g.size += int32(copy(libc.GoBytes(g.held, longestWrite)[g.size:], given))
	if g.ending || offset == 0 { // the log's own header is synced by itself
		return g.flush(tls, file)
	}
	g.ending = size == frameHeader && [4]byte(given[4:]) != [4]byte{}
	return sqlite3.SQLITE_OK
}

func readGathered(tls *libc.TLS, file, bytes uintptr, size int32, offset int64) int32 {
	g := gatheringOf(file)
	if code := g.flush(tls, file); code != sqlite3.SQLITE_OK {
		return code
	}
	return goFunction[transfer](g.read)(tls, file, bytes, size, offset)
}
