package store_test

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
)

// eachWay runs a test on a direct connection and through PgBouncer. The database's own
// settings are not what Cellarer needs.
func eachWay(t *testing.T, script string, test func(t *testing.T, source store.Source, direct string)) {
	t.Parallel()
	for _, way := range []string{"direct", "pgbouncer"} {
		t.Run(way, func(t *testing.T) {
			direct := storetest.Postgres.New(t, script)
			name, _, _ := strings.Cut(path.Base(direct), "?")
			for _, setting := range []string{
				"IntervalStyle = postgres_verbose", "bytea_output = escape", "extra_float_digits = -5", "DateStyle = German",
				"TimeZone = 'Asia/Tokyo'", "client_encoding = LATIN1", "jit = on",
			} {
				storetest.Exec(t, direct, "ALTER DATABASE "+name+" SET "+setting)
			}
			if way == "direct" {
				test(t, open(t, direct, true), direct)
				return
			}
			pooled := storetest.StartPgBouncer(t).To(t, direct)
			test(t, open(t, pooled, true), direct)
			storetest.WantUntouched(t, pooled)
		})
	}
}

func selecting(sql string, into *string) store.Statement {
	return store.Statement{SQL: sql, Row: func(row []value.Value) error {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.String()
			if cell.Class == value.ClassBlob {
				cells[i] = fmt.Sprintf("%x", cell.Text)
			}
		}
		*into = strings.Join(cells, "|")
		return nil
	}}
}

func TestValuesAreSpelledAlikeWhateverTheServersSettings(t *testing.T) {
	eachWay(t, "", func(t *testing.T, source store.Source, _ string) {
		const (
			sql  = `SELECT interval '1 day 2 hours', '\x00ff41'::bytea, 0.123456789012345::float8, '2027-01-04 12:00Z'::timestamptz, chr(382), current_setting('jit')`
			want = "P1DT2H|00ff41|0.123456789012345|2027-01-04 12:00:00+00|ž|off"
		)
		for range 2 {
			var read, written string
			check(t, source.Query(t.Context(), selecting(sql, &read)))
			check(t, source.Write(t.Context(), func(tx store.Tx) error { return tx.Query(t.Context(), selecting(sql, &written)) }))
			if read != want || written != want {
				t.Errorf("a read gave %s and a write %s, want %s", read, written, want)
			}
			var bytes []byte
			var fraction float64
			check(t, source.Bun().QueryRowContext(t.Context(), `SELECT '\x00ff41'::bytea, 0.123456789012345::float8`).Scan(&bytes, &fraction))
			if string(bytes) != "\x00\xffA" || fraction != 0.123456789012345 {
				t.Errorf("bun gave %q and %v", bytes, fraction)
			}
		}
	})
}

func TestAReadSeesOneStateAndCannotWrite(t *testing.T) {
	eachWay(t, "CREATE TABLE t (x integer)", func(t *testing.T, source store.Source, direct string) {
		other := storetest.Connect(t, direct)
		defer other.Close()
		writer, err := other.BeginTx(t.Context(), nil)
		check(t, err)
		_, err = writer.Exec("INSERT INTO t VALUES (1); SELECT pg_advisory_xact_lock(1)")
		check(t, err)

		var before, after string
		read := make(chan error)
		go func() {
			read <- source.Query(t.Context(), selecting("SELECT count(*) FROM t", &before),
				store.Statement{SQL: "SELECT pg_advisory_xact_lock(1)"}, selecting("SELECT count(*) + 0 FROM t", &after))
		}()
		awaitWaiting(t, direct, true)
		check(t, writer.Commit())
		if check(t, <-read); before != "0" || after != "0" {
			t.Errorf("one read counted %s and then %s", before, after)
		}

		wantError(t, source.Query(t.Context(), store.Statement{SQL: "INSERT INTO t VALUES (2)"}), "read-only")
		if check(t, source.Query(t.Context(), selecting("SELECT count(*) FROM t", &after))); after != "1" {
			t.Errorf("the next read counted %s", after)
		}
	})
}

// awaitWaiting returns once a session of the database waits for an advisory lock, or once none does.
func awaitWaiting(t *testing.T, direct string, wanted bool) {
	t.Helper()
	db := storetest.Connect(t, direct)
	defer db.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for waiting := !wanted; waiting != wanted; {
		check(t, db.QueryRowContext(ctx,
			"SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'").Scan(&waiting))
	}
}

func TestCancellingStopsTheServersWork(t *testing.T) {
	eachWay(t, "CREATE TABLE t (x integer)", func(t *testing.T, source store.Source, direct string) {
		other := storetest.Connect(t, direct)
		defer other.Close()
		holder, err := other.BeginTx(t.Context(), nil)
		check(t, err)
		defer func() { check(t, holder.Rollback()) }()
		_, err = holder.Exec("SELECT pg_advisory_xact_lock(1)")
		check(t, err)

		blocked := store.Statement{SQL: "SELECT pg_advisory_xact_lock(1)"}
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error { return source.Query(ctx, blocked) },
			func(ctx context.Context) error {
				return source.Write(ctx, func(tx store.Tx) error {
					return tx.Query(ctx, store.Statement{SQL: "INSERT INTO t VALUES (1)"}, blocked)
				})
			},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() { ended <- call(ctx) }()
			awaitWaiting(t, direct, true)
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("the call ended with %v", err)
			}
			awaitWaiting(t, direct, false)
		}
		var count string
		if check(t, source.Query(t.Context(), selecting("SELECT count(*) FROM t", &count))); count != "0" {
			t.Errorf("the cancelled write left %s rows", count)
		}
	})
}

func TestAnOperatorsCostOfRandomPagesIsKept(t *testing.T) {
	t.Parallel()
	location := storetest.Postgres.New(t)
	name, _, _ := strings.Cut(path.Base(location), "?")
	for set, want := range map[string]string{"4": "1.1", "2.5": "2.5"} {
		storetest.Exec(t, location, "ALTER DATABASE "+name+" SET random_page_cost = "+set)
		var got string
		if check(t, open(t, location, false).Query(t.Context(), selecting("SHOW random_page_cost", &got))); got != want {
			t.Errorf("with %s set, reads are planned with %s", set, got)
		}
	}
}
