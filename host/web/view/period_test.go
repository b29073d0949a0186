package view

import (
	"strings"
	"testing"
)

func TestThePeriodsBetweenTwo(t *testing.T) {
	for _, c := range []struct{ unit, first, last, want string }{
		{"year", "1999", "2001", "1999 2000 2001"},
		{"quarter", "2025-Q4", "2026-Q2", "2025-Q4 2026-Q1 2026-Q2"},
		{"month", "2025-12", "2026-02", "2025-12 2026-01 2026-02"},
		{"week", "2020-W52", "2021-W01", "2020-W52 2020-W53 2021-W01"},
		{"week", "2026-W01", "2026-W01", "2026-W01"},
		{"day", "2024-02-28", "2024-03-01", "2024-02-28 2024-02-29 2024-03-01"},
		{"day", "2024-01-01", "2024-12-31", ""},
		{"day", "2024-13-45", "2025-01-01", ""},
		{"day", "n/a", "n/a", ""},
	} {
		if got := strings.Join(periods[c.unit].between(c.first, c.last, 10), " "); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.first, c.last, got, c.want)
		}
	}
}
