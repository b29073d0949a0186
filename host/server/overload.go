package server

import (
	"context"
	"math"
	"time"

	"cellarer/host/fair"
	"cellarer/host/identity"
)

const (
	// What is under way at once. See [fair.Limits] for the words.
	eachRequests, crowdRequests, ownRequests, requestPace = 100, 300, 2, 128
	eachLarge, crowdLarge                                 = 4, 16
	eachListeners, crowdListeners, ownListeners           = 1000, 10_000, 10
	eachWaiting, allWaiting                               = 2000, 10_000
	patience                                              = 20 * time.Second
)

// Load says how much a server takes on at once.
type Load struct {
	// Requests bounds all that an admitted caller asks, Large those with a large
	// body too, and Listeners the streams on which clients hear of changes.
	Requests, Large, Listeners fair.Limits
}

// DefaultLoad lets a thousand clients call at once, in one database or in a thousand.
var DefaultLoad = Load{
	Requests:  fair.Limits{Each: eachRequests, Crowd: crowdRequests, Own: ownRequests, Pace: requestPace, Waiting: eachWaiting, AllWaiting: allWaiting, Patience: patience},
	Large:     fair.Limits{Each: eachLarge, Crowd: crowdLarge, Own: 1, Pace: crowdLarge / 2, Waiting: eachRequests, AllWaiting: allWaiting, Patience: patience},
	Listeners: fair.Limits{Each: eachListeners, Crowd: crowdListeners, Own: ownListeners, Pace: math.MaxInt},
}

// queues stand between admission and work, so that a stranger takes no place in them.
type queues struct{ requests, large, listeners *fair.Queue }

func newQueues(load *Load) queues {
	return queues{fair.New(load.Requests), fair.New(load.Large), fair.New(load.Listeners)}
}

func (q queues) stop() {
	q.requests.Stop()
	q.large.Stop()
}

func (h *HTTP) waiting() int { return h.queues.requests.Waiting() + h.queues.large.Waiting() }

// Turn is the places that one request has in the server's queues.
type Turn struct {
	queues         *queues
	request, large fair.Place
	entered        bool
}

// laneOf sets anonymous callers apart, who could otherwise crowd out a database's members.
func laneOf(caller *identity.Caller) string {
	if caller.Anonymous() {
		return caller.Database + " anonymous"
	}
	return caller.Database
}

// Await waits until the request may be worked on, once. It fails with a
// [*fair.Busy]. The nil Turn, of a request that came by no server, never waits.
func (t *Turn) Await(ctx context.Context, caller *identity.Caller) (err error) {
	if t == nil || t.entered {
		return nil
	}
	t.request, err = t.queues.requests.Enter(ctx, laneOf(caller))
	t.entered = err == nil
	return err
}

// AwaitLarge waits until a body of more than [LargeBytes] may be read. The sender is a database, or an account.
func (t *Turn) AwaitLarge(ctx context.Context, sender string) (err error) {
	if t != nil {
		t.large, err = t.queues.large.Enter(ctx, sender)
	}
	return err
}

// listen trades the request's place for a listener's, which may be kept for days.
func (t *Turn) listen(ctx context.Context, caller *identity.Caller) (fair.Place, error) {
	t.end()
	return t.queues.listeners.Enter(ctx, laneOf(caller))
}

func (t *Turn) end() {
	t.large.Leave()
	t.request.Leave()
}
