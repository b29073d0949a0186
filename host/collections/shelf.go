package collections

import (
	"context"
	"strings"

	"cellarer/host/suggest"
	knowledge "cellarer/knowledge-index"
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
	// Stale says why changes in the folder do not reach the collection.
	Stale string `json:"stale,omitempty"`
	// Elsewhere says that the folder is another node's.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Report says what was indexed and skipped.
	Report knowledge.Report `json:"-"`
}

// status is for a round that has ended.
func (r *round) status(c Collection) Status {
	status := Status{Collection: c, Pages: r.report.Pages, Elsewhere: r.standing.elsewhere, Report: r.report}
	if r.err != nil {
		status.Problem = r.err.Error()
	} else if r.standing.stale != nil {
		status.Stale = r.standing.stale.Error()
	}
	return status
}

// Place says where the pages come from.
func (s Status) Place() string {
	switch {
	case s.Folder == "":
		return "(built in)"
	case s.Elsewhere:
		return s.Folder + " (on another node)"
	}
	return s.Folder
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
		statuses[i] = r.status(v.Collection)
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
