package store

import (
	"runtime"
	"slices"
	"sync/atomic"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// A process may have roomyConnections to SQLite before they must be frugal.
// Beyond mostConnections, a reader is opened for each query.
const roomyConnections, mostConnections = 256, 2200

// roomyWriters is how many writers may keep their caches, which grow with all that they write.
const roomyWriters = 8

// census counts the connections of all sources, as memory and cores are the process's.
var census struct{ open, writers, reading atomic.Int64 }

func (c *sqliteConn) count(step int64) {
	census.open.Add(step)
	if c.writable {
		census.writers.Add(step)
	}
}

// crowded says that connections are to keep no pages while idle, to map no
// file, and to stay open only one to a source. The system's cache serves them.
func crowded() bool { return census.open.Load() > roomyConnections }

// makeWay is called by a statement that runs for long. If statements outnumber
// the cores, it lets others go first: a quick call would wait 10 ms for each.
func makeWay() {
	if census.reading.Load() > int64(runtime.GOMAXPROCS(0)) {
		runtime.Gosched()
	}
}

func (c *sqliteConn) dropPages() { sqlite3.Xsqlite3_db_release_memory(c.tls, c.db) }

// dropLookaside does without the memory that SQLite sets aside in a connection for small allocations.
func (c *sqliteConn) dropLookaside() {
	arguments := libc.NewVaList(uintptr(0), int32(0), int32(0))
	defer libc.Xfree(c.tls, arguments)
	sqlite3.Xsqlite3_db_config(c.tls, c.db, sqlite3.SQLITE_DBCONFIG_LOOKASIDE, arguments)
}

func (s *sqliteSource) takeIdle() *sqliteConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return nil
	}
	c := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	s.untouched = min(s.untouched, len(s.idle))
	return c
}

func (s *sqliteSource) keep(c *sqliteConn) {
	frugal := crowded()
	if frugal {
		c.dropPages()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A source that is still reading will soon want the connection again.
	if frugal && len(s.slots) == 1 {
		s.closeIdle(len(s.idle))
	}
	if s.closed || census.open.Load() > mostConnections {
		c.close()
		return
	}
	s.idle = append(s.idle, c)
	s.sweepLater()
}

// keepWriter is called after each write.
func (s *sqliteSource) keepWriter() {
	if census.writers.Load() > roomyWriters {
		s.writer.ifIdle(func() { s.writer.conn.dropPages() })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = true
	s.sweepLater()
}

// ifIdle calls use if the writer has a connection that nobody is using, and reports whether nobody is.
func (w *sqliteWriter) ifIdle(use func()) bool {
	if !w.connMu.TryLock() {
		return false
	}
	defer w.connMu.Unlock()
	if w.conn != nil {
		use()
	}
	return true
}

func (s *sqliteSource) sweepLater() {
	if !s.sweeping && !s.closed {
		s.sweeping = true
		s.sweeper.Reset(idleLife)
	}
}

// sweep closes the connections that nobody has taken since it last ran. Of the
// readers, those lie at the bottom of the stack. The writer goes last, as only
// it can fold the write-ahead log into the file and remove it.
func (s *sqliteSource) sweep() {
	s.mu.Lock()
	s.closeIdle(s.untouched)
	inUse := s.written || len(s.idle) > 0 || len(s.slots) > 0
	s.written, s.sweeping = false, false
	s.mu.Unlock()
	if inUse || !s.writer.ifIdle(s.writer.disconnect) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sweepLater()
	}
}

func (s *sqliteSource) closeIdle(count int) {
	for _, c := range s.idle[:count] {
		c.close()
	}
	s.idle = slices.Delete(s.idle, 0, count)
	s.untouched = len(s.idle)
}

func (w *sqliteWriter) disconnect() {
	w.conn.close()
	w.conn = nil
}
