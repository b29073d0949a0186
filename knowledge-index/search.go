package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
)

// The limits of a query.
const (
	DefaultLimit  = 10
	MaxLimit      = 100
	MaxQueryBytes = 10_000
)

// minDepth is the fewest candidates that the first pass hands to the second.
const minDepth = 50

// Query is a question, some words or an identifier. No character of it has a
// special meaning.
type Query struct {
	Text string
	// Limit is the most hits to return. Zero stands for DefaultLimit.
	Limit int
	// Synonyms maps a word that the asker may use to the words that the
	// documents use for it.
	Synonyms map[string]string
}

// Hit is a section that a query found.
type Hit struct {
	// Index is the position of the hit's index among those searched.
	Index int
	Path  string
	Title string
	// Section is the heading path, as Document.Outline gives it.
	Section string
	// Snippet is the plain text around the best match.
	Snippet string
	// Score orders the hits of one search and means nothing beyond it.
	Score float64
}

// Search returns the sections that best answer a query, best first. The indexes
// are ranked as if they were one, and no other has any effect on the result.
func Search(ctx context.Context, query Query, indexes ...*Index) ([]Hit, error) {
	if len(query.Text) > MaxQueryBytes {
		return nil, fmt.Errorf("the query has %d bytes, and the most is %d", len(query.Text), MaxQueryBytes)
	}
	if query.Limit < 0 || query.Limit > MaxLimit {
		return nil, fmt.Errorf("the limit is %d, and must lie between 1 and %d", query.Limit, MaxLimit)
	}
	c := newCorpus(indexes)
	defer c.release()
	var hits []Hit
	err := guardMapping(func() (err error) {
		hits, err = c.search(ctx, query)
		return err
	})
	return hits, err
}

func (c *corpus) search(ctx context.Context, query Query) ([]Hit, error) {
	p, err := newPlan(c, query)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(query.Limit, DefaultLimit)
	// The passages of a few long sections can fill all places; then look deeper.
	for depth := max(minDepth, 2*limit); ; depth *= 4 {
		numbers, err := p.retrieve(ctx, depth)
		if err != nil {
			return nil, err
		}
		ranked, err := p.rerank(numbers)
		if err != nil {
			return nil, err
		}
		hits, err := p.hitsOf(ranked, limit)
		if err != nil || len(hits) == limit || len(numbers) < depth {
			return hits, err
		}
	}
}

// repeatWeight is the share of its score that is left to a passage which a
// better hit has word for word. Sites repeat sections on many pages, and the
// copies would crowd out every other answer.
const repeatWeight = 0.5

// hitsOf gives each section once, with its best passage.
func (p *plan) hitsOf(ranked []candidate, limit int) ([]Hit, error) {
	hits := make([]Hit, 0, limit)
	texts := map[string]bool{}
	for _, cand := range ranked {
		if len(hits) == limit && hits[limit-1].Score >= cand.score {
			break
		}
		hit, text, err := p.corpus.readHit(cand)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(hits, func(h Hit) bool { return h.Index == hit.Index && h.Path == hit.Path && h.Section == hit.Section }) {
			continue
		}
		if texts[text] {
			hit.Score *= repeatWeight
		}
		texts[text], hit.Snippet = text != "", text
		at := sort.Search(len(hits), func(i int) bool { return hits[i].Score < hit.Score })
		hits = slices.Insert(hits, at, hit)[:min(len(hits)+1, limit)]
	}
	snippets := newSnipper(p.lookups)
	for i := range hits {
		hits[i].Snippet = snippets.cut(hits[i].Snippet)
	}
	return hits, nil
}

func (c *corpus) readHit(cand candidate) (hit Hit, text string, err error) {
	part, record := c.locate(cand.number)
	hit = Hit{Index: part.index, Score: cand.score}
	err = part.visit(record, func(field string, value []byte) {
		switch field {
		case fieldPath:
			hit.Path = string(value)
		case fieldTitle:
			hit.Title = string(value)
		case fieldSection:
			hit.Section = string(value)
		case fieldText:
			text = string(value)
		}
	})
	return hit, text, err
}
