package pluginlog

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/plaintext"
	"cellarer/host/store"
)

const (
	// MaxLines is how many lines are kept of each plugin.
	MaxLines = 1000
	// MaxLineSize is the most bytes that are kept of a line.
	MaxLineSize = 2 << 10

	writePause = 250 * time.Millisecond
)

// Line is one line of a plugin's log.
type Line struct {
	bun.BaseModel `bun:"table:plugin_log" json:"-"`

	ID       int64     `bun:",pk,autoincrement" json:"id"`
	At       time.Time `bun:",notnull"          json:"at"`
	Plugin   string    `bun:",notnull"          json:"plugin"`
	Version  string    `bun:",notnull"          json:"version"`
	Database string    `bun:",notnull"          json:"database"`
	Tool     string    `bun:",notnull"          json:"tool"`
	Text     string    `bun:",notnull"          json:"text"`
}

func (l Line) String() string {
	return fmt.Sprintf("%s %s %s@%s: %s", l.At.UTC().Format(time.RFC3339), l.Database, l.Tool, l.Version, l.Text)
}

// batch has the lines of each plugin.
type batch map[string][]Line

// Log is the logs of all plugins. It is safe for concurrent use.
type Log struct {
	db      *bun.DB
	now     func() time.Time
	backlog store.Backlog[batch]
}

// Open prepares the log's table.
func Open(ctx context.Context, catalog *store.Catalog, logger *slog.Logger, now func() time.Time) (*Log, error) {
	index := func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.NewCreateIndex().Model((*Line)(nil)).Index("plugin_log_plugin").Column("plugin", "id").Exec(ctx)
		return err
	}
	l := &Log{db: catalog.DB, now: now}
	l.backlog = store.Backlog[batch]{Pause: writePause, Write: l.write, Failed: func(err error) { logger.Error("lines of a plugin's log are lost", "error", err) }}
	return l, catalog.Migrate(ctx, "pluginlog", store.CreateTables((*Line)(nil)), index)
}

// Add notes a line as of now, to be stored a moment later.
func (l *Log) Add(line Line) {
	line.At, line.Text = l.now().UTC(), plaintext.Clip(line.Text, MaxLineSize)
	l.backlog.Add(func(pending *batch) {
		if *pending == nil {
			*pending = batch{}
		}
		lines := append((*pending)[line.Plugin], line)
		(*pending)[line.Plugin] = lines[max(len(lines)-MaxLines, 0):]
	})
}

func (l *Log) write(ctx context.Context, pending *batch) error {
	for plugin, lines := range *pending {
		if _, err := l.db.NewInsert().Model(&lines).Returning("NULL").Exec(ctx); err != nil {
			return err
		}
		const beyond = "id <= (SELECT id FROM plugin_log WHERE plugin = ?0 ORDER BY id DESC LIMIT 1 OFFSET ?1)"
		if _, err := l.db.NewDelete().Model((*Line)(nil)).Where("plugin = ?0 AND "+beyond, plugin, MaxLines).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close stores what is pending. Later lines are dropped.
func (l *Log) Close() error { return l.backlog.Close() }

// Query picks lines of one plugin.
type Query struct {
	Plugin string
	// Database is empty for all.
	Database string
	// After is the ID of the last line that is known already.
	After int64
}

// Read returns the lines, oldest first.
func (l *Log) Read(ctx context.Context, q Query) ([]Line, error) {
	if err := l.backlog.Flush(); err != nil {
		return nil, err
	}
	lines := []Line{}
	err := l.db.NewSelect().Model(&lines).Where("plugin = ? AND id > ?", q.Plugin, q.After).Order("id").Scan(ctx)
	return slices.DeleteFunc(lines, func(line Line) bool { return q.Database != "" && line.Database != q.Database }), err
}

// Follow shows the lines that there are and then each new one, until ctx ends.
func (l *Log) Follow(ctx context.Context, q Query, show func(Line)) error {
	for ctx.Err() == nil {
		lines, err := l.Read(ctx, q)
		if err != nil && ctx.Err() == nil {
			return err
		}
		for _, line := range lines {
			show(line)
			q.After = line.ID
		}
		select {
		case <-ctx.Done():
		case <-time.After(writePause):
		}
	}
	return nil
}
