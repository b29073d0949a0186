package store

import (
	"context"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"cellarer/host/value"
)

// fileState names the state of the data that a read transaction sees.
type fileState struct {
	epoch int64
	wal   bool
	// snapshot is the header of the write-ahead log. SQLite gives none for a
	// log that has never been written to.
	snapshot string
}

// snapshotSize is the size of sqlite3_snapshot, which SQLite's interface fixes.
const snapshotSize = 48

// state returns the state of the transaction that the connection has open.
func (c *sqliteConn) state(ctx context.Context) (fileState, error) {
	state := fileState{epoch: c.epoch}
	err := c.step(ctx, "SELECT journal_mode, (SELECT 1 FROM sqlite_schema) FROM pragma_journal_mode", nil, func(row []value.Value) error {
		state.wal = row[0].Text == "wal"
		return nil
	})
	if err != nil || !state.wal {
		return state, err
	}
	snapshot := withOutPointer(c.tls, func(out uintptr) {
		withCString(c.tls, "main", func(schema uintptr) { sqlite3.Xsqlite3_snapshot_get(c.tls, c.db, schema, out) })
	})
	if snapshot != 0 {
		state.snapshot = string(libc.GoBytes(snapshot, snapshotSize))
		sqlite3.Xsqlite3_snapshot_free(c.tls, snapshot)
	}
	return state, nil
}

// enter begins a transaction, and reports whether it sees the same state as
// another that is still open. Outside WAL mode that one's lock keeps writers
// from committing. In WAL mode the log's header changes with every commit, and
// the other transaction keeps a log with commits in it from being emptied.
func (c *sqliteConn) enter(ctx context.Context, state fileState) bool {
	// A writer that waits for the other transaction would make this one wait too.
	sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, 0)
	defer sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, int32(lockWait.Milliseconds()))
	if c.exec("BEGIN") != nil {
		return false
	}
	own, err := c.state(ctx)
	return err == nil && own == state
}
