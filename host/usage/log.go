package usage

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/identity"
	"cellarer/host/store"
)

const (
	// Days is how long usage is kept.
	Days = 30
	// maxPending bounds the different things that are counted between two writes.
	maxPending = 10_000

	writePause   = 2 * time.Second
	readTimeout  = 30 * time.Second
	secondsInDay = 24 * 60 * 60
)

// Kind is the sort of thing that ran.
type Kind string

// The kinds.
const (
	Form     Kind = "form"
	ViewPage Kind = "view_page"
	Query    Kind = "query"
	Tool     Kind = "tool"
	Script   Kind = "script"
	// SlowRead is the shape of a search or an aggregate that took long.
	SlowRead Kind = "slow_read"
)

// row is the runs of one thing on one day, which is counted in UTC from 1970.
type row struct {
	bun.BaseModel `bun:"table:usage"`

	key
	Runs    int64         `bun:",notnull"`
	Total   time.Duration `bun:",notnull,type:bigint"`
	Longest time.Duration `bun:",notnull,type:bigint"`
}

type key struct {
	Database string `bun:",pk"`
	Day      int64  `bun:",pk"`
	Kind     Kind   `bun:",pk"`
	Name     string `bun:",pk"`
}

type batch map[key]*row

// Log is the usage of all databases. It is safe for concurrent use.
type Log struct {
	catalog *store.Catalog
	now     func() time.Time
	// logged are the databases whose usage_log is on.
	logged  store.Cached[map[string]bool]
	backlog store.Backlog[batch]
}

// Open prepares the log's table.
func Open(ctx context.Context, catalog *store.Catalog, logger *slog.Logger, now func() time.Time) (*Log, error) {
	create := func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.NewCreateTable().Model((*row)(nil)).ForeignKey(`("database") REFERENCES databases (name) ON DELETE CASCADE`).Exec(ctx)
		return err
	}
	l := &Log{catalog: catalog, now: now}
	l.backlog = store.Backlog[batch]{Pause: writePause, Write: l.write, Failed: func(err error) { logger.Error("some usage figures are lost", "error", err) }}
	return l, catalog.Migrate(ctx, "usage", create)
}

// Note counts a run that began at start and ends now, if the caller's database
// logs usage. It is stored a moment later. The name must be the model's or a
// plugin's, never a caller's own text.
//
//	defer log.Note(ctx, caller, usage.Form, form.Name, time.Now())
func (l *Log) Note(ctx context.Context, caller *identity.Caller, kind Kind, name string, start time.Time) {
	took := time.Since(start)
	// A run that met its deadline is the one most worth counting.
	if logged, err := l.logged.At(context.WithoutCancel(ctx), caller.CatalogVersion, l.loadLogged); err != nil || !logged[caller.Database] {
		return
	}
	k := key{caller.Database, l.today(), kind, name}
	l.backlog.Add(func(pending *batch) { pending.count(k, took) })
}

func (b *batch) count(k key, took time.Duration) {
	if *b == nil {
		*b = batch{}
	}
	r := (*b)[k]
	if r == nil {
		if len(*b) >= maxPending {
			return
		}
		r = &row{key: k}
		(*b)[k] = r
	}
	r.Runs, r.Total, r.Longest = r.Runs+1, r.Total+took, max(r.Longest, took)
}

func (l *Log) loadLogged(ctx context.Context) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	databases, err := store.Databases(ctx, l.catalog.DB)
	logged := map[string]bool{}
	for _, d := range databases {
		logged[d.Name] = d.UsageLog
	}
	return logged, err
}

func (l *Log) today() int64 { return l.now().Unix() / secondsInDay }

func (l *Log) write(ctx context.Context, pending *batch) error {
	logged, err := l.loadLogged(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(*pending, func(k key, _ *row) bool { _, attached := logged[k.Database]; return !attached })
	// Nodes lock rows in one order, and so never wait for each other in a circle.
	if rows := slices.SortedFunc(maps.Values(*pending), compareRows); len(rows) > 0 {
		_, err = l.catalog.DB.NewInsert().Model(&rows).On(`CONFLICT ("database", day, kind, name) DO UPDATE`).
			Set("runs = ?TableAlias.runs + excluded.runs, total = ?TableAlias.total + excluded.total").
			Set("longest = CASE WHEN excluded.longest > ?TableAlias.longest THEN excluded.longest ELSE ?TableAlias.longest END").Exec(ctx)
		if err == nil {
			_, err = l.catalog.DB.NewDelete().Model((*row)(nil)).
				Where(`"database" IN (?) AND day <= ?`, bun.List(databasesOf(rows)), l.today()-Days).Exec(ctx)
		}
	}
	return err
}

// Close stores what is pending. Later runs are not counted.
func (l *Log) Close() error { return l.backlog.Close() }

func compareRows(a, b *row) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// databasesOf takes rows in the order of [compareRows].
func databasesOf(rows []*row) []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.Database
	}
	return slices.Compact(names)
}
