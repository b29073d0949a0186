package collections

import (
	"context"
	"errors"
	"time"

	knowledge "cellarer/knowledge-index"
	"cellarer/sdk/abi"
)

var (
	// patience is how long a request waits for changes to be indexed before it
	// answers from the state before them.
	patience = 2 * time.Second
	// firstPatience is how long it waits where there is no such state. It ends
	// before a tool's deadline does.
	firstPatience = 20 * time.Second
)

// opened is the indexes that one request reads.
type opened struct {
	names     []string
	indexes   []*knowledge.Index
	followers []*follower
	// unavailable names the collections that cannot be read now.
	unavailable []string
}

// open brings one collection, or all, up to date. One that fails does not keep
// the others from being read.
func (s Shelf) open(ctx context.Context, name string) (*opened, error) {
	s, err := s.Only(name)
	if err != nil {
		return nil, err
	}
	rounds := make([]*round, len(s.volumes))
	for i, v := range s.volumes {
		rounds[i] = v.catchUp(ctx, nil)
	}
	soon, cancelSoon := context.WithTimeout(ctx, patience)
	defer cancelSoon()
	late, cancelLate := context.WithTimeout(ctx, firstPatience)
	defer cancelLate()

	o := &opened{}
	for i, v := range s.volumes {
		wait := soon
		if v.usableIndex() == nil {
			wait = late
		}
		select {
		case <-rounds[i].done:
		case <-wait.Done():
		}
		if index := v.usableIndex(); index != nil {
			o.names, o.indexes = append(o.names, v.Name), append(o.indexes, index)
			o.followers = append(o.followers, v.follower)
		} else {
			o.unavailable = append(o.unavailable, v.Name)
		}
	}
	if len(o.indexes) == 0 && len(o.unavailable) > 0 && ctx.Err() == nil {
		return nil, abi.Errorf(abi.CodeUnavailable, "the collection `%s` is still being indexed, or cannot be read", o.unavailable[0]).
			WithHint("try again soon; `cellarer docs list` on the server shows the cause")
	}
	return o, ctx.Err()
}

var errDamaged = abi.Errorf(abi.CodeUnavailable, "the index of the documentation cannot be read, and is being built again").
	WithHint("try again soon; if it goes on, the disk of the server's home folder is failing")

// consult runs read on one collection, or on all. If an index fails it, they are checked and it runs again.
func (s Shelf) consult(ctx context.Context, name string, read func(*opened) error) error {
	for range 2 {
		o, err := s.open(ctx, name)
		if err != nil {
			return err
		}
		if err = read(o); err == nil || ctx.Err() != nil || errors.As(err, new(*abi.Error)) {
			return err
		}
		for _, f := range o.followers {
			f.doubt()
			f.options.Logger.WarnContext(ctx, "an index is checked, as it may be damaged", "collection", f.name, "error", err)
		}
	}
	return errDamaged
}
