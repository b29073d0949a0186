package knowledge

import (
	"cmp"
	"math"
	"slices"

	"cellarer/knowledge-index/internal/analysis"
)

// Pseudo-relevance feedback, after the relevance model RM3.
const (
	feedbackPassages = 10
	feedbackRoots    = 30
	// feedbackWeight is the most that it adds, as a share of the best score.
	feedbackWeight = 1.0
	// feedbackFocus is the power of its score by which a passage has a say.
	feedbackFocus = 4
)

// namedWeight is what a section gains, as a share of its score, if the query is
// exactly its heading. Whoever asks for `--offline` wants the section of that
// name, not the one that mentions it most.
const namedWeight = 0.5

type candidate struct {
	number  int
	score   float64
	damping float64
	named   float64
	roots   []analysis.Feature
}

// rerank is the second pass. It scores passages by all their features, and
// returns them best first.
func (p *plan) rerank(numbers []int) ([]candidate, error) {
	var prof profile
	matches := newTally(&p.weights)
	candidates := make([]candidate, len(numbers))
	for i, number := range numbers {
		part, record := p.corpus.locate(number)
		if err := part.readProfile(record, &prof); err != nil {
			return nil, err
		}
		damping := p.corpus.damping(prof.length)
		candidates[i] = candidate{
			number: number, score: matches.score(prof.features, damping), damping: damping,
			named: p.overlap(prof.label), roots: prof.roots(),
		}
	}
	sortByScore(candidates)
	p.corpus.addFeedback(candidates)
	for i := range candidates {
		candidates[i].score *= 1 + namedWeight*candidates[i].named
	}
	sortByScore(candidates)
	return candidates, nil
}

// overlap is the share of a heading's words that the query has, times the share
// of the query's weight that they carry.
func (p *plan) overlap(heading []analysis.Feature) float64 {
	var words, shared, weight float64
	for i, f := range heading {
		if kind := f.Kind(); kind != analysis.Stem && kind != analysis.Stop || slices.Contains(heading[:i], f) {
			continue
		}
		if number := p.weights.find(f); number >= 0 {
			words, shared, weight = words+1, shared+1, weight+p.weights.weights[number]
		} else if f.Kind() == analysis.Stem {
			words++
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / words * weight / p.wordWeight
}

func sortByScore(candidates []candidate) {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
}

func (p *profile) roots() []analysis.Feature {
	// Every feature is written and only a root is kept, since no processor can foresee which is one.
	roots, n := make([]analysis.Feature, p.length+1), 0
	for _, f := range p.features {
		if roots[n] = f; f.Kind() == analysis.Root {
			n++
		}
	}
	return roots[:n]
}

// addFeedback raises the candidates that use the words of the best ones, and so
// finds those that answer a question in other words than it was asked in.
func (c *corpus) addFeedback(ranked []candidate) {
	if len(ranked) == 0 {
		return
	}
	topic := newTally(c.topicOf(ranked[:min(len(ranked), feedbackPassages)]))
	likeness := make([]float64, len(ranked))
	for i, cand := range ranked {
		likeness[i] = topic.score(cand.roots, cand.damping)
	}
	if most := slices.Max(likeness); most > 0 {
		scale := feedbackWeight * ranked[0].score / most
		for i := range ranked {
			ranked[i].score += scale * likeness[i]
		}
	}
}

// topicOf returns the roots that best set the passages apart from the corpus.
func (c *corpus) topicOf(best []candidate) *featureTable {
	var all, topic featureTable
	for _, cand := range best {
		say := math.Pow(cand.score/best[0].score, feedbackFocus)
		slices.Sort(cand.roots)
		for start, end := 0, 0; start < len(cand.roots); start = end {
			for end < len(cand.roots) && cand.roots[end] == cand.roots[start] {
				end++
			}
			all.add(cand.roots[start], say*frequencyScore(float64(end-start), cand.damping))
		}
	}
	for i, root := range all.features {
		all.weights[i] *= c.rarity(c.censusCount(root))
	}
	for _, i := range highest(all.weights, feedbackRoots) {
		topic.add(all.features[i], all.weights[i])
	}
	return &topic
}
