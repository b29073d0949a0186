package fair

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var small = Limits{Each: 4, Crowd: 8, Own: 1, Pace: 100, Waiting: 3, AllWaiting: 5, Patience: time.Minute}

// idle returns a queue on a machine whose cores are free.
func idle(limits Limits) *Queue {
	q := New(limits)
	q.pace.strained = func() bool { return false }
	return q
}

// attempt is one Enter, which may still be waiting.
type attempt struct {
	Place

	err  error
	done atomic.Bool
}

func (a *attempt) String() string {
	switch {
	case !a.done.Load():
		return "waits"
	case a.err == nil:
		return "runs"
	}
	return map[error]string{errOwn: "own", errNode: "node", errStopping: "stopping", context.Canceled: "left"}[a.err]
}

func enter(ctx context.Context, q *Queue, database string, times int) (attempts []*attempt) {
	for range times {
		a := &attempt{}
		go func() {
			a.Place, a.err = q.Enter(ctx, database)
			a.done.Store(true)
		}()
		synctest.Wait()
		attempts = append(attempts, a)
	}
	return attempts
}

func want(t *testing.T, attempts []*attempt, states string) {
	t.Helper()
	synctest.Wait()
	if got := fmt.Sprint(attempts); got != "["+states+"]" {
		t.Fatalf("got %s, want [%s]", got, states)
	}
}

func TestADatabaseGetsItsShareThenWaitsThenIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := idle(small)
		a := enter(t.Context(), q, "a", 8)
		want(t, a, "runs runs runs runs waits waits waits own")
		want(t, enter(t.Context(), q, "b", 1), "runs")
		a[0].Leave()
		a[0].Leave()
		want(t, a[4:7], "runs waits waits")
		time.Sleep(small.Patience)
		want(t, a[4:7], "runs own own")
	})
}

func TestHowEverManyHangAnotherDatabaseIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := idle(small)
		a := enter(t.Context(), q, "a", 7)
		want(t, enter(t.Context(), q, "b", 7), "runs runs runs runs waits waits node")
		for i := range 50 {
			want(t, enter(t.Context(), q, fmt.Sprint(i), 3), "runs waits node")
		}
		healthy := enter(t.Context(), q, "healthy", 2)
		a[0].Leave()
		healthy[0].Leave()
		want(t, healthy, "runs runs")
		want(t, a[4:], "waits waits waits")
	})
}

func TestDatabasesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := small
		limits.Pace = 1
		q := idle(limits)
		all := slices.Concat(enter(t.Context(), q, "a", 4), enter(t.Context(), q, "b", 2))
		for _, next := range []int{0, 1, 4, 2, 5, 3} {
			waiting := q.Waiting()
			want(t, all[next:next+1], "runs")
			if all[next].Leave(); q.Waiting() != max(0, waiting-1) {
				t.Fatalf("%d of %d still wait after one has left", q.Waiting(), waiting)
			}
		}
	})
}

func TestLongWorkMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := small
		limits.Pace = 2
		q := idle(limits)
		hung, others := enter(t.Context(), q, "hung", 2), enter(t.Context(), q, "other", 3)
		time.Sleep(tick)
		want(t, others, "waits waits waits")
		time.Sleep(tick)
		want(t, others, "runs runs waits")
		hung[0].Leave()
		want(t, others, "runs runs waits")
		others[0].Leave()
		want(t, others, "runs runs runs")
	})
}

func TestLongWorkMakesRoomLaterWhileOtherWorkEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := idle(Limits{Each: 100, Crowd: 100, Pace: 2, Waiting: 100, AllWaiting: 100, Patience: time.Minute})
		enter(t.Context(), q, "hung", 1)
		quick := enter(t.Context(), q, "quick", 2*roundTicks+3)
		time.Sleep(tick / 2)
		for i := range 2 * roundTicks {
			want(t, quick[i:i+2], "runs waits")
			quick[i].Leave()
			time.Sleep(tick)
		}
		want(t, quick[2*roundTicks:][:3], "runs runs waits")
	})
}

func TestWorkThatTakesTheCoresMakesRoomLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(Limits{Each: 100, Crowd: 100, Pace: mostCounted + 1, Waiting: 100, AllWaiting: 100, Patience: time.Minute})
		q.pace.strained = func() bool { return true }
		want(t, enter(t.Context(), q, "scans", 50)[49:], "runs")
		others := enter(t.Context(), q, "other", 2)
		time.Sleep((2*roundTicks - 1) * tick)
		want(t, others, "runs waits")
		time.Sleep(tick)
		want(t, others, "runs runs")
	})
}

func TestTheRuntimeTellsWhenTheCoresAreTaken(t *testing.T) {
	var done atomic.Bool
	defer done.Store(true)
	for range 4 * runtime.GOMAXPROCS(0) {
		go func() {
			for !done.Load() {
				runtime.Gosched()
			}
		}()
	}
	for giveUp := time.Now().Add(time.Minute); !coresAreTaken(); runtime.Gosched() {
		if time.Now().After(giveUp) {
			t.Fatal("the runtime never told of goroutines that wait for a core")
		}
	}
}

func TestWaitingEndsWhenTheClientLeavesOrTheServerStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := idle(small)
		ctx, leave := context.WithCancel(t.Context())
		a := slices.Concat(enter(ctx, q, "a", 5), enter(t.Context(), q, "a", 1))
		leave()
		want(t, a[4:], "left waits")
		q.Stop()
		want(t, slices.Concat(a[4:], enter(t.Context(), q, "a", 1), enter(t.Context(), q, "b", 1)), "left stopping stopping runs")
	})
}

func TestNoShareIsPassedAndNothingIsLeftOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := Limits{Each: 4, Crowd: 8, Own: 1, Pace: 6, Waiting: 20, AllWaiting: 60, Patience: 2 * time.Second}
		q, random := idle(limits), rand.New(rand.NewPCG(1, 2))
		draw := func(most time.Duration) time.Duration { return time.Duration(random.IntN(20)) * most / 20 }
		var clients sync.WaitGroup
		var mu sync.Mutex
		running, served := map[string]int{}, 0
		count := func(database string, step int) {
			mu.Lock()
			defer mu.Unlock()
			running[database], running["all"], served = running[database]+step, running["all"]+step, served+max(step, 0)
			if running[database] > limits.Each || running["all"] > limits.Crowd+6*limits.Own {
				t.Errorf("running: %v", running)
			}
		}
		for range 3000 {
			database, start, stay, work := fmt.Sprint(random.IntN(6)), draw(time.Minute), draw(3*time.Second), draw(time.Second)
			clients.Go(func() {
				time.Sleep(start)
				ctx, cancel := context.WithTimeout(t.Context(), stay)
				defer cancel()
				place, err := q.Enter(ctx, database)
				defer place.Leave()
				if err == nil {
					count(database, 1)
					time.Sleep(work)
					count(database, -1)
				} else if !errors.As(err, new(*Busy)) && !errors.Is(err, ctx.Err()) {
					t.Error(err)
				}
			})
		}
		clients.Wait()
		time.Sleep(tick)
		synctest.Wait()
		if served < 100 || len(q.lanes) > 0 || q.turns.Len() > 0 || q.taken != 0 || q.waiting != 0 || q.pace.recent != [2]int{} || q.pace.ticking {
			t.Errorf("after %d were served: %+v", served, q)
		}
	})
}

func BenchmarkEnterAndLeave(b *testing.B) {
	q := idle(small)
	for b.Loop() {
		place, _ := q.Enter(b.Context(), "shop")
		place.Leave()
	}
}
