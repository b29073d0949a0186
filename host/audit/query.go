package audit

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"cellarer/sdk/abi"
)

// Query selects events. A field that is zero selects all.
type Query struct {
	Database string
	User     string
	Kind     Kind
	Since    time.Time
	// Limit keeps only the latest events.
	Limit int
}

// Events returns the events that match, oldest first.
func (l *Log) Events(ctx context.Context, q Query) ([]Event, error) {
	if q.Kind != "" && !slices.Contains(Kinds(), q.Kind) {
		return nil, abi.Errorf(abi.CodeInvalid, "no kind of event `%s`", q.Kind).WithHint("the kinds are %s, %s and %s", KindCall, KindRefusal, KindChange)
	}
	if err := l.Flush(ctx); err != nil {
		return nil, err
	}
	var rows []eventRow
	selection := l.catalog.DB.NewSelect().Model(&rows).Where("at >= ?", q.Since.UnixMilli()).Order("at DESC", "id DESC").Limit(int64(q.Limit))
	for column, value := range map[string]string{"database": q.Database, "account": q.User, "kind": string(q.Kind)} {
		if value != "" {
			selection.Where("lower(?) = lower(?)", bun.Ident(column), value)
		}
	}
	if err := selection.Scan(ctx); err != nil {
		return nil, err
	}
	events := make([]Event, 0, len(rows))
	for _, row := range slices.Backward(rows) {
		events = append(events, row.event())
	}
	return events, nil
}
