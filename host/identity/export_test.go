package identity

import "context"

// Share does now what happens by itself within a second.
func (a *Admission) Share(ctx context.Context) error { return a.rates.share(ctx) }

// Tracked counts the addresses whose bad tokens are remembered, and those of them that wait to be shared.
func (a *Admission) Tracked() (all, ripe int) {
	l := a.rates.badTokens
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.debts.Len(), len(l.ripe)
}

const (
	MaxTracked   = maxTracked
	MaxThrottled = maxThrottled
)
