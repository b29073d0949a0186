package audit

import (
	"context"
	"slices"
	"strconv"
	"strings"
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
	if err := l.backlog.Flush(); err != nil {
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

// ParseSince reads a time, a date in UTC, or a time ago such as 90m or 7d. The
// empty text gives the zero time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, abi.Errorf(abi.CodeInvalid, "`%s` is not a time", text).WithHint("write it like 24h, 7d, 2026-03-01 or 2026-03-01T08:00:00Z")
}
