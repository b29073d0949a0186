package audit

import (
	"context"
	"fmt"

	"github.com/uptrace/bun"

	"cellarer/sdk/abi"
)

const (
	// DefaultRetentionDays is how long events are kept in a new catalog.
	DefaultRetentionDays = 90
	maxRetentionDays     = 3650
	// MaxEventsOfKind bounds the log's size whatever the traffic.
	MaxEventsOfKind = 1_000_000
	// pruneStep keeps each deletion short, as it holds up other writers.
	pruneStep = 5000
)

// retentionRow is the only row of its table. It is in the catalog because every
// process prunes, and all must agree.
type retentionRow struct {
	bun.BaseModel `bun:"table:audit_retention"`

	Days int `bun:",notnull"`
}

// RetentionDays returns how long events are kept.
func (l *Log) RetentionDays(ctx context.Context) (int, error) {
	var row retentionRow
	err := l.catalog.DB.NewSelect().Model(&row).Scan(ctx)
	return row.Days, err
}

// SetRetentionDays changes how long events are kept, and deletes those that are older.
func (l *Log) SetRetentionDays(ctx context.Context, by Actor, days int) error {
	if days < 1 || days > maxRetentionDays {
		return abi.Errorf(abi.CodeInvalid, "events cannot be kept for %d days", days).WithHint("give 1 to %d", maxRetentionDays)
	}
	err := l.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewUpdate().Model(&retentionRow{Days: days}).Where("TRUE").Exec(ctx); err != nil {
			return err
		}
		return Write(ctx, tx, Change(l.now(), by, "", "audit keep", fmt.Sprintf("%d days", days)))
	})
	if err != nil {
		return err
	}
	return l.Prune(ctx)
}

// Prune deletes the events that are too old, and the oldest of a kind that has too many.
func (l *Log) Prune(ctx context.Context) error { return l.prune(ctx, MaxEventsOfKind) }

func (l *Log) prune(ctx context.Context, keep int64) error {
	days, err := l.RetentionDays(ctx)
	if err != nil {
		return err
	}
	if err := l.deleteAll(ctx, l.ids().Where("at < ?", l.now().AddDate(0, 0, -days).UnixMilli())); err != nil {
		return err
	}
	for _, kind := range Kinds() {
		var newestExcess []int64
		if err := l.ids().Where("kind = ?", kind).Order("id DESC").Offset(keep).Limit(1).Scan(ctx, &newestExcess); err != nil {
			return err
		}
		for _, id := range newestExcess {
			if err := l.deleteAll(ctx, l.ids().Where("kind = ? AND id <= ?", kind, id)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Log) ids() *bun.SelectQuery {
	return l.catalog.DB.NewSelect().Model((*eventRow)(nil)).Column("id")
}

// deleteAll looks before it deletes, so that a log in order is never locked.
func (l *Log) deleteAll(ctx context.Context, selection *bun.SelectQuery) error {
	for selection.Limit(pruneStep); ; {
		var ids []int64
		if err := selection.Scan(ctx, &ids); err != nil || len(ids) == 0 {
			return err
		}
		if _, err := l.catalog.DB.NewDelete().Model((*eventRow)(nil)).Where("id IN (?)", bun.List(ids)).Exec(ctx); err != nil {
			return err
		}
	}
}
