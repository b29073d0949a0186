package collections

import (
	"context"
	"strings"
	"time"

	"cellarer/host/suggest"
	knowledge "cellarer/knowledge-index"
	"cellarer/sdk/abi"
)

const (
	// patience is how long a request waits for changes to be indexed before it
	// answers from the state before them.
	patience = 2 * time.Second
	// firstPatience is how long it waits where there is no such state. It ends
	// before a tool's deadline does.
	firstPatience = 20 * time.Second
)

// Shelf is the collections that one reader may use. It knows of no others.
type Shelf struct{ volumes []volume }

type volume struct {
	Collection
	*follower
}

// Status is a collection, and how its indexing went.
type Status struct {
	Collection
	Pages int `json:"pages"`
	// Problem says why the collection cannot be searched.
	Problem string `json:"problem,omitempty"`
	// Report says what was indexed and skipped.
	Report knowledge.Report `json:"-"`
}

// Sync brings each index up to date, however long that takes.
func (s Shelf) Sync(ctx context.Context, progress func(collection string, done, total int)) ([]Status, error) {
	statuses := make([]Status, len(s.volumes))
	for i, v := range s.volumes {
		r := v.catchUp(ctx, func(done, total int) { progress(v.Name, done, total) })
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-r.done:
		}
		statuses[i] = Status{Collection: v.Collection, Pages: r.report.Pages, Report: r.report}
		if r.err != nil {
			statuses[i].Problem = r.err.Error()
		}
	}
	return statuses, nil
}

// Names lists the collections.
func (s Shelf) Names() []string {
	names := make([]string, len(s.volumes))
	for i, v := range s.volumes {
		names[i] = v.Name
	}
	return names
}

// Only narrows the shelf to the collection of a name, unless that is empty.
func (s Shelf) Only(name string) (Shelf, error) {
	only := s.where(func(c Collection) bool { return name == "" || c.Name == name })
	if name == "" || len(only.volumes) > 0 {
		return only, nil
	}
	names, err := s.Names(), noCollection(name)
	if len(names) > 0 {
		err = err.WithHint("the collections are %.1000s", strings.Join(names, ", "))
	}
	return Shelf{}, suggest.For(err, name, names)
}

func (s Shelf) where(keep func(Collection) bool) Shelf {
	var kept Shelf
	for _, v := range s.volumes {
		if keep(v.Collection) {
			kept.volumes = append(kept.volumes, v)
		}
	}
	return kept
}

// opened is the indexes that one request reads.
type opened struct {
	names   []string
	indexes []*knowledge.Index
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
		} else {
			o.unavailable = append(o.unavailable, v.Name)
		}
	}
	if len(o.indexes) == 0 && len(o.unavailable) > 0 && ctx.Err() == nil {
		return nil, abi.Errorf(abi.CodeUnavailable, "the collection `%s` is still being indexed, or its folder cannot be read", o.unavailable[0]).
			WithHint("try again soon; `cellarer docs list` on the server shows the cause")
	}
	return o, ctx.Err()
}
