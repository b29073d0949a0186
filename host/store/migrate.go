package store

import (
	"context"
	"fmt"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"
)

// Step takes a part's tables from one format to the next. Once released, a
// step never changes: a new format is a new step.
type Step = func(ctx context.Context, tx bun.Tx) error

type format struct {
	bun.BaseModel `bun:"table:_cellarer_formats"`

	Part    string `bun:",pk"`
	Version int    `bun:",notnull"`
}

// migrationLock names the PostgreSQL advisory lock that lets processes start
// together. SQLite's write lock does the same.
const migrationLock = 0x63656c6c

// Migrate runs, in one transaction, those steps of a part that db has not had.
// It refuses a part that a newer release has written.
func Migrate(ctx context.Context, db *bun.DB, part string, steps ...Step) error {
	stored := format{Part: part}
	if err := db.NewSelect().Model(&stored).WherePK().Scan(ctx); err == nil && stored.Version == len(steps) {
		return nil
	}
	return db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if db.Dialect().Name() == dialect.PG {
			if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(?)", migrationLock); err != nil {
				return err
			}
		}
		if _, err := tx.NewCreateTable().Model(&stored).IfNotExists().Exec(ctx); err != nil {
			return err
		}
		if _, err := tx.NewInsert().Model(&format{Part: part}).On("CONFLICT DO NOTHING").Exec(ctx); err != nil {
			return err
		}
		if err := tx.NewSelect().Model(&stored).WherePK().Scan(ctx); err != nil {
			return err
		}
		if stored.Version > len(steps) {
			return NewerFormat(part, stored.Version, len(steps))
		}
		for ; stored.Version < len(steps); stored.Version++ {
			if err := steps[stored.Version](ctx, tx); err != nil {
				return fmt.Errorf("migrating the %s tables to format %d: %w", part, stored.Version+1, err)
			}
		}
		_, err := tx.NewUpdate().Model(&stored).WherePK().Exec(ctx)
		return err
	})
}

// NewerFormat refuses a part that a newer release has written.
func NewerFormat(part string, stored, known int) error {
	return fmt.Errorf("the stored %s tables have format %d, and this release reads up to %d; install a newer Cellarer", part, stored, known)
}

// CreateTables returns a step that makes a table for each bun model.
func CreateTables(models ...any) Step {
	return func(ctx context.Context, tx bun.Tx) error {
		for _, model := range models {
			if _, err := tx.NewCreateTable().Model(model).Exec(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}
