package fair

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// A place counts against [Limits.Pace] for the round in which it was given, and
// the next. A round ends after roundTicks ticks, or with the first in which no
// work has ended though the cores were free: then all of it is waiting for something.
const (
	tick       = 250 * time.Millisecond
	roundTicks = 32
	// mostCounted is how many of a database's places count, so that a few with long scans cannot use the pace up.
	mostCounted = 8
	// uncounted is the round of a place that does not count.
	uncounted = -2
)

type pace struct {
	// recent counts the places of this round and the last.
	recent       [2]int
	round, ticks int
	// moved says that work has ended during this tick.
	moved, ticking bool
	strained       func() bool
}

// begin returns the round of a database's nth place.
func (p *pace) begin(nth int) int {
	if nth > mostCounted {
		return uncounted
	}
	p.recent[p.round%len(p.recent)]++
	return p.round
}

func (p *pace) end(round int) {
	if p.moved = true; p.round-round < len(p.recent) {
		p.recent[round%len(p.recent)]--
	}
}

func (p *pace) tick() {
	if p.ticks++; p.ticks == roundTicks || !p.moved && !p.strained() {
		p.round, p.ticks = p.round+1, 0
		p.recent[p.round%len(p.recent)] = 0
	}
}

func coresAreTaken() bool {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(runnable)
	return runnable[0].Value.Uint64() > uint64(runtime.GOMAXPROCS(0))
}

func (q *Queue) hasPace() bool { return q.pace.recent[0]+q.pace.recent[1] < q.limits.Pace }

// keepTime ticks only while the pace holds somebody up, so that a node with room reads no clock.
func (q *Queue) keepTime() {
	if q.pace.ticking || q.waiting == 0 || q.hasPace() {
		return
	}
	q.pace.ticking, q.pace.moved = true, false
	time.AfterFunc(tick, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.pace.ticking = false
		q.pace.tick()
		q.serve()
	})
}
