package audit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/store"
)

const (
	// flushInterval is the shortest time between two writes of noted events.
	flushInterval = 250 * time.Millisecond
	flushTimeout  = 30 * time.Second
	pruneInterval = 10 * time.Minute
)

// Log is the audit log in a catalog.
type Log struct {
	catalog *store.Catalog
	logger  *slog.Logger
	now     func() time.Time

	mu      sync.Mutex
	pending *batch
	// flushing lets Flush return only when all that was noted before is stored.
	flushing sync.Mutex

	noted   chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}
}

// Open prepares the log's tables and starts its writer.
func Open(ctx context.Context, catalog *store.Catalog, logger *slog.Logger, now func() time.Time) (*Log, error) {
	if err := catalog.Migrate(ctx, "audit", createTables); err != nil {
		return nil, err
	}
	l := &Log{catalog: catalog, logger: logger, now: now, pending: newBatch(), noted: make(chan struct{}, 1), stopped: make(chan struct{})}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go l.keepWriting(ctx)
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

// Note records a call or a refusal as of now. It never waits for the catalog.
func (l *Log) Note(e Event) {
	e.At, e.Count = l.now(), 1
	l.mu.Lock()
	l.pending.add(e)
	l.mu.Unlock()
	l.wake()
}

func (l *Log) wake() {
	select {
	case l.noted <- struct{}{}:
	default:
	}
}

// Flush stores what has been noted. What it cannot store is kept for the next time.
func (l *Log) Flush(ctx context.Context) error {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	events := l.pending.events
	l.pending = newBatch()
	l.mu.Unlock()
	if len(events) == 0 {
		return nil
	}
	err := Write(ctx, l.catalog.DB, events...)
	if err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, e := range events {
			l.pending.add(e)
		}
		l.wake()
	}
	return err
}

func (l *Log) flushWithin(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	return l.Flush(ctx)
}

// keepWriting stores an event at once after a quiet time, and in batches under load.
func (l *Log) keepWriting(ctx context.Context) {
	defer close(l.stopped)
	prune := time.NewTimer(0)
	defer prune.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-prune.C:
			err = l.Prune(ctx)
			prune.Reset(pruneInterval)
		case <-l.noted:
			err = l.flushWithin(ctx)
			select {
			case <-ctx.Done():
			case <-time.After(flushInterval):
			}
		}
		if err != nil && ctx.Err() == nil {
			l.logger.Error("the audit log is behind", "error", err)
		}
	}
}

// Close stores what is still pending.
func (l *Log) Close() error {
	l.stop()
	<-l.stopped
	return l.flushWithin(context.Background())
}
