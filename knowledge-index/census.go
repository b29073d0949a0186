package knowledge

import (
	"encoding/binary"
	"errors"

	"cellarer/knowledge-index/internal/analysis"
)

const censusSize = 1 << 19

// census counts the passages that have each feature without postings. Pairs and
// letter groups would make the postings five times as large, and ranking needs
// only to know how rare they are. Features that share a cell share its count.
type census []uint32

func cellOf(f analysis.Feature) uint32 { return uint32(f) % censusSize }

// GobEncode writes each count that is not zero, after its distance from the one
// before, so that a small index has a small manifest.
func (c census) GobEncode() ([]byte, error) {
	var encoded []byte
	previous := 0
	for cell, count := range c {
		if count > 0 {
			encoded = binary.AppendUvarint(binary.AppendUvarint(encoded, uint64(cell-previous)), uint64(count))
			previous = cell
		}
	}
	return encoded, nil
}

// GobDecode reads what GobEncode wrote.
func (c *census) GobDecode(encoded []byte) error {
	*c = make(census, censusSize)
	for cell := uint64(0); len(encoded) > 0; {
		distance, n := binary.Uvarint(encoded)
		count, m := binary.Uvarint(encoded[max(n, 0):])
		if cell += distance; n <= 0 || m <= 0 || cell >= censusSize {
			return errors.New("the census is malformed")
		}
		(*c)[cell], encoded = uint32(count), encoded[n+m:]
	}
	return nil
}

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
