package knowledge

import (
	"cmp"
	"context"
	"slices"
	"sync"

	scorch "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// exactPostings is how many postings the first pass reads with their
// frequencies, rarest first. Of the commoner keys it reads only which passages
// have them, which is ten times as fast; the second pass scores them exactly.
const exactPostings = 8000

// scorePool spares each search an array as long as the corpus.
var scorePool = sync.Pool{New: func() any { return new([]float32) }}

// retrieve is the first pass. It returns the corpus's numbers of the best
// passages by BM25 over stems and prefixes.
func (p *plan) retrieve(ctx context.Context, depth int) ([]int, error) {
	pooled := scorePool.Get().(*[]float32)
	defer scorePool.Put(pooled)
	scores := slices.Grow((*pooled)[:0], p.corpus.records)[:p.corpus.records]
	clear(scores)
	*pooled = scores

	slices.SortStableFunc(p.lookups, func(a, b *lookup) int { return cmp.Compare(a.count, b.count) })
	read := 0
	for _, l := range p.lookups {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The key that passes the budget is still read in full: in a query of
		// one common word, only frequencies tell the passages apart.
		exact := read < exactPostings
		read += l.count
		for i, list := range l.lists {
			own := scores[p.corpus.parts[i].first:]
			if exact || !addPresence(own, list, float32(l.weight)) {
				if err := p.addExact(own, list, l.weight); err != nil {
					return nil, err
				}
			}
		}
	}
	return highest(scores, depth), nil
}

func (p *plan) addExact(scores []float32, list scorch.PostingsList, weight float64) error {
	postings := list.Iterator(true, true, false, nil)
	for {
		next, err := postings.Next()
		if next == nil || err != nil {
			return err
		}
		posting := next.(*zap.Posting)
		damping := p.corpus.damping(int(posting.NormUint64()))
		scores[posting.Number()] += float32(weight * frequencyScore(float64(posting.Frequency()), damping))
	}
}

// addPresence reports false for a list too short to have a bitmap.
func addPresence(scores []float32, list scorch.PostingsList, weight float32) bool {
	bitmap := list.Iterator(false, false, false, nil).(scorch.OptimizablePostingsIterator).ActualBitmap()
	if bitmap == nil {
		return false
	}
	var buffer [512]uint32
	for records := bitmap.ManyIterator(); ; {
		n := records.NextMany(buffer[:])
		if n == 0 {
			return true
		}
		for _, record := range buffer[:n] {
			scores[record] += weight
		}
	}
}

// highest returns the positions of the n highest scores above zero, highest
// first and, among equals, earliest first.
func highest[S float32 | float64](scores []S, n int) []int {
	best := make([]int, 0, n+1)
	var floor S
	for position, score := range scores {
		if score <= floor {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, score, func(other int, score S) int {
			if scores[other] >= score {
				return -1
			}
			return 1
		})
		if best = slices.Insert(best, at, position); len(best) >= n {
			best = best[:n]
			floor = scores[best[n-1]]
		}
	}
	return best
}
