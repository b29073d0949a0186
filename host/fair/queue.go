package fair

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// Limits say how much work is under way at once. No number bounds the node
// outright: databases whose sources hang would fill it, and shut the others out.
type Limits struct {
	// Each is how many places a database may have.
	Each int
	// Once Crowd places are taken in all, a database may have only Own.
	Crowd, Own int
	// Pace is how many places the node gives before it lets all wait, as more
	// would only share the same cores, and take memory. It counts only a few
	// places of each database, and none that has been kept for long.
	Pace int
	// Waiting is how many may wait in one database. Once AllWaiting do so in
	// all, only Own may.
	Waiting, AllWaiting int
	// Patience is how long they wait.
	Patience time.Duration
}

// Queue hands out places: to the databases in turn, and within one in the order of arrival.
type Queue struct {
	limits Limits

	mu             sync.Mutex
	lanes          map[string]*lane
	taken, waiting int
	// turns holds the lanes in which somebody waits, the next to be served first.
	turns    list.List
	pace     pace
	stopping bool
}

// lane is one database's part of a queue. It exists while it has a place or a waiter.
type lane struct {
	name    string
	taken   int
	waiters list.List
	turn    *list.Element
}

type waiter struct {
	answered chan struct{}
	place    Place
	err      error
}

// Place is leave to do one piece of work. The zero Place has been left.
type Place struct {
	queue *Queue
	lane  *lane
	round int
}

// New returns an empty queue.
func New(limits Limits) *Queue {
	return &Queue{limits: limits, lanes: map[string]*lane{}, pace: pace{strained: coresAreTaken}}
}

// Enter waits for a place in a database. It fails with a [*Busy], or with ctx's error.
func (q *Queue) Enter(ctx context.Context, database string) (Place, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lanes[database]
	if l == nil {
		l = &lane{name: database}
		q.lanes[database] = l
	}
	defer q.tidy(l)
	switch waiting := l.waiters.Len(); {
	case waiting == 0 && q.hasShare(l) && q.hasPace():
		return q.give(l), nil
	case q.stopping:
		return Place{}, errStopping
	case waiting >= q.limits.Waiting:
		return Place{}, errOwn
	case waiting >= q.limits.Own && q.waiting >= q.limits.AllWaiting:
		return Place{}, errNode
	}
	return q.wait(ctx, l)
}

// wait is called with the lock, and lets go of it meanwhile.
func (q *Queue) wait(ctx context.Context, l *lane) (Place, error) {
	w := &waiter{answered: make(chan struct{})}
	entry := l.waiters.PushBack(w)
	if q.waiting++; l.turn == nil {
		l.turn = q.turns.PushBack(l)
	}
	q.keepTime()
	q.mu.Unlock()
	select {
	case <-w.answered:
	case <-ctx.Done():
	case <-time.After(q.limits.Patience):
	}
	q.mu.Lock()
	if w.place.lane != nil || w.err != nil {
		return w.place, w.err
	}
	q.remove(l, entry)
	switch {
	case ctx.Err() != nil:
		return Place{}, ctx.Err()
	case l.taken >= q.limits.Each:
		return Place{}, errOwn
	}
	return Place{}, errNode
}

// Leave gives the place to the next in turn. It may be called more than once.
func (p *Place) Leave() {
	q := p.queue
	if q == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	l := p.lane
	if l == nil {
		return
	}
	p.lane = nil
	q.taken, l.taken = q.taken-1, l.taken-1
	q.pace.end(p.round)
	q.serve()
	q.tidy(l)
}

// Stop refuses all who wait, and all who would have to.
func (q *Queue) Stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.stopping = true; q.turns.Len() > 0; {
		q.answer(q.turns.Front().Value.(*lane), Place{}, errStopping)
	}
}

// Waiting returns how many wait for a place.
func (q *Queue) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting
}

func (q *Queue) hasShare(l *lane) bool {
	return l.taken < q.limits.Each && (l.taken < q.limits.Own || q.taken < q.limits.Crowd)
}

func (q *Queue) give(l *lane) Place {
	q.taken, l.taken = q.taken+1, l.taken+1
	return Place{q, l, q.pace.begin(l.taken)}
}

// serve gives out places until no waiter may have one.
func (q *Queue) serve() {
	for passed := 0; passed < q.turns.Len() && q.hasPace(); passed++ {
		l := q.turns.Front().Value.(*lane)
		if q.turns.MoveToBack(l.turn); q.hasShare(l) {
			q.answer(l, q.give(l), nil)
			passed = -1
		}
	}
	q.keepTime()
}

// answer ends the wait of the first in a lane.
func (q *Queue) answer(l *lane, place Place, err error) {
	w := q.remove(l, l.waiters.Front())
	w.place, w.err = place, err
	close(w.answered)
}

func (q *Queue) remove(l *lane, entry *list.Element) *waiter {
	if q.waiting--; l.waiters.Len() == 1 {
		q.turns.Remove(l.turn)
		l.turn = nil
	}
	return l.waiters.Remove(entry).(*waiter)
}

func (q *Queue) tidy(l *lane) {
	if l.taken == 0 && l.waiters.Len() == 0 && q.lanes[l.name] == l {
		delete(q.lanes, l.name)
	}
}
