package collections

import "context"

// Glimpse is a collection as it stands now.
type Glimpse struct {
	Status

	// Indexing says that the rest of the status is not known yet.
	Indexing bool
}

// Glance is Sync for somebody who cannot wait long. The indexing goes on afterwards.
func (s Shelf) Glance(ctx context.Context) []Glimpse {
	rounds := make([]*round, len(s.volumes))
	for i, v := range s.volumes {
		rounds[i] = v.catchUp(ctx, nil)
	}
	soon, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	glimpses := make([]Glimpse, len(s.volumes))
	for i, r := range rounds {
		select {
		case <-r.done:
		case <-soon.Done():
		}
		g := &glimpses[i]
		if g.Collection, g.Indexing = s.volumes[i].Collection, !r.ended(); !g.Indexing {
			g.Status = r.status(g.Collection)
		}
	}
	return glimpses
}

// Collections lists the collections without looking at their indexes.
func (s Shelf) Collections() []Collection {
	all := make([]Collection, len(s.volumes))
	for i, v := range s.volumes {
		all[i] = v.Collection
	}
	return all
}
