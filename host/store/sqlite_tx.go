package store

import (
	"context"
	"errors"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

type sqliteTx struct {
	conn   *sqliteConn
	queued []Statement
}

func (*sqliteTx) Dialect() Dialect { return SQLite }

func (tx *sqliteTx) Later(statements ...Statement) { tx.queued = append(tx.queued, statements...) }

func (tx *sqliteTx) Query(ctx context.Context, statements ...Statement) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !tx.conn.inTransaction() { // or each statement would be committed by itself
		return errors.New("the transaction has been rolled back")
	}
	statements, tx.queued = append(tx.queued, statements...), nil
	return tx.conn.query(ctx, statements, nil)
}

// Verify also keeps one write's deferred foreign key from failing a shared commit.
func (tx *sqliteTx) Verify(ctx context.Context) error {
	if err := tx.Query(ctx); err != nil {
		return err
	}
	c := tx.conn
	counts := c.tls.Alloc(8)
	defer c.tls.Free(8)
	sqlite3.Xsqlite3_db_status(c.tls, c.db, sqlite3.SQLITE_DBSTATUS_DEFERRED_FKS, counts, counts+4, 0)
	if [4]byte(libc.GoBytes(counts, 4)) != [4]byte{} {
		return &Fault{Cause: CauseReference, Message: "FOREIGN KEY constraint failed"}
	}
	return nil
}
