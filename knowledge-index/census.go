package knowledge

import "cellarer/knowledge-index/internal/analysis"

const censusSize = 1 << 19

// census counts the passages that have each feature without postings. Pairs and
// letter groups would make the postings five times as large, and ranking needs
// only to know how rare they are. Features that share a cell share its count.
type census []uint32

func cellOf(f analysis.Feature) uint32 { return uint32(f) % censusSize }

// censusTaker adds passages to a census and takes them out again.
type censusTaker struct {
	census census
	// visited holds, for each cell, the last passage that touched it.
	visited []uint32
	passage uint32
}

func (t *censusTaker) count(p *profile, change int32) {
	if t.visited == nil {
		t.visited = make([]uint32, censusSize)
	}
	t.passage++
	for _, f := range p.features {
		kind, cell := f.Kind(), cellOf(f)
		if (kind == analysis.Root || kind == analysis.Pair || kind == analysis.Gram) && t.visited[cell] != t.passage {
			t.visited[cell] = t.passage
			t.census[cell] += uint32(change)
		}
	}
}
