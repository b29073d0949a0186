package store_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/uptrace/bun"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, location string, writable bool) store.Source {
	t.Helper()
	source, err := store.Open(t.Context(), location, writable)
	check(t, err)
	t.Cleanup(func() { check(t, source.Close()) })
	return source
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	folder := t.TempDir()
	text := filepath.Join(folder, "notes.sqlite")
	check(t, os.WriteFile(text, []byte(strings.Repeat("this is no database\n", 100)), 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	for location, want := range map[string]string{
		text:                             "not a SQLite database",
		folder:                           "a folder",
		filepath.Join(folder, "missing"): "does not exist",
		"postgres://me:hunter2@" + listener.Addr().String() + "/db": "cannot be reached",
		"postgres://me:hunter2@host:port/db":                        "malformed",
	} {
		_, err := store.Open(t.Context(), location, false)
		if wantError(t, err, want); err != nil && strings.Contains(err.Error()+store.Redact(location), "hunter2") {
			t.Errorf("the password shows in %v, or in %s", err, store.Redact(location))
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "missing")); err == nil {
		t.Error("the missing file was made")
	}
}

func TestMissingPostgresDatabaseIsNamed(t *testing.T) {
	_, err := store.Open(t.Context(), storetest.Postgres.New(t)+"_missing", false)
	wantError(t, err, "does not exist")
}

func TestLockedFileIsNamed(t *testing.T) {
	t.Parallel()
	location := storetest.SQLite.New(t, "CREATE TABLE t (x)")
	source, other := open(t, location, false), storetest.Connect(t, location)
	defer other.Close()
	other.SetMaxOpenConns(1)
	_, err := other.Exec("BEGIN EXCLUSIVE")
	check(t, err)
	wantError(t, source.Query(t.Context(), store.Statement{SQL: "SELECT x FROM t"}), "locked by another program")
	_, err = other.Exec("COMMIT")
	check(t, err)
	check(t, source.Query(t.Context(), store.Statement{SQL: "SELECT x FROM t"}))
}

func TestQueryCannotWrite(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		location := engine.New(t, "CREATE TABLE t (x integer)")
		for _, writable := range []bool{false, true} {
			wantError(t, open(t, location, writable).Query(t.Context(), store.Statement{SQL: "INSERT INTO t VALUES (1)"}), "read")
		}
		wantError(t, open(t, location, false).Write(t.Context(), func(store.Tx) error { return nil }), "read-only")
	})
}

const accounts = `CREATE TABLE account (id INTEGER PRIMARY KEY, branch INTEGER, balance INTEGER, filler TEXT);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000) INSERT INTO account SELECT i, i % 3, 10, printf('%40d', i) FROM n`

func TestFileCutShortEndsOnlyThatQuery(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file be cut short")
	}
	location := storetest.SQLite.New(t, accounts)
	content, err := os.ReadFile(location)
	check(t, err)
	source := open(t, location, false)
	err = source.Query(t.Context(), store.Statement{SQL: "SELECT filler FROM account", Row: func([]value.Value) error { return os.Truncate(location, 8192) }})
	wantError(t, err, "cut short")

	check(t, os.WriteFile(location, content, 0o600))
	rows := 0
	check(t, source.Query(t.Context(), store.Statement{SQL: "SELECT filler FROM account", Row: func([]value.Value) error { rows++; return nil }}))
	if rows != 60000 {
		t.Errorf("the next query gave %d rows", rows)
	}
}

// Money moves between the two ends of the table, which different connections scan.
func TestSharedScanSeesOneState(t *testing.T) {
	for _, mode := range []string{"delete", "wal"} {
		t.Run(mode, func(t *testing.T) {
			location := storetest.SQLite.New(t, accounts, "PRAGMA journal_mode = "+mode)
			source, other := open(t, location, false), storetest.Connect(t, location)
			defer other.Close()
			ctx, stop := context.WithCancel(t.Context())
			var moving sync.WaitGroup
			defer moving.Wait()
			defer stop()
			scanned := make(chan struct{}, 1)
			moving.Go(func() {
				for ctx.Err() == nil {
					for range 20 {
						if _, err := other.Exec("UPDATE account SET balance = balance + iif(id = 1, 1, -1) WHERE id IN (1, 5000)"); err != nil {
							t.Error(err)
						}
					}
					select { // a writer that never rests would starve readers outside WAL mode
					case <-scanned:
					case <-ctx.Done():
					}
				}
			})
			grouping := &store.Grouping{
				Scan: "SELECT a.branch, a.balance, a.id FROM account a WHERE 1", Table: "account", Alias: "a",
				Keys: []store.Key{{}}, Folds: []store.Fold{{Op: store.CountRows}, {Op: store.Sum}, {Op: store.CountDistinct}},
			}
			for range 15 {
				select {
				case scanned <- struct{}{}:
				default:
				}
				check(t, source.Query(ctx, store.Statement{SQL: "SELECT count(*), sum(c1), sum(c2), sum(c3) FROM " + grouping.Subquery(), Grouping: grouping, Row: func(row []value.Value) error {
					if row[0].Int != 3 || row[1].Int != 60000 || row[2].Int != 600000 || row[3].Int != 60000 {
						t.Errorf("groups, rows, balance and ids are %v", row)
					}
					return nil
				}}))
			}
		})
	}
}

func TestCatalogVersionFollowsAnotherConnection(t *testing.T) {
	home := t.TempDir()
	first, err := store.OpenCatalog(t.Context(), home, "")
	check(t, err)
	defer first.Close()
	second, err := store.OpenCatalog(t.Context(), home, "")
	check(t, err)
	defer second.Close()
	var last int64
	for round := 1; round < 50; round++ {
		var want int64
		check(t, second.DB.QueryRowContext(t.Context(), "SELECT version FROM catalog_version").Scan(&want))
		if got, err := first.Version(t.Context()); got != want || got <= last || err != nil {
			t.Fatalf("the version is %d after %d, want %d: %v", got, last, want, err)
		}
		last = want
		check(t, second.Change(t.Context(), func(context.Context, bun.Tx) error { return nil }))
		if round%10 == 0 {
			_, err := second.DB.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
			check(t, err)
		}
	}
}

func TestMigrationsRunOnceAndNewerFormatsAreRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		catalog := engine.Catalog(t)
		step := func(sql string) store.Step {
			return func(ctx context.Context, tx bun.Tx) error {
				_, err := tx.ExecContext(ctx, sql)
				return err
			}
		}
		steps := []store.Step{step("CREATE TABLE part (x integer)"), step("ALTER TABLE part ADD COLUMN y integer")}
		check(t, catalog.Migrate(t.Context(), "part", steps[0]))

		failures := make([]error, 4)
		var starting sync.WaitGroup
		for i := range failures {
			starting.Go(func() { failures[i] = catalog.Migrate(t.Context(), "part", steps...) })
		}
		starting.Wait()
		check(t, errors.Join(failures...))
		wantError(t, catalog.Migrate(t.Context(), "part", steps[0]), "install a newer Cellarer")
	})
}
