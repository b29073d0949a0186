package faults

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"testing"

	"cellarer/host"
	"cellarer/host/store/storetest"
	"cellarer/internal/testenv"
)

// tooLate matches the errors of a call that has run out of time, wherever it was then.
const tooLate = "too long|time limit|did not finish within"

func TestAPostgreSQLServerThatVanishesIsUsedAgainWhenItIsBack(t *testing.T) {
	s := openShop(t, storetest.Postgres)
	comeBack := s.proxy.vanish()
	for range 3 { // the first calls find the connections that were open
		wantClear(t, try(t.Context(), s.clerk, "aggregate_entities", countJobs), "PostgreSQL server (was lost|cannot be reached)")
		wantClear(t, try(t.Context(), s.clerk, "write_entities", addJob), "PostgreSQL server (was lost|cannot be reached)")
	}
	comeBack()
	s.wantJobs(1)
}

func TestOnlyTheOperatorReadsWhyPostgreSQLRefuses(t *testing.T) {
	s := openShop(t, storetest.Postgres)
	address, err := url.Parse(s.location)
	check(t, err)
	name := address.Path[1:]
	storetest.Exec(t, testenv.Postgres(t), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	s.proxy.vanish()()
	eventually(t, func() error {
		err := try(t.Context(), s.clerk, "aggregate_entities", countJobs)
		if wantClear(t, err, "was lost|refused the connection"); err != nil && strings.Contains(err.Error(), "was lost") {
			return err
		}
		return nil
	})
	if !strings.Contains(s.log.String(), "is not currently accepting connections") {
		t.Error("the log lacks the server's own reason")
	}
	storetest.Exec(t, testenv.Postgres(t), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	s.wantJobs(1)
}

func TestAPostgreSQLServerThatHangsHoldsNoCallPastItsTime(t *testing.T) {
	s := openShop(t, storetest.Postgres)
	node := s.hasty()
	goOn := s.proxy.hang()
	defer goOn()
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { wantClear(t, s.post(node, "aggregate_entities", countJobs), tooLate) })
		callers.Go(func() { wantClear(t, s.post(node, "write_entities", addJob), tooLate) })
	}
	callers.Wait()
	eventually(t, func() error { return goroutineIn(callCode) })
	goOn()
	eventually(t, func() error { return s.post(node, "aggregate_entities", countJobs) })
	s.wantJobs(1)
}

func TestACatalogThatVanishesOrHangsAdmitsNobodyUntilItIsBack(t *testing.T) {
	catalog := startProxy(t, storetest.Postgres.New(t), &fuse{})
	s := openShopWith(t, storetest.SQLite, host.Options{CatalogURL: catalog.location})
	comeBack := catalog.vanish()
	wantClear(t, s.post(s.Host, "write_entities", addJob), "PostgreSQL server (was lost|cannot be reached)")
	comeBack()
	node := s.hasty()
	goOn := catalog.hang()
	defer goOn()
	wantClear(t, s.post(node, "write_entities", addJob), tooLate)
	goOn()
	eventually(t, func() error { return s.post(node, "aggregate_entities", countJobs) })
	s.wantJobs(1)
}

// lock keeps others from making jobs, as another program's open transaction does.
func (s *shop) lock() (unlock func()) {
	tx, err := s.direct.BeginTx(s.t.Context(), nil)
	check(s.t, err)
	_, err = tx.ExecContext(s.t.Context(), "UPDATE _cellarer_counters SET last = last")
	check(s.t, err)
	return func() { check(s.t, tx.Rollback()) }
}

func TestAWriteThatWaitsForAnotherProgramEndsWithItsTimeOrItsClient(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := openShop(t, engine)
		node, before := s.hasty(), s.contents()
		unlock := s.lock()
		wantClear(t, s.post(node, "write_entities", addJob), "locked by another|"+tooLate)
		s.clerk.Call("aggregate_entities", countJobs)

		ctx, leave := context.WithCancel(t.Context())
		defer leave()
		s.fuse.set(func(sql string) fault {
			if sql == "BEGIN IMMEDIATE" || strings.Contains(sql, "_cellarer_counters") {
				leave()
			}
			return noFault
		})
		if try(ctx, s.clerk, "write_entities", addJob) == nil {
			t.Fatal("the write passed the lock")
		}
		eventually(t, func() error { return goroutineIn(callCode) })
		unlock()
		if s.settle(); s.contents().since(before) != "" {
			t.Fatalf("the calls have left %s", s.contents().since(before))
		}
		s.wantJobs(1)
	})
}
