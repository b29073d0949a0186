package identity

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// maxTracked bounds the memory of a limiter. The key that has been quiet
// longest is forgotten first.
const maxTracked = 10_000

// limiter keeps a token bucket for each key.
type limiter[K comparable] struct {
	perMinute int
	burst     int

	mu      sync.Mutex
	buckets *simplelru.LRU[K, *rate.Limiter]
}

// newLimiter returns a limiter that lets everything pass if perMinute is zero.
func newLimiter[K comparable](perMinute, burst int) *limiter[K] {
	buckets, _ := simplelru.NewLRU[K, *rate.Limiter](maxTracked, nil) // fails only for a size below one
	return &limiter[K]{perMinute: perMinute, burst: burst, buckets: buckets}
}

// take returns how long a request must wait for its turn. If that is longer
// than patience, the turn is not taken and ok is false.
func (l *limiter[K]) take(key K, now time.Time, patience time.Duration) (wait time.Duration, ok bool) {
	if l.perMinute <= 0 {
		return 0, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, known := l.buckets.Get(key)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.burst)
		l.buckets.Add(key, bucket)
	}
	turn := bucket.ReserveN(now, 1)
	if wait = turn.DelayFrom(now); wait > patience {
		turn.CancelAt(now)
		return wait, false
	}
	return wait, true
}
