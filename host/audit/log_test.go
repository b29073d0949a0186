package audit

import (
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cellarer/host/store/storetest"
)

var start = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openLog returns a log and the number of days that its clock is past start.
func openLog(t *testing.T, engine storetest.Engine) (*Log, *atomic.Int64) {
	t.Helper()
	days := new(atomic.Int64)
	l, err := Open(t.Context(), engine.Catalog(t), slog.New(slog.DiscardHandler), func() time.Time { return start.AddDate(0, 0, int(days.Load())) })
	check(t, err)
	t.Cleanup(func() { check(t, l.Close()) })
	return l, days
}

func wantActions(t *testing.T, l *Log, q Query, want ...string) {
	t.Helper()
	events, err := l.Events(t.Context(), q)
	check(t, err)
	var got []string
	for _, e := range events {
		got = append(got, e.Action)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%+v: got %q, want %q", q, got, want)
	}
}

func TestEventsAreSelected(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		l, days := openLog(t, engine)
		first := Event{Kind: KindCall, Database: "shop", User: "Jane", Client: "o'x?", Address: netip.MustParseAddr("2001:db8::1"), Action: "a", Detail: "ok"}
		l.Note(first)
		days.Add(1)
		l.Note(Event{Kind: KindRefusal, Database: "crm", User: "Jane", Action: "b"})
		days.Add(1)
		check(t, Write(t.Context(), l.catalog.DB, Change(l.now(), Actor{User: "root"}, "shop", "c", "")))

		wantActions(t, l, Query{}, "a", "b", "c")
		wantActions(t, l, Query{Limit: 2}, "b", "c")
		wantActions(t, l, Query{Database: "shop"}, "a", "c")
		wantActions(t, l, Query{User: "jane", Since: start.Add(time.Hour)}, "b")
		first.At, first.Count = start, 1
		if events, err := l.Events(t.Context(), Query{Kind: KindCall}); err != nil || !slices.Equal(events, []Event{first}) {
			t.Error(events, err)
		}
	})
}

func TestOldEventsAreDeleted(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		l, days := openLog(t, engine)
		for _, action := range []string{"a", "b", "c"} {
			l.Note(Event{Kind: KindCall, Action: action})
			days.Add(40)
		}
		check(t, l.backlog.Flush())
		check(t, l.Prune(t.Context()))
		wantActions(t, l, Query{}, "b", "c")
		check(t, l.SetRetentionDays(t.Context(), Actor{}, 50))
		wantActions(t, l, Query{}, "c", "audit keep")
		if l.SetRetentionDays(t.Context(), Actor{}, 0) == nil {
			t.Error("the log can be emptied")
		}
	})
}

func TestFloodOfOneKindPushesOutNoOther(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		l, _ := openLog(t, engine)
		l.Note(Event{Kind: KindCall, Action: "call"})
		for i := range 10 {
			l.Note(Event{Kind: KindRefusal, Action: fmt.Sprint(i)})
		}
		check(t, l.backlog.Flush())
		check(t, l.prune(t.Context(), 2))
		wantActions(t, l, Query{}, "call", "8", "9")
	})
}

func TestEventsOutlastACatalogThatFails(t *testing.T) {
	l, _ := openLog(t, storetest.SQLite)
	rename := func(from, to string) {
		_, err := l.catalog.DB.ExecContext(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to)
		check(t, err)
	}
	rename("audit_events", "away")
	l.Note(Event{Kind: KindCall, Action: "kept"})
	if l.backlog.Flush() == nil {
		t.Error("no error")
	}
	rename("away", "audit_events")
	wantActions(t, l, Query{}, "kept")
}

func TestBatchIsBoundedAndCountsEveryCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, uncounted := new(batch), map[[2]string]int64{}
		users, tools, clients := rapid.IntRange(1, 3).Draw(t, "users"), rapid.IntRange(1, 4).Draw(t, "tools"), rapid.IntRange(1, 2000).Draw(t, "clients")
		for i := range 2000 {
			e := Event{Kind: KindCall, User: fmt.Sprint(i % users), Action: fmt.Sprint(i % tools), Client: fmt.Sprint(i % clients), Count: 1}
			b.add(e)
			uncounted[[2]string{e.User, e.Action}]++
		}
		if len(b.events) > min(maxDetailed+users*tools, users*tools*clients) {
			t.Fatalf("%d events", len(b.events))
		}
		for _, e := range b.events {
			uncounted[[2]string{e.User, e.Action}] -= e.Count
		}
		for who, n := range uncounted {
			if n != 0 {
				t.Fatalf("%v is off by %d", who, n)
			}
		}
	})
}

func TestParseSince(t *testing.T) {
	for text, want := range map[string]time.Time{
		"": {}, "90m": start.Add(-90 * time.Minute), "7d": start.AddDate(0, 0, -7), "2026-03-01": start.Add(-8 * time.Hour), "2026-03-01T09:00:00+01:00": start,
	} {
		if got, err := ParseSince(text, start); err != nil || !got.Equal(want) {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"7", "-1h", "d", "yesterday"} {
		if _, err := ParseSince(text, start); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
