package knowledge

import (
	"maps"
	"slices"

	scorch "github.com/blevesearch/scorch_segment_api/v2"

	"cellarer/knowledge-index/internal/analysis"
)

// kindWeights says how much a match of each kind counts. A word has about five
// letter groups, so together they count about as much as its stem.
var kindWeights = [...]float64{
	analysis.Stem: 1, analysis.Prefix: 1, analysis.Root: 0, analysis.Pair: 0.7, analysis.Gram: 0.25, analysis.Stop: 0.5,
}

const (
	// guessWeight is what a synonym or a corrected word counts.
	guessWeight = 0.5
	// shortQuery is the most words that a query has if its stop words still
	// mean something, as in "pnpm why" and "before save".
	shortQuery = 2
)

// plan is a query, weighed against a corpus.
type plan struct {
	corpus *corpus
	// lookups are the features that have postings.
	lookups []*lookup
	byKey   map[key]*lookup
	weights featureTable
	// wordWeight is the sum of the weights of the stems and stop words.
	wordWeight float64
}

type lookup struct {
	key
	lists  []scorch.PostingsList
	count  int
	weight float64
}

func newPlan(c *corpus, query Query) (*plan, error) {
	var analyzer analysis.Analyzer
	p := &plan{corpus: c, byKey: map[key]*lookup{}}
	terms := meaningful(analyzer.Terms(query.Text))
	if err := p.add(terms, 1); err != nil {
		return nil, err
	}
	if err := p.addSynonyms(terms, query.Synonyms, &analyzer); err != nil {
		return nil, err
	}
	guesses, err := p.corrections(terms)
	if err != nil {
		return nil, err
	}
	for _, guess := range guesses {
		if err := p.add(guess, guessWeight); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func meaningful(terms []analysis.Term) []analysis.Term {
	words := 0
	for _, term := range terms {
		if term.Role == analysis.Word {
			words++
		}
	}
	if words <= shortQuery {
		return terms
	}
	return slices.DeleteFunc(terms, func(t analysis.Term) bool { return t.Role == analysis.StopWord })
}

// addSynonyms lets a synonym count in full if no passage has the word itself.
func (p *plan) addSynonyms(terms []analysis.Term, synonyms map[string]string, analyzer *analysis.Analyzer) error {
	for _, word := range slices.Sorted(maps.Keys(synonyms)) {
		own := analyzer.Terms(word)
		if len(own) != 1 || own[0].Role != analysis.Word || !slices.Contains(terms, own[0]) {
			continue
		}
		weight := guessWeight
		if p.isUnknown(own[0]) {
			weight = 1
		}
		if err := p.add(analyzer.Terms(synonyms[word]), weight); err != nil {
			return err
		}
	}
	return nil
}

// isUnknown takes a word of the query.
func (p *plan) isUnknown(word analysis.Term) bool {
	return p.byKey[key{analysis.Stem, word.Stem}].count == 0
}

// add makes the features of a run of terms count with a weight.
func (p *plan) add(terms []analysis.Term, weight float64) error {
	for _, term := range terms {
		for _, k := range keysOf(nil, term) {
			l, err := p.lookUp(k)
			if err != nil {
				return err
			}
			share := weight * kindWeights[k.kind] * p.corpus.rarity(l.count)
			l.weight += share
			if k.kind != analysis.Prefix {
				p.wordWeight += share
			}
			p.weights.add(analysis.FeatureOf(k.kind, k.text), share)
		}
	}
	features, _ := analysis.Features(nil, analysis.Encode(terms))
	for _, f := range features {
		if kind := f.Kind(); kind == analysis.Pair || kind == analysis.Gram {
			p.weights.add(f, weight*kindWeights[kind]*p.corpus.rarity(p.corpus.censusCount(f)))
		}
	}
	return nil
}

func (p *plan) lookUp(k key) (*lookup, error) {
	if l, ok := p.byKey[k]; ok {
		return l, nil
	}
	lists, count, err := p.corpus.postings(k)
	if err != nil {
		return nil, err
	}
	l := &lookup{key: k, lists: lists, count: count}
	p.byKey[k] = l
	if count > 0 {
		p.lookups = append(p.lookups, l)
	}
	return l, nil
}
