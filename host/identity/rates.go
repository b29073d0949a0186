package identity

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"cellarer/sdk/abi"
)

const (
	// shareDelay is how long turns gather before the catalog is told of them.
	shareDelay    = time.Second
	sharePatience = 10 * time.Second
	// badTokenPatience is the longest that the answer to a bad token is held back. Past it, the address is throttled.
	badTokenPatience = 2 * time.Second
)

var badTokenPace = Pace{Name: "bad-token", PerMinute: 120, AtOnce: 10}

// rates are the limits that any request may meet.
type rates struct {
	directory                     *Directory
	members, strangers, badTokens *limiter

	// planned is set from when a share is planned until it begins.
	planned atomic.Bool
	// sharing is held during a share, and guards closed.
	sharing sync.Mutex
	closed  bool
}

func newRates(directory *Directory, limits Limits) *rates {
	r := &rates{directory: directory}
	r.members = newLimiter(Pace{Name: "member", PerMinute: limits.Token, AtOnce: limits.Token}, r.shareSoon)
	r.strangers = newLimiter(Pace{Name: "stranger", PerMinute: limits.Anonymous, AtOnce: limits.Anonymous}, r.shareSoon)
	r.badTokens = newLimiter(badTokenPace, r.shareSoon)
	return r
}

func (r *rates) check(req Request, caller *Caller, now time.Time) error {
	if req.Credential.kind == named {
		return nil
	}
	limit, who := r.members, visitor{database: caller.Database, user: caller.User}
	if caller.Anonymous() {
		limit, who.address = r.strangers, Subscriber(req.Address)
	}
	if wait, ok := limit.take(who, now, 0); !ok {
		cause := abi.Errorf(abi.CodeLimit, "more than %d requests a minute", limit.pace.PerMinute).WithHint("slow down, or ask the server's operator for a higher rate limit")
		return &Refusal{Reason: ReasonRate, Cause: cause, Wait: wait}
	}
	return nil
}

// throttle is reached only by a token that has proved bad, so it cannot touch
// the good ones from the same address.
func (r *rates) throttle(address netip.Addr, now time.Time) *Refusal {
	wait, ok := r.badTokens.take(visitor{address: Subscriber(address)}, now, badTokenPatience)
	if ok {
		return &Refusal{Reason: ReasonBadToken, Cause: refusedBadToken.Cause, Wait: wait}
	}
	cause := abi.Errorf(abi.CodeLimit, "too many bad tokens have come from this address").WithHint("a good token still works")
	return &Refusal{Reason: ReasonThrottle, Cause: cause, Wait: wait}
}

func (r *rates) shareSoon() {
	if r.planned.CompareAndSwap(false, true) {
		time.AfterFunc(shareDelay, func() {
			ctx, cancel := context.WithTimeout(context.Background(), sharePatience)
			defer cancel()
			_ = r.share(ctx) // the audit log reports a catalog that takes no writes
		})
	}
}

func (r *rates) share(ctx context.Context) (err error) {
	r.sharing.Lock()
	defer r.sharing.Unlock()
	if r.closed {
		return nil
	}
	r.planned.Store(false)
	for _, l := range []*limiter{r.members, r.strangers, r.badTokens} {
		err = errors.Join(err, l.share(ctx, r.directory.throttles, r.directory.now()))
	}
	return err
}

// Close waits for counts that are on their way to the catalog, and sends no more.
func (a *Admission) Close() error {
	a.rates.sharing.Lock()
	defer a.rates.sharing.Unlock()
	a.rates.closed = true
	return nil
}
