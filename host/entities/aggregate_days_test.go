package entities_test

import (
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

// PostgreSQL groups by day before it groups by a period, unless distinct values are counted.
func TestGroupingByDayFirstChangesNoAnswer(t *testing.T) {
	t.Parallel()
	r := newReader(t, storetest.Postgres.New(t, `CREATE TABLE visit (id serial PRIMARY KEY, day date, at timestamp, zoned timestamptz, paid boolean, n integer, x float8, name text);
		INSERT INTO visit (at, paid, n, x, name) SELECT '2020-12-20'::timestamp + i * interval '7 hours', i % 3 = 0, nullif(i % 7, 0), i / 7.0, chr(65 + i % 58) FROM generate_series(1, 400) i;
		INSERT INTO visit (at, n) SELECT unnest('{infinity, -infinity, NULL, "0001-12-31 23:59:59.999999 BC", 0001-01-01, "9999-12-31 23:59:59.999999", 10000-01-01, 294276-12-31}'::timestamp[]), 2147483647;
		UPDATE visit SET day = at, zoned = at AT TIME ZONE 'UTC'`))
	for _, keys := range []string{`"month(day)"`, `"week(at)"`, `"quarter(zoned)", "paid"`, `"year(at)", "week(day)"`} {
		args := `{"type": "visit", "group_by": [` + keys + `], "measures": ["count(*)", "count(n)", "sum(n)", "sum(n) / count(*)", "avg(x)", "min(name)", "max(at)"]`
		want := r.answers("aggregate_entities", args+`, "having": "count(distinct id) > 0"}`)
		if got := r.answers("aggregate_entities", args+"}"); got != want || strings.Count(got, "{") < 6 {
			t.Errorf("by %s:\n got %s\nwant %s", keys, got, want)
		}
	}
}
