package store

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"cellarer/host/value"
)

func openEmpty(t *testing.T) *sqliteSource {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.sqlite")
	if err := CreateFile(path); err != nil {
		t.Fatal(err)
	}
	source, err := Open(t.Context(), path, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	return source.(*sqliteSource)
}

func (s *sqliteSource) writeAndRead(t *testing.T, write, read string) (found int64) {
	t.Helper()
	err := s.Write(t.Context(), func(tx Tx) error { return tx.Query(t.Context(), Statement{SQL: write}) })
	if err == nil {
		err = s.Query(t.Context(), Statement{SQL: read, Row: func(row []value.Value) error { found = row[0].Int; return nil }})
	}
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAnIdleSourceKeepsNoConnection(t *testing.T) {
	synctest.Test(t, testIdleSource)
}

func testIdleSource(t *testing.T) {
	s := openEmpty(t)
	s.writeAndRead(t, "CREATE TABLE t AS SELECT 1 AS n", "SELECT n FROM t")
	rest := func() (readers int, writer, sweeping bool) {
		time.Sleep(idleLife)
		synctest.Wait()
		s.writer.connMu.Lock()
		writer = s.writer.conn != nil
		s.writer.connMu.Unlock()
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.idle), writer, s.sweeping
	}
	if readers, writer, _ := rest(); readers != 1 || !writer {
		t.Error("connections were closed that had just been used")
	}
	if readers, writer, sweeping := rest(); readers > 0 || writer || sweeping {
		t.Errorf("%d readers, the writer: %t, sweeping: %t", readers, writer, sweeping)
	}
	if n := s.writeAndRead(t, "UPDATE t SET n = n + 1", "SELECT n FROM t"); n != 2 {
		t.Errorf("after its rest, the source has %d", n)
	}
}

func TestAmongManySourcesEachKeepsOneReaderAndMapsNothing(t *testing.T) {
	synctest.Test(t, testManySources) // whose clock stands still, so that no sweep comes between
}

func testManySources(t *testing.T) {
	census.open.Add(2 * roomyConnections)
	defer census.open.Add(-2 * roomyConnections)
	s := openEmpty(t)
	// Each query runs inside the last, and so on a connection of its own.
	var nest func(depth int) error
	nest = func(depth int) error {
		return s.Query(t.Context(), Statement{SQL: "PRAGMA mmap_size", Row: func(row []value.Value) error {
			if row[0].Int != 0 {
				t.Errorf("a new connection maps %d bytes", row[0].Int)
			}
			if depth == 3 {
				return nil
			}
			return nest(depth + 1)
		}})
	}
	if err := nest(0); err != nil {
		t.Fatal(err)
	}
	if len(s.idle) != 1 {
		t.Errorf("%d readers are kept", len(s.idle))
	}
	census.open.Add(mostConnections)
	defer census.open.Add(-mostConnections)
	if err := nest(3); err != nil || len(s.idle) != 0 {
		t.Errorf("among yet more, %d readers are kept: %v", len(s.idle), err)
	}
}
