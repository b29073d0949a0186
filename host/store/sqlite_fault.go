package store

import (
	"errors"
	"fmt"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

var errLocked = unavailable("the SQLite file is locked by another program").WithHint("try again when that program has ended its transaction")

// failure explains the result code that the connection has just given.
func (c *sqliteConn) failure(code int32) error {
	err := sqliteFailure(code, libc.GoString(sqlite3.Xsqlite3_errmsg(c.tls, c.db)))
	if outage, ok := errors.AsType[*Outage](err); ok && outage.Damage {
		c.epoch = 0 // the connection is not used again: it would go on reading the damage from its cache
	}
	return err
}

func sqliteFailure(code int32, message string) error {
	switch code & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return errLocked
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		damage := outage("the SQLite file is damaged", damageCure, message)
		if damage.Damage = true; code == sqlite3.SQLITE_NOTADB {
			damage.told = unavailable("the file is not a SQLite database, or is encrypted")
		}
		return damage
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY:
		return unavailable("the SQLite file cannot be used: %s", message).
			WithHint("check the permissions of the file and its folder; a file in WAL mode needs a writable folder even for reading")
	case sqlite3.SQLITE_FULL:
		return outage("the disk that holds the SQLite file is full", diskCure, message)
	case sqlite3.SQLITE_IOERR:
		if code == sqlite3.SQLITE_IOERR_FSYNC { // the commit is in the log, where a restart would find it
			return &Outage{told: ErrUnsure, reason: "the disk failed to store the SQLite file's log"}
		}
		// SQLite counts a quota that is used up as a failure.
		return outage("the disk that holds the SQLite file is full, or has failed", diskCure, fmt.Sprint(message, ", code ", code))
	case sqlite3.SQLITE_NOMEM:
		return outage("SQLite ran out of memory", "try again, or ask for less at a time", message)
	case sqlite3.SQLITE_CONSTRAINT:
		return constraintFault(code, message)
	case sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG:
		return &Fault{Cause: CauseValue, Message: message}
	}
	if strings.HasPrefix(message, "no such ") || strings.Contains(message, " has no column named ") {
		return &Fault{Cause: CauseSchema, Message: message}
	}
	return &Fault{Message: message}
}

// constraintFault reads messages such as "UNIQUE constraint failed: t.a, t.b".
func constraintFault(code int32, message string) *Fault {
	fault := &Fault{Cause: CauseValue, Message: message}
	_, subject, _ := strings.Cut(message, "constraint failed: ")
	switch code {
	case sqlite3.SQLITE_CONSTRAINT_NOTNULL:
		fault.Cause = CauseNotNull
	case sqlite3.SQLITE_CONSTRAINT_UNIQUE, sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY, sqlite3.SQLITE_CONSTRAINT_ROWID:
		fault.Cause = CauseUnique
	case sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
		fault.Cause = CauseReference
	case sqlite3.SQLITE_CONSTRAINT_CHECK:
		fault.Cause, fault.Constraint = CauseCheck, subject
		return fault
	case sqlite3.SQLITE_CONSTRAINT_TRIGGER:
		fault.Cause = CauseTrigger
		if strings.HasPrefix(message, "FOREIGN KEY") { // ON DELETE RESTRICT is a trigger inside
			fault.Cause = CauseReference
		}
		return fault
	}
	for qualified := range strings.SplitSeq(subject, ", ") {
		if table, column, ok := strings.Cut(qualified, "."); ok {
			fault.Table, fault.Columns = table, append(fault.Columns, column)
		}
	}
	return fault
}
