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

// Limiter keeps a token bucket for each key.
type Limiter[K comparable] struct {
	perMinute int
	burst     int

	mu      sync.Mutex
	buckets *simplelru.LRU[K, *rate.Limiter]
}

// NewLimiter returns a limiter that lets everything pass if perMinute is zero.
func NewLimiter[K comparable](perMinute, burst int) *Limiter[K] {
	buckets, _ := simplelru.NewLRU[K, *rate.Limiter](maxTracked, nil) // fails only for a size below one
	return &Limiter[K]{perMinute: perMinute, burst: burst, buckets: buckets}
}

// Take returns how long a request must wait for its turn. If that is longer
// than patience, the turn is not taken and ok is false.
func (l *Limiter[K]) Take(key K, now time.Time, patience time.Duration) (wait time.Duration, ok bool) {
	if l.perMinute <= 0 {
		return 0, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	turn := l.bucket(key).ReserveN(now, 1)
	if wait = turn.DelayFrom(now); wait > patience {
		turn.CancelAt(now)
		return wait, false
	}
	return wait, true
}

// reserve takes a turn, however far off, that can be given back.
func (l *Limiter[K]) reserve(key K, now time.Time) (wait time.Duration, giveBack func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	turn := l.bucket(key).ReserveN(now, 1)
	return turn.DelayFrom(now), func() { turn.CancelAt(now) }
}

func (l *Limiter[K]) bucket(key K) *rate.Limiter {
	bucket, known := l.buckets.Get(key)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perMinute)/60, l.burst)
		l.buckets.Add(key, bucket)
	}
	return bucket
}
