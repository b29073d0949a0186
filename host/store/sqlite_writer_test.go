package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cellarer/host/value"
)

func openScratch(t testing.TB, schema ...string) *sqliteSource {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scratch.sqlite")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	source, err := openSQLite(t.Context(), path, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	for _, sql := range schema {
		if err := source.Write(t.Context(), func(tx Tx) error { return tx.Query(t.Context(), Statement{SQL: sql}) }); err != nil {
			t.Fatal(err)
		}
	}
	return source.(*sqliteSource)
}

func numberOf(t testing.TB, q Querier, sql string) (n int64) {
	t.Helper()
	if err := q.Query(context.Background(), Statement{SQL: sql, Row: func(row []value.Value) error { n = row[0].Int; return nil }}); err != nil {
		t.Fatal(err)
	}
	return n
}

func execJob(statements ...string) *sqliteWrite {
	return &sqliteWrite{ctx: context.Background(), done: make(chan error, 1), run: func(c *sqliteConn) error { return c.exec(statements...) }}
}

// runQueued runs writes that have all arrived together.
func runQueued(s *sqliteSource, jobs ...*sqliteWrite) {
	s.writer.mu.Lock()
	s.writer.queue, s.writer.running = slices.Clone(jobs), true
	s.writer.mu.Unlock()
	s.writer.drain(s)
}

func TestARefusalIsNotAnsweredBeforeItsCauseIsCommitted(t *testing.T) {
	s := openScratch(t, "CREATE TABLE t (id INTEGER PRIMARY KEY)")
	first, second, third := execJob("INSERT INTO t VALUES (1)"), execJob("INSERT INTO t VALUES (1)"), execJob()
	third.run = func(*sqliteConn) error {
		if len(second.done) > 0 && numberOf(t, s, "SELECT count(*) FROM t") == 0 {
			t.Error("a write was refused for a row that nobody can see yet")
		}
		return nil
	}
	runQueued(s, first, second, third)
	fault, ok := errors.AsType[*Fault](<-second.done)
	if err := errors.Join(<-first.done, <-third.done); err != nil || !ok || fault.Cause != CauseUnique {
		t.Fatalf("the others gave %v, and the second %v", err, fault)
	}
}

func TestARefusalIsNotAnsweredIfItsCauseIsLost(t *testing.T) {
	s := openScratch(t, "CREATE TABLE t (id INTEGER PRIMARY KEY, parent REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
	first, second := execJob("INSERT INTO t VALUES (1, 99)"), execJob("INSERT INTO t VALUES (1, NULL)")
	runQueued(s, first, second)
	if fault, ok := errors.AsType[*Fault](<-second.done); <-first.done == nil || ok && fault.Cause == CauseUnique {
		t.Fatalf("the second write gave %v for a row that was never committed", fault)
	}
}

func TestWritesRunAgainWhenOneRollsTheirBatchBack(t *testing.T) {
	s := openScratch(t, "CREATE TABLE t (id INTEGER PRIMARY KEY)")
	jobs := []*sqliteWrite{execJob("INSERT INTO t VALUES (1)"), execJob("INSERT INTO t VALUES (1)"), execJob("INSERT OR ROLLBACK INTO t VALUES (1)"), execJob("INSERT INTO t VALUES (2)")}
	runQueued(s, jobs...)
	for i, fails := range []bool{false, true, true, false} {
		if err := <-jobs[i].done; (err != nil) != fails {
			t.Errorf("write %d gave %v", i, err)
		}
	}
	if n := numberOf(t, s, "SELECT count(*) FROM t"); n != 2 {
		t.Errorf("%d rows were kept", n)
	}
}
