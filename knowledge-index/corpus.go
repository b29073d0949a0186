package knowledge

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	scorch "github.com/blevesearch/scorch_segment_api/v2"

	"cellarer/knowledge-index/internal/analysis"
)

// The constants of BM25, at their textbook values.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
)

// corpus is the indexes of one search, seen as one. All statistics come from
// it, so an index that is not searched has no effect on a score.
type corpus struct {
	snapshots     []*snapshot
	parts         []part
	passages      int
	averageLength float64
	// records counts those of all parts, which are numbered through.
	records int
}

// part is one segment of a corpus.
type part struct {
	*segment
	dropped *roaring.Bitmap
	index   int // the position of its index among those searched
	first   int // the corpus's number for its first record
}

func newCorpus(indexes []*Index) *corpus {
	c, words := &corpus{}, 0
	for i, ix := range indexes {
		s := ix.acquire()
		c.snapshots = append(c.snapshots, s)
		c.passages += s.passages
		words += s.words
		for j, seg := range s.segments {
			c.parts = append(c.parts, part{segment: seg, dropped: s.dropped[j], index: i, first: c.records})
			c.records += int(seg.Count())
		}
	}
	c.averageLength = float64(max(1, words)) / float64(max(1, c.passages))
	return c
}

func (c *corpus) release() {
	for _, s := range c.snapshots {
		s.release()
	}
}

// locate finds a record by the corpus's number for it.
func (c *corpus) locate(number int) (p *part, record uint64) {
	i := len(c.parts) - 1
	for c.parts[i].first > number {
		i--
	}
	return &c.parts[i], uint64(number - c.parts[i].first)
}

// postings returns the passages that have a key, part by part, and their number.
func (c *corpus) postings(k key) (lists []scorch.PostingsList, count int, err error) {
	lists = make([]scorch.PostingsList, len(c.parts))
	for i, p := range c.parts {
		dictionary, err := p.Dictionary(postingFields[k.kind])
		if err != nil {
			return nil, 0, err
		}
		if lists[i], err = dictionary.PostingsList([]byte(k.text), p.dropped, nil); err != nil {
			return nil, 0, err
		}
		count += int(lists[i].Count())
	}
	return lists, count, nil
}

// censusCount estimates how many passages have a feature that has no postings.
func (c *corpus) censusCount(f analysis.Feature) int {
	count := 0
	for _, s := range c.snapshots {
		if s.Census != nil {
			count += int(s.Census[cellOf(f)])
		}
	}
	return count
}

// rarity is the inverse document frequency of what count passages have.
func (c *corpus) rarity(count int) float64 {
	return math.Log((float64(c.passages) + 1) / (float64(count) + 0.5))
}

// damping is what frequencyScore needs to know of a passage's length.
func (c *corpus) damping(length int) float64 {
	return saturation * (1 - lengthPenalty + lengthPenalty*float64(length)/c.averageLength)
}

// frequencyScore is 1 for one occurrence in a passage of average length.
func frequencyScore(frequency, damping float64) float64 {
	return frequency * (saturation + 1) / (frequency + damping)
}
