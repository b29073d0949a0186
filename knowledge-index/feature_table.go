package knowledge

import "cellarer/knowledge-index/internal/analysis"

// featureTable gives features a weight and numbers them in the order in which
// they came. A search asks it about tens of thousands of features, nearly all
// absent, which a sparse array answers several times as fast as a map.
type featureTable struct {
	features []analysis.Feature
	weights  []float64
	// slots holds a feature's number plus one, at its hash or soon after.
	slots []uint32
}

const (
	minSlots        = 4096
	slotsPerFeature = 4
)

func (t *featureTable) add(f analysis.Feature, weight float64) {
	if number := t.find(f); number >= 0 {
		t.weights[number] += weight
		return
	}
	t.features, t.weights = append(t.features, f), append(t.weights, weight)
	if len(t.features)*slotsPerFeature <= len(t.slots) {
		t.place(len(t.features) - 1)
		return
	}
	t.slots = make([]uint32, max(minSlots, 2*len(t.slots)))
	for number := range t.features {
		t.place(number)
	}
}

func (t *featureTable) place(number int) {
	mask := len(t.slots) - 1
	slot := int(t.features[number]) & mask
	for t.slots[slot] != 0 {
		slot = (slot + 1) & mask
	}
	t.slots[slot] = uint32(number + 1)
}

// find returns a feature's number, or -1.
func (t *featureTable) find(f analysis.Feature) int {
	mask := len(t.slots) - 1
	for slot := int(f) & mask; mask > 0 && t.slots[slot] != 0; slot = (slot + 1) & mask {
		if number := int(t.slots[slot]) - 1; t.features[number] == f {
			return number
		}
	}
	return -1
}

// tally counts, one passage at a time, how often a table's features occur.
type tally struct {
	table  *featureTable
	counts []float64
	found  []int
}

func newTally(table *featureTable) *tally {
	return &tally{table: table, counts: make([]float64, len(table.features))}
}

// score returns the BM25 score of a passage's features.
func (t *tally) score(features []analysis.Feature, damping float64) float64 {
	for _, f := range features {
		if number := t.table.find(f); number >= 0 {
			if t.counts[number]++; t.counts[number] == 1 {
				t.found = append(t.found, number)
			}
		}
	}
	score := 0.0
	for _, number := range t.found {
		score += t.table.weights[number] * frequencyScore(t.counts[number], damping)
		t.counts[number] = 0
	}
	t.found = t.found[:0]
	return score
}
