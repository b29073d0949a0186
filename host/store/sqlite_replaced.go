package store

import (
	"io/fs"
	"os"
)

// SQLite finds a file's log by its name. If another file is moved to the path,
// SQLite lays the old file's latest writes over it, and so destroys it.

var logSuffixes = [...]string{"-wal", "-shm"}

// heldLog is a log and its index, which a connection has open.
type heldLog struct {
	conn  *sqliteConn
	files [len(logSuffixes)]fs.FileInfo
}

// noteLog remembers which files the log of the writer's connection is made of.
// A file that has taken another's place may first have to be given a log.
func (w *sqliteWriter) noteLog(path string) {
	if held := w.log.Load(); w.conn == nil || held != nil && held.conn == w.conn {
		return
	}
	if w.replaced.Load() && w.conn.exec("PRAGMA journal_mode = WAL") == nil {
		w.replaced.Store(false)
	}
	held := &heldLog{conn: w.conn}
	err := w.conn.exec("PRAGMA schema_version") // reading opens them
	for i := 0; err == nil && i < len(logSuffixes); i++ {
		held.files[i], err = os.Stat(path + logSuffixes[i])
	}
	if err == nil {
		w.log.Store(held)
	}
}

// leave parts the source from a file whose place another may have taken. The
// connections to the old one keep its log, under no name.
func (s *sqliteSource) leave(old, now fs.FileInfo) {
	if old == nil || s.bun == nil {
		return
	}
	const usualIdle = 2
	s.bun.SetMaxIdleConns(0)
	s.bun.SetMaxIdleConns(usualIdle)
	s.writer.replaced.Store(true)
	held := s.writer.log.Swap(nil)
	// A file that has been moved to another disk and back is a copy, and the log is its own.
	if held == nil || old.Size() == now.Size() && old.ModTime().Equal(now.ModTime()) {
		return
	}
	// Once a file is closed, a new one may get its identity.
	if open, _ := openConns.Load(held.conn.db); open != held.conn {
		return
	}
	for i, suffix := range logSuffixes {
		if there, err := os.Stat(s.path + suffix); err == nil && os.SameFile(there, held.files[i]) && os.Remove(s.path+suffix) == nil {
			held.conn.orphaned.Store(true)
		}
	}
}

// saveOrphanedLog moves a log that has lost its name into its file, wherever that is now.
func (c *sqliteConn) saveOrphanedLog() {
	if c.orphaned.Load() {
		_ = c.exec("PRAGMA wal_checkpoint(FULL)") // the file is no longer served, and may have been deleted
	}
}
