package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// afterACrash opens what the disk has of a source now, without its shared memory.
func afterACrash(t *testing.T, s *sqliteSource) Source {
	t.Helper()
	s.writer.connMu.Lock()
	defer s.writer.connMu.Unlock()
	path := filepath.Join(t.TempDir(), "crashed.sqlite")
	for _, suffix := range []string{"", "-wal"} {
		bytes, err := os.ReadFile(s.path + suffix)
		if err == nil {
			err = os.WriteFile(path+suffix, bytes, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	crashed, err := Open(t.Context(), path, true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = crashed.Close() })
	return crashed
}

func addPages(n int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO t (v) SELECT zeroblob(3000) FROM n", n)
}

func TestTheLogHoldsEachCommitWhole(t *testing.T) {
	s := openScratch(t, "CREATE TABLE t (v, n DEFAULT 0)")
	var rows, sum int64
	// A small cache makes a transaction spill its pages to the log, and write over them there.
	for _, cache := range []string{"PRAGMA cache_size = 2000", "PRAGMA cache_size = 10"} {
		for _, added := range []int{1, 29, 30, 31, 32, 100} {
			job := execJob(cache, addPages(added), "UPDATE t SET n = n + 1", "UPDATE t SET n = n + 1")
			runQueued(s, execJob(addPages(added), "no SQL"), job)
			if err := <-job.done; err != nil {
				t.Fatal(err)
			}
			rows += int64(added)
			sum += 2 * rows
			for _, source := range []Source{s, afterACrash(t, s)} {
				if have := numberOf(t, source, "SELECT sum(n) FROM t WHERE (SELECT * FROM pragma_integrity_check) = 'ok'"); have != sum {
					t.Fatalf("%s, %d more: the sum is %d, want %d", cache, added, have, sum)
				}
			}
		}
	}
}

func TestTheLogIsEmptiedOnceItServesSeveralCommits(t *testing.T) {
	s := openScratch(t, "CREATE TABLE t (v)")
	inFile := func() int64 {
		file, err := os.Stat(s.path)
		if err != nil {
			t.Fatal(err)
		}
		return file.Size() / 4096
	}
	if runQueued(s, execJob(addPages(usualLog))); inFile() >= usualLog {
		t.Error("one commit has been copied by itself")
	}
	for range commitsToCheckpoint {
		runQueued(s, execJob(addPages(1)))
	}
	if inFile() < usualLog {
		t.Error("the log has not been copied")
	}
	if have := numberOf(t, afterACrash(t, s), "SELECT count(*) FROM t"); have != usualLog+commitsToCheckpoint {
		t.Errorf("%d rows are left after the log has begun again", have)
	}
}
