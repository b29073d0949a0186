package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"cellarer/host/store"
)

// batchSize is how long an INSERT grows before it is sent.
const batchSize = 256 << 10

// rows are some rows of a table of the catalog, and how to copy them to another catalog.
type rows struct {
	table

	where string
	args  []any
	// set replaces columns' values.
	set map[string]any
	// renumber lets the other catalog give the serial numbers.
	renumber bool
	// onConflict follows ON CONFLICT.
	onConflict string
}

func (r rows) with(column string, value any) rows {
	r.set = map[string]any{column: value}
	return r
}

// unlessThere leaves alone the rows that the other catalog has already.
func (r rows) unlessThere() rows {
	r.onConflict, r.renumber = "DO NOTHING", true
	return r
}

func (r rows) from() string { return " FROM " + store.Quote(r.name) + " WHERE " + r.where }

func (r rows) count(ctx context.Context, db bun.IDB) (n int64, err error) {
	err = db.QueryRowContext(ctx, "SELECT count(*)"+r.from(), r.args...).Scan(&n)
	return n, err
}

func (r rows) delete(ctx context.Context, db bun.IDB) error {
	_, err := db.ExecContext(ctx, "DELETE"+r.from(), r.args...)
	return err
}

// copy streams the rows between two catalogs of one format, in either engine.
func (r rows) copy(ctx context.Context, from bun.IDB, to bun.Tx) error {
	query := "SELECT *" + r.from()
	if r.serial != "" {
		query += " ORDER BY " + r.serial
	}
	found, err := from.QueryContext(ctx, query, r.args...)
	if err == nil {
		err = errors.Join(r.insert(ctx, found, to), found.Close())
	}
	if err != nil {
		return fmt.Errorf("copying the catalog's %s: %w", r.name, err)
	}
	return nil
}

func (r rows) insert(ctx context.Context, found *sql.Rows, to bun.Tx) error {
	columns, err := found.ColumnTypes()
	if err != nil {
		return err
	}
	var (
		cells, targets = make([]any, len(columns)), make([]any, len(columns))
		kept           []int
		names          []string
	)
	for i, column := range columns {
		if targets[i] = &cells[i]; !r.renumber || column.Name() != r.serial {
			kept, names = append(kept, i), append(names, store.Quote(column.Name()))
		}
	}
	var batch strings.Builder
	flush := func() error {
		if batch.Len() == 0 {
			return nil
		}
		statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", store.Quote(r.name), strings.Join(names, ", "), batch.String()[1:])
		if batch.Reset(); r.onConflict != "" {
			statement += " ON CONFLICT " + r.onConflict
		}
		_, err := to.Tx.ExecContext(ctx, statement)
		return err
	}
	row, values := ",("+strings.Repeat(",?", len(kept))[1:]+")", make([]any, len(kept))
	for found.Next() {
		if err := found.Scan(targets...); err != nil {
			return err
		}
		for i, at := range kept {
			values[i] = r.value(columns[at], cells[at])
		}
		// Bun spells the values, as it did when they were first stored.
		if batch.WriteString(to.NewRaw(row, values...).String()); batch.Len() > batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := found.Err(); err != nil {
		return err
	}
	return flush()
}

// value makes up for what SQLite's driver does not tell apart.
func (r rows) value(column *sql.ColumnType, cell any) any {
	if value, ok := r.set[column.Name()]; ok {
		return value
	}
	switch cell := cell.(type) {
	case int64:
		if column.DatabaseTypeName() == "BOOLEAN" {
			return cell != 0
		}
	case []byte:
		if cell == nil {
			return []byte{}
		}
	}
	return cell
}

// reading runs read on one state of a catalog, and holds up no writer.
func reading(ctx context.Context, db *bun.DB, read func(context.Context, bun.Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.Dialect().Name() == dialect.PG {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.RunInTx(ctx, options, read)
}

// querier is a database or a transaction, with or without bun.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func readFormats(ctx context.Context, db querier) (formats, error) {
	found, err := db.QueryContext(ctx, "SELECT part, version FROM _cellarer_formats")
	if err != nil {
		return nil, err
	}
	defer found.Close()
	read := formats{}
	for found.Next() {
		part, version := "", 0
		if err := found.Scan(&part, &version); err != nil {
			return nil, err
		}
		read[part] = version
	}
	return read, found.Err()
}

// checkFormats refuses a catalog that has a part which a catalog of this release lacks.
func checkFormats(ctx context.Context, catalog, current querier) error {
	have, err := readFormats(ctx, catalog)
	if err != nil {
		return err
	}
	known, err := readFormats(ctx, current)
	if err != nil {
		return err
	}
	return have.check(known)
}
