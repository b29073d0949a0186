package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

var errClosed = errors.New("the sandbox is closed")

// background runs work that outlives the request which caused it.
type background struct {
	mu      sync.Mutex
	stopped bool
	running sync.WaitGroup
	cancels map[*context.CancelFunc]struct{}
}

func newBackground() *background {
	return &background{cancels: map[*context.CancelFunc]struct{}{}}
}

// start runs work, unless stop has been called.
func (b *background) start(work func(context.Context)) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped {
		return false
	}
	ctx, cancel := context.WithCancel(context.Background())
	b.cancels[&cancel] = struct{}{}
	b.running.Go(func() {
		defer cancel()
		work(ctx)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.cancels, &cancel)
	})
	return true
}

func (b *background) stop() {
	b.mu.Lock()
	b.stopped = true
	for cancel := range b.cancels {
		(*cancel)()
	}
	b.mu.Unlock()
	b.running.Wait()
}

// lazy is a value that is opened on first use and shared by its users. Once
// retired it is closed when the last of them is done, and the next user opens
// another.
type lazy[T interface{ close() }] struct {
	background *background
	open       func(context.Context) (T, error)

	mu      sync.Mutex
	current *lease[T]
}

// lease is one opening of a lazy value.
type lease[T interface{ close() }] struct {
	owner  *lazy[T]
	opened chan struct{}
	value  T
	err    error

	// The owner's lock guards these.
	users    int
	lastUsed time.Time
}

// acquire waits for the value. A caller that gives up does not stop the
// opening, which others may be waiting for.
func (l *lazy[T]) acquire(ctx context.Context) (*lease[T], error) {
	held, err := l.join()
	if err != nil {
		return nil, err
	}
	select {
	case <-held.opened:
		err = held.err
	case <-ctx.Done():
		err = interrupted(ctx).WithHint("its module is still being compiled, which happens once; repeat the call")
	}
	if err != nil {
		held.release()
		return nil, err
	}
	return held, nil
}

func (l *lazy[T]) join() (*lease[T], error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		// The opening counts as a user, so that it ends before the closing.
		fresh := &lease[T]{owner: l, opened: make(chan struct{}), users: 1}
		if !l.background.start(fresh.open) {
			return nil, errClosed
		}
		l.current = fresh
	}
	l.current.users++
	return l.current, nil
}

func (h *lease[T]) open(ctx context.Context) {
	defer close(h.opened)
	defer h.release()
	defer func() {
		// The compiler reads a stranger's bytes, and must not end the process.
		if cause := recover(); cause != nil {
			h.err = fmt.Errorf("loading a module: panic: %v\n%s", cause, debug.Stack())
		}
		h.owner.mu.Lock()
		defer h.owner.mu.Unlock()
		if h.err != nil && h.owner.current == h {
			h.owner.current = nil
		}
	}()
	h.value, h.err = h.owner.open(ctx)
}

func (h *lease[T]) release() {
	h.owner.mu.Lock()
	h.users--
	h.lastUsed = time.Now()
	last := h.users == 0 && h.owner.current != h
	h.owner.mu.Unlock()
	if last && h.err == nil {
		h.value.close()
	}
}

func (l *lazy[T]) retire() {
	l.mu.Lock()
	retired := l.current
	l.current = nil
	unused := retired != nil && retired.users == 0
	l.mu.Unlock()
	if unused {
		retired.value.close()
	}
}

// peek shows the value to visit, if it is open, without counting as a use.
func (l *lazy[T]) peek(visit func(T)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		return
	}
	select {
	case <-l.current.opened:
		visit(l.current.value)
	default:
	}
}

// idleSince returns when the value was last used, if it is open and not in use.
func (l *lazy[T]) idleSince() (time.Time, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil || l.current.users > 0 {
		return time.Time{}, false
	}
	return l.current.lastUsed, true
}
