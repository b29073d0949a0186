package identity_test

import (
	"math/rand/v2"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

var slowly = identity.Pace{Name: "test", PerMinute: 1, AtOnce: 7}

func (w *world) share() {
	w.t.Helper()
	w.check(w.admission.Share(w.t.Context()))
}

func (w *world) throttled() int {
	w.t.Helper()
	var rows int
	w.check(w.catalog.DB.QueryRowContext(w.t.Context(), "SELECT count(*) FROM throttles").Scan(&rows))
	return rows
}

func (w *world) takeTurn(address netip.Addr) bool {
	ok, err := w.TakeTurn(w.t.Context(), slowly, address)
	if err != nil {
		w.t.Error(err)
	}
	return ok
}

func TestTurnsAreExactWhenAllNodesTakeThemAtOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := newWorld(t, engine)
		var taken atomic.Int32
		var all sync.WaitGroup
		for range 20 {
			node := w.node(identity.Limits{})
			all.Go(func() {
				if node.takeTurn(cafe) {
					taken.Add(1)
				}
			})
		}
		if all.Wait(); taken.Load() != 7 || !w.takeTurn(office) {
			t.Errorf("%d turns were taken, or another address has none", taken.Load())
		}
		if w.wait(time.Minute); !w.takeTurn(cafe) || w.takeTurn(cafe) {
			t.Error("a minute does not bring one turn")
		}
	})
}

func TestWrongPasswordsAreCountedOverAllNodes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.Postgres)
	w.addJane()
	for i, c := range []struct{ password, want string }{
		{"1", "wrong"}, {"2", "wrong"}, {"3", "wrong"}, {"4", "wrong"}, {janesPassword, "right"}, {"5", "wrong"}, {janesPassword, "throttled"},
	} {
		if got := w.node(identity.Limits{}).guess("jane", c.password, cafe); got != c.want {
			t.Errorf("guess %d is %s, want %s", i, got, c.want)
		}
	}
}

func TestWhatOneNodeAdmittedIsOwedOnTheOthers(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		limits := identity.Limits{Token: 10, Anonymous: 10}
		w := newWorld(t, engine)
		w.configure("anonymous=true")
		for _, c := range []struct {
			req         identity.Request
			within, off identity.Reason
			turns       int
		}{
			{w.join("jane"), admitted, identity.ReasonRate, 10},
			{identity.Request{Database: "shop", Address: office}, admitted, identity.ReasonRate, 10},
			{identity.Request{Database: "shop", Address: office, Credential: identity.Bearer("guess")}, identity.ReasonBadToken, identity.ReasonThrottle, 14},
		} {
			one, other := w.node(limits), w.node(limits)
			for range c.turns - 1 {
				one.want(c.req, c.within)
			}
			one.share()
			other.want(c.req, c.within)
			other.share()
			other.want(c.req, c.off)
		}
	})
}

// A member asks three nodes for far more than the limit, in any order, for ten minutes.
func TestNodesTogetherKeepToTheRate(t *testing.T) {
	const limit, minutes = 12, 10
	w := newWorld(t, storetest.Postgres)
	jane, random := w.join("jane"), rand.New(rand.NewPCG(1, 2))
	nodes := []*world{w.node(identity.Limits{Token: limit}), w.node(identity.Limits{Token: limit}), w.node(identity.Limits{Token: limit})}
	in := 0
	for range minutes * 6 {
		w.wait(10 * time.Second)
		for range 4 * limit {
			if nodes[random.IntN(len(nodes))].try(jane).Reason == admitted {
				in++
			}
		}
		for _, node := range nodes {
			node.share()
		}
	}
	if in < minutes*limit || in > (minutes+len(nodes))*limit {
		t.Errorf("%d requests were admitted, at %d a minute", in, limit)
	}
}

func TestCountsAreSharedUnaskedButOnlyThoseThatMatter(t *testing.T) {
	w := newWorld(t, storetest.SQLite).node(identity.Limits{Token: 1000})
	jane := w.join("jane")
	for range 9 {
		w.want(jane, admitted)
	}
	if w.share(); w.throttled() != 0 {
		t.Error("less than a hundredth of the limit was written down")
	}
	w.want(jane, admitted)
	for poll := time.Tick(20 * time.Millisecond); w.throttled() == 0; {
		<-poll
	}
}

func TestThrottlesForgetRatherThanGrow(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		w := newWorld(t, engine)
		// Some rows are paid off, some are of a clock that was a day ahead, and too many are neither.
		_, err := w.catalog.DB.ExecContext(t.Context(), `INSERT INTO throttles ("key", due, cost)
			WITH RECURSIVE n (i) AS (SELECT -5 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			SELECT CAST(i AS text), ? + i, 0 FROM n UNION ALL SELECT ?, ?, 0`,
			identity.MaxThrottled+5, w.now().UnixNano(), "test "+cafe.String(), w.now().Add(24*time.Hour).UnixNano())
		w.check(err)
		if !w.takeTurn(cafe) || w.throttled() != identity.MaxThrottled {
			t.Errorf("%d rows are left, or a wrong clock still holds", w.throttled())
		}
		if w.wait(time.Minute); !w.takeTurn(office) || w.throttled() != 1 {
			t.Errorf("%d rows are left after a minute", w.throttled())
		}
	})

	w := newWorld(t, storetest.SQLite)
	w.check(w.admission.Close())
	for i := range identity.MaxTracked + 100 {
		_ = w.try(identity.Request{Database: "shop", Credential: identity.Bearer("guess"), Address: netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)})})
	}
	if all, ripe := w.admission.Tracked(); all != identity.MaxTracked || ripe != identity.MaxTracked {
		t.Errorf("%d addresses are tracked, and %d wait to be shared", all, ripe)
	}
}
