package usage_test

import (
	"log/slog"
	"testing"
	"time"

	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/usage"
)

func TestNodesAddUpTheirRunsAndOldDaysGo(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		ctx, catalog := t.Context(), engine.Catalog(t)
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		_, err := catalog.DB.NewInsert().Model(&[]store.Database{{Name: "shop", UsageLog: true}, {Name: "quiet"}}).Exec(ctx)
		check(err)
		now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
		open := func() *usage.Log {
			log, err := usage.Open(ctx, catalog, slog.New(slog.NewTextHandler(t.Output(), nil)), func() time.Time { return now })
			check(err)
			return log
		}
		run := func(database string, kind usage.Kind, name string, took time.Duration) {
			node := open()
			node.Note(ctx, &identity.Caller{Database: database}, kind, name, time.Now().Add(-took))
			check(node.Close())
		}
		run("shop", usage.Form, "old", time.Hour)
		now = now.AddDate(0, 0, 29)
		run("shop", usage.Query, "open", 3*time.Hour)
		run("shop", usage.Query, "open", time.Hour)
		run("shop", usage.SlowRead, "{}", 9*time.Hour)
		run("quiet", usage.Query, "open", time.Hour)

		log := open()
		totals := func(database string, days int) []usage.Total {
			all, err := log.Totals(ctx, database, days)
			check(err)
			return all
		}
		hours := func(ms float64) int { return int(ms / 3600e3) }
		all := totals("shop", 30)
		if len(all) != 2 || all[0].Name != "open" || all[0].Runs != 2 || hours(all[0].TotalMS) != 4 || hours(all[0].MeanMS) != 2 || hours(all[0].LongestMS) != 3 {
			t.Errorf("over 30 days: %+v", all)
		}
		if recent, quiet := totals("shop", 29), totals("quiet", 30); len(recent) != 1 || len(quiet) != 0 {
			t.Errorf("over 29 days: %+v; where usage_log is off: %+v", recent, quiet)
		}
		daily, err := log.Daily(ctx, "shop", 30)
		check(err)
		if len(daily) != 2 || daily[0].Date.Format(time.DateOnly) != "2027-01-01" || daily[1].Runs != 2 {
			t.Errorf("day by day: %+v", daily)
		}

		now = now.AddDate(0, 0, 1)
		run("shop", usage.Query, "open", time.Hour)
		if old, err := catalog.DB.NewSelect().Table("usage").Where("name = 'old'").Count(ctx); old != 0 || err != nil {
			t.Errorf("%d rows of a day past keeping: %v", old, err)
		}
	})
}
