package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uptrace/bun"

	"cellarer/host/value"
)

// Catalog holds what is server-wide. Each package keeps its own tables in it.
type Catalog struct {
	DB     *bun.DB
	source Source
}

type catalogVersion struct {
	bun.BaseModel `bun:"table:catalog_version"`

	Version int64 `bun:",notnull"`
}

// OpenCatalog opens the catalog, making it if it is new: in PostgreSQL if a
// URL is given, else in the home folder.
func OpenCatalog(ctx context.Context, home, postgresURL string) (*Catalog, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the home folder: %w", err)
	}
	location := postgresURL
	if location == "" {
		location = filepath.Join(home, "catalog.sqlite")
		if err := CreateFile(location); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, fmt.Errorf("cannot make the catalog: %w", err)
		}
	}
	source, err := Open(ctx, location, true)
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog: %w", err)
	}
	c := &Catalog{DB: source.Bun(), source: source}
	if err := c.Migrate(ctx, "catalog", createCatalog); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// CreateFile makes an empty SQLite database that only its owner can read. It
// fails with [os.ErrExist] if the path is taken.
func CreateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func createCatalog(ctx context.Context, tx bun.Tx) error {
	if err := CreateTables((*catalogVersion)(nil), (*Database)(nil))(ctx, tx); err != nil {
		return err
	}
	_, err := tx.NewInsert().Model(&catalogVersion{Version: 1}).Exec(ctx)
	return err
}

// Migrate brings one package's tables up to date; see [Migrate].
func (c *Catalog) Migrate(ctx context.Context, part string, steps ...Step) error {
	return Migrate(ctx, c.DB, part, steps...)
}

// Version returns a number that rises with every [Catalog.Change], made by any
// process.
func (c *Catalog) Version(ctx context.Context) (int64, error) {
	var version int64
	err := c.source.Query(ctx, Statement{
		SQL: "SELECT version FROM catalog_version",
		Row: func(row []value.Value) error { version = row[0].Int; return nil },
	})
	return version, err
}

// Change runs change in a transaction that raises the version, and so empties
// every cache on every node. Changes run one after another.
func (c *Catalog) Change(ctx context.Context, change func(ctx context.Context, tx bun.Tx) error) error {
	return c.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.ExecContext(ctx, "UPDATE catalog_version SET version = version + 1"); err != nil {
			return err
		}
		return change(ctx, tx)
	})
}

// Close closes the catalog's connections.
func (c *Catalog) Close() error { return c.source.Close() }
