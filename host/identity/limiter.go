package identity

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// maxTracked bounds the memory of a limiter. The key that has been quiet
	// longest is forgotten first.
	maxTracked = 10_000
	// shareParts says when a key's turns are worth telling of: once they are one
	// such part of what it may take at once. Most callers thus cause no write.
	shareParts = 100
)

// limiter holds each key to a pace without waiting for the catalog. It counts in
// memory, and learns what other nodes have counted whenever it shares its own.
// Whatever they let through meanwhile is owed all the same.
type limiter struct {
	pace Pace
	// wake is told when there is something to share.
	wake func()

	mu    sync.Mutex
	debts *simplelru.LRU[visitor, *debt]
	ripe  map[visitor]*debt
}

// visitor is a token's holder, or an address without a good token.
type visitor struct {
	database, user string
	address        netip.Addr
}

func (v visitor) String() string {
	if v.user != "" {
		return v.database + "/" + v.user
	}
	return v.database + "@" + v.address.String()
}

type debt struct {
	due time.Time
	// unshared is the cost of the turns that the catalog does not know of.
	unshared time.Duration
}

// newLimiter returns a limiter that lets everything pass if the pace has no turns a minute.
func newLimiter(pace Pace, wake func()) *limiter {
	l := &limiter{pace: pace, wake: wake, ripe: map[visitor]*debt{}}
	l.debts, _ = simplelru.NewLRU(maxTracked, func(key visitor, _ *debt) { delete(l.ripe, key) }) // fails only for a size below one
	return l
}

// take returns how long a request must wait for its turn. If that is longer
// than patience, the turn is not taken and ok is false.
func (l *limiter) take(key visitor, now time.Time, patience time.Duration) (wait time.Duration, ok bool) {
	if l.pace.PerMinute <= 0 {
		return 0, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	d, known := l.debts.Get(key)
	if !known {
		d = &debt{due: now}
		l.debts.Add(key, d)
	}
	cost := l.pace.cost()
	owed := max(0, d.due.Sub(now)) + cost
	if wait = l.pace.wait(owed); wait > patience {
		return wait, false
	}
	enough := time.Duration(max(1, l.pace.AtOnce/shareParts)) * cost
	if d.due, d.unshared = now.Add(owed), d.unshared+cost; d.unshared == enough {
		l.ripe[key] = d
		l.wake()
	}
	return wait, true
}

// share adds this node's turns to the catalog's count, and takes that over.
// Should it fail, those turns count on this node alone.
func (l *limiter) share(ctx context.Context, t *throttles, now time.Time) error {
	var rows []throttleRow
	l.mu.Lock()
	shared := make(map[string]*debt, len(l.ripe))
	for key, d := range l.ripe {
		row := throttleRow{Key: l.pace.Name + " " + key.String(), Due: now.UnixNano() + int64(d.due.Sub(now)), Cost: d.unshared}
		rows, shared[row.Key], d.unshared = append(rows, row), d, 0
	}
	clear(l.ripe)
	l.mu.Unlock()
	if len(rows) == 0 {
		return nil
	}
	if err := t.prune(ctx, now); err != nil {
		return err
	}
	dues, err := charge(ctx, t.db, rows)
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, stored := range dues {
		d := shared[key]
		if due := now.Add(time.Duration(stored-now.UnixNano()) + d.unshared); due.After(d.due) {
			d.due = due
		}
	}
	return err
}
