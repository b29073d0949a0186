package database

import (
	"context"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/store"
	"cellarer/host/value"
)

// catalogTx runs a remodelling's statements in the catalog. They hold only
// integers and texts, and the one that gives a row gives one of each.
type catalogTx struct{ bun.Tx }

func dialectOf(tx bun.Tx) store.Dialect {
	if tx.Dialect().Name() == dialect.PG {
		return store.Postgres
	}
	return store.SQLite
}

func (c catalogTx) Query(ctx context.Context, statements ...store.Statement) error {
	for _, s := range statements {
		if err := c.run(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (c catalogTx) run(ctx context.Context, s store.Statement) error {
	args := make([]any, len(s.Args))
	for i, arg := range s.Args {
		if args[i] = arg.Text; arg.IsNumber() {
			args[i] = arg.Int
		}
	}
	if s.Row == nil {
		_, err := c.Tx.Tx.ExecContext(ctx, s.SQL, args...)
		return err
	}
	row := []value.Value{value.Integer(0), value.Text("")}
	if err := c.Tx.Tx.QueryRowContext(ctx, s.SQL, args...).Scan(&row[0].Int, &row[1].Text); err != nil {
		return err
	}
	return s.Row(row)
}
