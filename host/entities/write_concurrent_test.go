package entities_test

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

const deskWriters = 16

// together runs calls from 16 writers, half of them on a second host, and fails the test if any fails.
func (d *desk) together(calls int, args func(writer, call int) string) (wait func()) {
	second := *d
	second.Host = hosttest.Start(d.tb, host.Options{Home: d.Home}, server.HTTPOptions{})
	var writers sync.WaitGroup
	for writer := range deskWriters {
		writers.Go(func() {
			for call := range calls {
				if _, err := []*desk{d, &second}[writer%2].ask("ann", "write_entities", args(writer, call)); err != nil {
					d.tb.Errorf("writer %d, call %d: %v", writer, call, err)
					return
				}
			}
		})
	}
	return writers.Wait
}

func TestWritersLoseNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, `CREATE TABLE counter (id integer PRIMARY KEY, n integer); INSERT INTO counter VALUES (1, 0);
			CREATE TABLE tick (id bigint PRIMARY KEY, counter integer REFERENCES counter); CREATE TABLE word (id AUTO PRIMARY KEY, name text)`)
		d.together(30, func(_, call int) string {
			switch call % 3 {
			case 0:
				return `{"changes":[{"op":"create","type":"tick","values":{"counter":1}},{"op":"update","type":"counter","id":1,"set":{"n":"n + 1"}}]}`
			case 1:
				return fmt.Sprintf(`{"changes":[{"op":"upsert","type":"word","key":["name"],"values":{"name":"%d"}}]}`, call)
			}
			return fmt.Sprintf(`{"idempotency_key":"%d","changes":[{"op":"create","type":"word"}]}`, call)
		})()
		d.play(deskStep{sql: "SELECT n, (SELECT count(*) FROM tick), (SELECT count(name) FROM word), (SELECT count(*) FROM word) FROM counter", rows: "160|160|10|20"})
	})
}

// A write that fails, even by ending the transaction, must not take with it those that share its commit.
func TestWritersShareACommitButNotAFailure(t *testing.T) {
	d := newDesk(t, storetest.SQLite, `CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER CHECK (n <> 1), up INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED);
		CREATE TRIGGER ends BEFORE INSERT ON t WHEN new.n = 2 BEGIN SELECT RAISE(ROLLBACK, 'two'); END`)
	var writers sync.WaitGroup
	for writer := range deskWriters {
		writers.Go(func() {
			values := []string{`"n":0`, `"n":1`, `"n":2`, `"up":-1`}[writer%4]
			for range 20 {
				_, err := d.ask("ann", "write_entities", `{"changes":[{"op":"create","type":"t"},{"op":"create","type":"t","values":{`+values+`}}]}`)
				if (err == nil) != (writer%4 == 0) {
					t.Errorf("writing %s: %v", values, err)
				}
			}
		})
	}
	writers.Wait()
	d.play(deskStep{sql: "SELECT count(*), count(n), (SELECT count(*) FROM _cellarer_history) FROM t", rows: "160|80|160"})
}

func TestFeedMissesAndRepeatsNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d := newDesk(t, engine, "CREATE TABLE counter (id integer PRIMARY KEY, n integer); INSERT INTO counter VALUES (0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)")
		const calls = 25
		wait := d.together(calls, func(writer, _ int) string {
			raise := fmt.Sprintf(`{"op":"update","type":"counter","id":%d,"set":{"n":"n + 1"}}`, writer%8)
			return `{"changes":[` + raise + "," + raise + "]}"
		})
		ended := make(chan struct{})
		var readers sync.WaitGroup
		for _, limit := range []int{3, 1000} {
			readers.Go(func() {
				for id, n := range d.followCounters(limit, ended) {
					if n != 4*calls {
						t.Errorf("the feed brought counter %d to %d", id, n)
					}
				}
			})
		}
		wait()
		close(ended)
		readers.Wait()
	})
}

// followCounters keeps a copy from the feed, in which each entry must begin where the last one ended.
func (d *desk) followCounters(limit int, ended <-chan struct{}) (counters [8]int) {
	var page struct {
		Changes []struct {
			ID            int
			Before, After struct{ N int }
		}
		More   bool
		Cursor string `json:"next_cursor"`
	}
	for last := false; !last || page.More; {
		select {
		case <-ended:
			last = true
		default:
		}
		result, err := d.ask("ann", "get_history", fmt.Sprintf(`{"limit":%d,"cursor":%q}`, limit, page.Cursor))
		if err != nil || json.Unmarshal([]byte(result), &page) != nil {
			d.tb.Errorf("get_history: %s %v", result, err)
			break
		}
		for _, entry := range page.Changes {
			if entry.Before.N != counters[entry.ID] {
				d.tb.Errorf("counter %d is at %d, and the feed goes on from %d", entry.ID, counters[entry.ID], entry.Before.N)
			}
			counters[entry.ID] = entry.After.N
		}
	}
	return counters
}
