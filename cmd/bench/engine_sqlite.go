package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // The "sqlite" driver.
)

// sqliteEngine keeps the shop in the cache folder, and its copies in a folder of the run.
type sqliteEngine struct {
	cache, scratch string
	original       string
}

func (e *sqliteEngine) prepare(ctx context.Context, s *shop) (string, error) {
	const about = "SQLite, WAL, synchronous=FULL"
	e.original = filepath.Join(e.cache, fmt.Sprintf("shop-%d.sqlite", len(s.orders)))
	if _, err := os.Stat(e.original); !errors.Is(err, fs.ErrNotExist) {
		return about, err
	}
	draft := filepath.Join(e.scratch, "draft.sqlite")
	if err := e.generate(ctx, s, draft); err != nil {
		return "", err
	}
	return about, os.Rename(draft, e.original)
}

func (e *sqliteEngine) generate(ctx context.Context, s *shop, path string) error {
	db, err := e.open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails after the commit.
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(shopTables, "INTEGER")); err != nil {
		return err
	}
	for _, t := range s.tables() {
		if err := insertTable(ctx, tx, t); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, shopIndexes+"PRAGMA journal_mode = WAL")
	return err
}

func insertTable(ctx context.Context, tx *sql.Tx, t table) error {
	insert, err := tx.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (NULL%s)", t.name, strings.Repeat(", ?", len(t.columns))))
	if err != nil {
		return err
	}
	defer insert.Close()
	for id := 1; id <= t.rows; id++ {
		if _, err := insert.ExecContext(ctx, t.row(id)...); err != nil {
			return err
		}
	}
	return nil
}

func (e *sqliteEngine) clone(_ context.Context, name string) (string, error) {
	from, err := os.Open(e.original)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.Create(filepath.Join(e.scratch, name+".sqlite"))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	// Unsynced, the copy would be paid for by the first commit that is measured.
	return to.Name(), errors.Join(err, to.Sync(), to.Close())
}

func (*sqliteEngine) blank(context.Context, string) ([]string, error) { return nil, nil }

func (*sqliteEngine) open(source string) (*sql.DB, error) { return sql.Open("sqlite", source) }

// clean has nothing to do: the copies go with the run's folder.
func (*sqliteEngine) clean(context.Context) error { return nil }
