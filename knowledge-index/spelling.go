package knowledge

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/vellum/levenshtein"

	"cellarer/knowledge-index/internal/analysis"
)

const (
	// minCorrected is the fewest letters of a stem that is corrected. Shorter
	// ones are one edit away from too many others.
	minCorrected = 5
	// maxCorrections bounds the dictionary searches of one query.
	maxCorrections = 4
)

// oneEdit matches a letter added, left out, replaced, or swapped with the next.
var oneEdit = sync.OnceValues(func() (*levenshtein.LevenshteinAutomatonBuilder, error) {
	return levenshtein.NewLevenshteinAutomatonBuilder(1, true)
})

// corrections returns a guess for each word that no passage has.
func (p *plan) corrections(terms []analysis.Term) ([][]analysis.Term, error) {
	var guesses [][]analysis.Term
	tried := 0
	for _, term := range terms {
		if term.Role != analysis.Word || !p.isUnknown(term) ||
			utf8.RuneCountInString(term.Stem) < minCorrected || strings.ContainsFunc(term.Stem, unicode.IsDigit) {
			continue
		}
		if tried++; tried > maxCorrections {
			break
		}
		stem, err := p.corpus.commonestNeighbour(term.Stem)
		if err != nil {
			return nil, err
		}
		if stem != "" {
			guesses = append(guesses, []analysis.Term{{Stem: stem, Role: analysis.Word}})
		}
	}
	return guesses, nil
}

// commonestNeighbour returns the stem, one edit away, that most passages have.
func (c *corpus) commonestNeighbour(stem string) (string, error) {
	neighbours, err := c.neighbours(stem)
	if err != nil {
		return "", err
	}
	best, most := "", 0
	for neighbour := range neighbours {
		_, count, err := c.postings(key{analysis.Stem, neighbour})
		if err != nil {
			return "", err
		}
		if count > most || count == most && neighbour < best {
			best, most = neighbour, count
		}
	}
	return best, nil
}

func (c *corpus) neighbours(stem string) (map[string]bool, error) {
	builder, err := oneEdit()
	if err != nil {
		return nil, err
	}
	automaton, err := builder.BuildDfa(stem, 1)
	if err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, p := range c.parts {
		dictionary, err := p.Dictionary(postingFields[analysis.Stem])
		if err != nil {
			return nil, err
		}
		for entries := dictionary.AutomatonIterator(automaton, nil, nil); ; {
			entry, err := entries.Next()
			if err != nil {
				return nil, err
			}
			if entry == nil {
				break
			}
			found[entry.Term] = true
		}
	}
	return found, nil
}
