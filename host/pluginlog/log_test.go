package pluginlog_test

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"cellarer/host/pluginlog"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
)

func open(t *testing.T, catalog *store.Catalog) *pluginlog.Log {
	t.Helper()
	log, err := pluginlog.Open(t.Context(), catalog, slog.Default(), func() time.Time { return time.Unix(0, 0) })
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func read(t *testing.T, log *pluginlog.Log, q pluginlog.Query) []pluginlog.Line {
	t.Helper()
	lines, err := log.Read(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestAFloodPushesOutOnlyItsOwnLines(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		log := open(t, engine.Catalog(t))
		log.Add(pluginlog.Line{Plugin: "quiet", Database: "shop", Text: "x" + strings.Repeat("ž", pluginlog.MaxLineSize)})
		var loud []pluginlog.Line
		for i := range 3 * pluginlog.MaxLines {
			if log.Add(pluginlog.Line{Plugin: "loud", Text: strconv.Itoa(i)}); (i+1)%1500 == 0 {
				loud = read(t, log, pluginlog.Query{Plugin: "loud"})
			}
		}
		if len(loud) != pluginlog.MaxLines || loud[0].Text != "2000" || loud[len(loud)-1].Text != "2999" {
			t.Errorf("%d lines are kept, from %v", len(loud), loud[0])
		}
		if quiet := read(t, log, pluginlog.Query{Plugin: "quiet", Database: "shop"}); len(quiet) != 1 || !strings.HasSuffix(quiet[0].Text, "ž…") {
			t.Errorf("the quiet plugin has %v", quiet)
		}
		if other := read(t, log, pluginlog.Query{Plugin: "quiet", Database: "crm"}); len(other) != 0 {
			t.Errorf("another database has %v", other)
		}
	})
}

func TestAnotherNodeFollowsTheLog(t *testing.T) {
	catalog := storetest.SQLite.Catalog(t)
	writer := open(t, catalog)
	writer.Add(pluginlog.Line{Plugin: "billing", Version: "1.0.0", Database: "shop", Tool: "report", Text: "first"})
	ctx, stop := context.WithCancel(t.Context())
	var shown []string
	err := open(t, catalog).Follow(ctx, pluginlog.Query{Plugin: "billing"}, func(line pluginlog.Line) {
		if shown = append(shown, line.String()); len(shown) == 2 {
			stop()
			return
		}
		line.ID, line.Text = 0, "second"
		writer.Add(line)
		if err := writer.Close(); err != nil {
			t.Error(err)
		}
	})
	const prefix = "1970-01-01T00:00:00Z shop report@1.0.0: "
	if got := strings.Join(shown, "\n"); err != nil || got != prefix+"first\n"+prefix+"second" {
		t.Errorf("shown: %s, %v", got, err)
	}
}
