package database

import (
	"context"
	"errors"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// inCatalog changes a read-only source, all of whose state is in the catalog.
func (r *remodeller) inCatalog(ctx context.Context, catalog *store.Catalog) error {
	return catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if err := r.run(ctx, catalogTx{tx}, dialectOf(tx), nil); err != nil || r.catalogPart == nil {
			return err
		}
		return r.catalogPart(ctx, tx)
	})
}

// inSource changes a writable source. No transaction spans it and the catalog, so the
// catalog's part is done before the source commits, and only its commit comes after.
func (r *remodeller) inSource(ctx context.Context, catalog *store.Catalog) error {
	var pending bun.Tx
	abandon := func() {
		if pending.Tx != nil {
			_ = pending.Rollback() // it fails after the commit
		}
		pending = bun.Tx{}
	}
	defer abandon()
	source := r.snapshot.Source
	err := source.Alter(ctx, func(tx store.Tx) (err error) {
		abandon() // an earlier attempt's
		if err := r.run(ctx, tx, source.Dialect(), tx); err != nil || r.catalogPart == nil {
			return err
		}
		// A caller who leaves between the two commits must not part them.
		if pending, err = catalog.DB.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
			return err
		}
		return r.catalogPart(ctx, pending)
	})
	if err != nil || pending.Tx == nil {
		return err
	}
	if err := pending.Commit(); err != nil {
		return errors.Join(errCatalogLost, err)
	}
	return nil
}

var errCatalogLost = abi.Errorf(abi.CodeUnavailable, "the model is written, but the catalog failed at that moment").
	WithHint("check the `members` of the call's user groups")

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
