package usage

import (
	"context"
	"math"
	"time"
)

// Total is the runs of one thing over some days.
type Total struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Runs int64  `json:"runs"`

	TotalMS   float64 `json:"total_ms"`
	MeanMS    float64 `json:"mean_ms"`
	LongestMS float64 `json:"longest_ms"`
}

// Totals returns a database's usage over the last days, today included. What took the most time comes first.
func (l *Log) Totals(ctx context.Context, database string, days int) ([]Total, error) {
	return l.totals(ctx, database, days, "kind <> ?")
}

// SlowReads is Totals for [SlowRead], which the other figures leave out: it is a part of them.
func (l *Log) SlowReads(ctx context.Context, database string, days int) ([]Total, error) {
	return l.totals(ctx, database, days, "kind = ?")
}

func (l *Log) totals(ctx context.Context, database string, days int, slowness string) ([]Total, error) {
	rows, err := l.sums(ctx, database, days, slowness, "kind, name", "sum(total) DESC, kind, name")
	totals := make([]Total, len(rows))
	for i, r := range rows {
		totals[i] = Total{r.Kind, r.Name, r.Runs, milliseconds(r.Total), milliseconds(r.Total / time.Duration(r.Runs)), milliseconds(r.Longest)}
	}
	return totals, err
}

// Day is the runs of one kind on one day.
type Day struct {
	Date    time.Time
	Kind    Kind
	Runs    int64
	TotalMS float64
}

// Daily returns a database's usage day by day, oldest first. It leaves out days without any.
func (l *Log) Daily(ctx context.Context, database string, days int) ([]Day, error) {
	rows, err := l.sums(ctx, database, days, "kind <> ?", "day, kind", "day, kind")
	daily := make([]Day, len(rows))
	for i, r := range rows {
		daily[i] = Day{time.Unix(r.Day*secondsInDay, 0).UTC(), r.Kind, r.Runs, milliseconds(r.Total)}
	}
	return daily, err
}

func (l *Log) sums(ctx context.Context, database string, days int, slowness, groups, order string) (rows []row, err error) {
	if err := l.backlog.Flush(); err != nil {
		return nil, err
	}
	err = l.catalog.DB.NewSelect().Model(&rows).Where(slowness, SlowRead).
		ColumnExpr(groups+", CAST(sum(runs) AS bigint) AS runs, CAST(sum(total) AS bigint) AS total, max(longest) AS longest").
		Where(`"database" = ? AND day > ?`, database, l.today()-int64(min(days, Days))).GroupExpr(groups).OrderExpr(order).Scan(ctx)
	return rows, err
}

func milliseconds(d time.Duration) float64 { return math.Round(d.Seconds()*1e5) / 100 }
