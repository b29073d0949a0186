package store

import (
	"context"
	"sync"
	"time"
)

// backlogTimeout bounds one write of a [Backlog].
const backlogTimeout = 30 * time.Second

// unhurried marks the context of work that has its connection tested first. A batch
// would be lost on one that an outage has cut, and may be the last before the server stops.
type unhurried struct{}

// Backlog gathers what is to be written to the catalog, so that no request waits
// for that. It writes at once after a quiet time, and in batches under load.
// It is safe for concurrent use.
type Backlog[Batch any] struct {
	// Pause is the shortest time between two writes that nobody has asked for.
	Pause time.Duration
	// Write stores a batch. It may add to the backlog what it could not store.
	Write func(context.Context, *Batch) error
	// Failed takes the errors of the writes that nobody waits for.
	Failed func(error)

	mu      sync.Mutex
	pending *Batch
	taken   time.Time
	closed  bool

	// writing keeps the batches in order.
	writing sync.Mutex
}

// Add lets add put something into the next batch, which starts as the zero Batch.
// After [Backlog.Close] it does nothing.
func (b *Backlog[Batch]) Add(add func(*Batch)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	if b.pending == nil {
		batch := new(Batch)
		b.pending = batch
		time.AfterFunc(time.Until(b.taken.Add(b.Pause)), func() { b.writeDue(batch) })
	}
	add(b.pending)
}

// writeDue does nothing if somebody has flushed the batch meanwhile.
func (b *Backlog[Batch]) writeDue(batch *Batch) {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	due := b.pending == batch
	b.mu.Unlock()
	if !due {
		return
	}
	if err := b.write(false); err != nil {
		b.Failed(err)
	}
}

// Flush returns when all that was added before is written. It takes no context,
// since a batch holds what other requests have added.
func (b *Backlog[Batch]) Flush() error {
	b.writing.Lock()
	defer b.writing.Unlock()
	return b.write(false)
}

// Close is the last Flush.
func (b *Backlog[Batch]) Close() error {
	b.writing.Lock()
	defer b.writing.Unlock()
	return b.write(true)
}

func (b *Backlog[Batch]) write(last bool) error {
	b.mu.Lock()
	batch := b.pending
	b.pending, b.taken, b.closed = nil, time.Now(), b.closed || last
	b.mu.Unlock()
	if batch == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), unhurried{}, true), backlogTimeout)
	defer cancel()
	return b.Write(ctx, batch)
}
