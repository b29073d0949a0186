package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"
)

const (
	aloneLock  = migrationLock + 1
	aloneRetry = 50 * time.Millisecond
)

// Alone runs work, which may take many transactions, while no other node of a
// PostgreSQL catalog runs any. A SQLite catalog has only one node.
func (c *Catalog) Alone(ctx context.Context, work func() error) error {
	if c.DB.Dialect().Name() != dialect.PG {
		return work()
	}
	// Waiting for the lock would hold connections of a pooler that its holder may need.
	for {
		var locked bool
		err := c.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
			if err := tx.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock(?)", aloneLock).Scan(&locked); err != nil || !locked {
				return err
			}
			return work()
		})
		if locked || err != nil {
			return err
		}
		time.Sleep(aloneRetry)
	}
}
