package store

import (
	"context"
	"sync"
	"sync/atomic"
)

// Cached keeps a value that is derived from the catalog until the catalog's
// version rises. The zero Cached is empty.
type Cached[T any] struct {
	loading sync.Mutex
	current atomic.Pointer[versioned[T]]
}

type versioned[T any] struct {
	version int64
	value   T
}

// At returns a value at least as new as version, which the caller has read
// before. It calls load if the one kept is older.
func (c *Cached[T]) At(ctx context.Context, version int64, load func(context.Context) (T, error)) (T, error) {
	if kept := c.current.Load(); kept != nil && kept.version >= version {
		return kept.value, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if kept := c.current.Load(); kept != nil && kept.version >= version {
		return kept.value, nil
	}
	loaded, err := load(ctx)
	if err == nil {
		c.current.Store(&versioned[T]{version, loaded})
	}
	return loaded, err
}
