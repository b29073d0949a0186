package store

import (
	"context"
	"errors"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// writeWait is how long a write waits for another program's transaction, such as an import.
	writeWait = 6 * lockWait
	// lockPoll is the time between two tries for the lock.
	lockPoll = 500 * time.Microsecond
	// After longestTurn with no pause, a writer leaves the lock free for turnPause.
	longestTurn, turnPause = 250 * time.Millisecond, 5 * lockPoll
)

// sqliteTurn shares a file's write lock with other processes. SQLite keeps no
// queue for it, and its own waiting looks ten times a second: a busy writer,
// which lets go for microseconds, would starve the rest.
type sqliteTurn struct{ began, ended time.Time }

func (t *sqliteTurn) begin(ctx context.Context, c *sqliteConn) error {
	if time.Since(t.began) > longestTurn {
		time.Sleep(turnPause - time.Since(t.ended))
	}
	if time.Since(t.ended) >= turnPause {
		t.began = time.Now()
	}
	sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, 0)
	defer sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, int32(lockWait.Milliseconds()))
	for giveUp := time.Now().Add(writeWait); ; t.began = time.Now() {
		err := c.exec("BEGIN IMMEDIATE")
		if !errors.Is(err, errLocked) || ctx.Err() != nil || time.Now().After(giveUp) {
			return err
		}
		time.Sleep(lockPoll)
	}
}

func (t *sqliteTurn) end() { t.ended = time.Now() }
