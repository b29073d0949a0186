package audit

import (
	"context"
	"log/slog"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/store"
)

const (
	writePause    = 250 * time.Millisecond
	pruneInterval = 10 * time.Minute
)

// Log is the audit log in a catalog.
type Log struct {
	catalog *store.Catalog
	logger  *slog.Logger
	now     func() time.Time
	backlog store.Backlog[batch]

	stop    context.CancelFunc
	stopped chan struct{}
}

// Open prepares the log's tables, and starts to prune it.
func Open(ctx context.Context, catalog *store.Catalog, logger *slog.Logger, now func() time.Time) (*Log, error) {
	if err := catalog.Migrate(ctx, "audit", createTables, indexFilters); err != nil {
		return nil, err
	}
	l := &Log{catalog: catalog, logger: logger, now: now, stopped: make(chan struct{})}
	l.backlog = store.Backlog[batch]{Pause: writePause, Write: l.write, Failed: l.fallBehind}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go l.keepPruning(ctx)
	return l, nil
}

func createTables(ctx context.Context, tx bun.Tx) error {
	if err := store.CreateTables((*eventRow)(nil), (*retentionRow)(nil))(ctx, tx); err != nil {
		return err
	}
	for name, columns := range map[string][]string{"audit_events_at": {"at", "id"}, "audit_events_kind": {"kind", "id"}} {
		if _, err := tx.NewCreateIndex().Model((*eventRow)(nil)).Index(name).Column(columns...).Exec(ctx); err != nil {
			return err
		}
	}
	_, err := tx.NewInsert().Model(&retentionRow{Days: DefaultRetentionDays}).Exec(ctx)
	return err
}

// indexFilters spares [Log.Events] a scan of the whole log. With both filters
// SQLite takes the index that was made last, and a user has fewer events.
func indexFilters(ctx context.Context, tx bun.Tx) error {
	_, err := tx.ExecContext(ctx, `CREATE INDEX audit_events_database ON audit_events (lower("database"), at, id);
		CREATE INDEX audit_events_account ON audit_events (lower(account), at, id)`)
	return err
}

// Note records a call or a refusal as of now. It never waits for the catalog.
func (l *Log) Note(e Event) {
	e.At, e.Count = l.now(), 1
	l.backlog.Add(func(pending *batch) { pending.add(e) })
}

// write keeps what it cannot store for the next time.
func (l *Log) write(ctx context.Context, b *batch) error {
	err := Write(ctx, l.catalog.DB, b.events...)
	if err != nil {
		l.backlog.Add(func(pending *batch) {
			for _, e := range b.events {
				pending.add(e)
			}
		})
	}
	return err
}

func (l *Log) fallBehind(err error) { l.logger.Error("the audit log is behind", "error", err) }

func (l *Log) keepPruning(ctx context.Context) {
	defer close(l.stopped)
	for ctx.Err() == nil {
		if err := l.Prune(ctx); err != nil && ctx.Err() == nil {
			l.fallBehind(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pruneInterval):
		}
	}
}

// Close stores what is still pending.
func (l *Log) Close() error {
	l.stop()
	<-l.stopped
	return l.backlog.Close()
}
