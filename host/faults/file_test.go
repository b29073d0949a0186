//go:build unix

package faults

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

func (s *shop) wantBothRefused(words string) {
	s.t.Helper()
	for range 2 {
		wantClear(s.t, try(s.t.Context(), s.clerk, "aggregate_entities", countJobs), words)
		wantClear(s.t, try(s.t.Context(), s.admin, "write_entities", addJob), words)
	}
}

// wantSound checks a file that the server does not use, or uses only now and then.
func (s *shop) wantSound(path, jobs string) {
	s.t.Helper()
	db := storetest.Connect(s.t, path)
	defer db.Close()
	if found := s.rowsOf(db, "SELECT * FROM pragma_integrity_check UNION ALL SELECT count(*) FROM job"); !slices.Equal(found, []string{"ok", jobs}) {
		s.t.Fatalf("want a sound file with %s jobs, got %q", jobs, found)
	}
}

func TestASQLiteFileThatIsMovedAwayAndBackLosesNothing(t *testing.T) {
	s := openShop(t, storetest.SQLite)
	check(t, os.Rename(s.location, s.location+".away"))
	s.wantBothRefused("file does not exist")
	check(t, os.Rename(s.location+".away", s.location))
	s.wantJobs(1)
}

// The latest writes lie in the log beside a file, which SQLite would lay over whatever file has that name.
func TestASQLiteFileThatIsReplacedDoesNotGetTheLogOfTheOld(t *testing.T) {
	for name, noticed := range map[string]bool{"at once": false, "after a time without": true} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t, storetest.SQLite)
			storetest.Exec(t, s.location, "VACUUM INTO '"+s.location+".backup'")
			s.fullJob()
			s.fullJob()
			if check(t, os.Rename(s.location, s.location+".old")); noticed {
				s.wantBothRefused("file does not exist")
			}
			check(t, os.Rename(s.location+".backup", s.location))
			s.wantJobs(1)
			s.wantSound(s.location, "2")
			s.wantSound(s.location+".old", "3")
		})
	}
}

func TestASQLiteFileThatIsDamagedIsUsedAgainWhenItIsMended(t *testing.T) {
	s := openShop(t, storetest.SQLite)
	for jobs, damage := range []func(whole []byte) []byte{
		func(whole []byte) []byte { return bytes.Repeat([]byte("junk"), len(whole)/4) },
		func(whole []byte) []byte { return append(whole[:4096:4096], make([]byte, len(whole)-4096)...) },
		func(whole []byte) []byte { return whole[:8192] },
		func([]byte) []byte { return nil },
	} {
		s.settle()
		whole, err := os.ReadFile(s.location)
		check(t, err)
		check(t, os.WriteFile(s.location, damage(whole), 0o600))
		s.wantBothRefused("damaged|not a SQLite database|cut short|emptied")
		check(t, os.WriteFile(s.location, whole, 0o600))
		s.wantJobs(1 + jobs)
	}
	s.wantSound(s.location, "5")
}

func TestADamagedTextIndexChangesNoAnswerAndIsBuiltAgain(t *testing.T) {
	s := openShop(t, storetest.SQLite)
	s.admin.Call("write_model", `{"create": [{"kind": "index", "set": {"entity_type": "job", "text": true}}]}`)
	const search = `{"type": "job", "query": "roof", "props": ["name"]}`
	want := s.clerk.Call("search_entities", search)
	index := s.column("SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL%'")[0]
	for _, damage := range []string{"UPDATE INDEX_data SET block = x'ffffffffffffffff' WHERE id > 10", "DELETE FROM INDEX_data", "UPDATE INDEX_config SET v = 99"} {
		// A connection keeps what it has read of an index's settings, and sees no damage to them, until the schema changes.
		storetest.Exec(t, s.location, strings.ReplaceAll(damage, "INDEX", index)+"; CREATE TABLE passing (n); DROP TABLE passing")
		eventually(t, func() error {
			if got := s.clerk.Call("search_entities", search); got != want || !strings.Contains(got, "roof") {
				t.Fatalf("after %s: got %s, want %s", damage, got, want)
			}
			var entry int
			return s.direct.QueryRowContext(t.Context(), "SELECT rowid FROM "+index+"('ROOF')").Scan(&entry)
		})
		eventually(t, func() error { return goroutineIn(indexCode) })
	}
	s.wantSound(s.location, "1")
	s.wantJobs(1)
}
