package knowledge

import (
	"strings"
	"unicode/utf8"

	"cellarer/knowledge-index/internal/analysis"
)

const (
	snippetBytes = 320
	// snippetLead is the most text that is shown before the first match.
	snippetLead = 80
)

// snipper cuts out the stretch of a passage that has most of a query. It takes
// a word for a match if it starts with a stem or prefix of the query, because
// stemming every word would cost more than the search.
type snipper struct {
	lookups []*lookup
	tokens  []analysis.Token
	folded  []byte
	matches []match
	// inWindow counts the matches of each lookup in the stretch being weighed.
	inWindow []int
	// initials has the first bytes of the lookups, with the bit set that makes a letter lower case.
	initials [256]bool
}

type match struct{ start, lookup int }

func newSnipper(lookups []*lookup) *snipper {
	s := &snipper{lookups: lookups, inWindow: make([]int, len(lookups))}
	for _, l := range lookups {
		s.initials[l.text[0]|0x20] = true
	}
	return s
}

func (s *snipper) cut(text string) string {
	if len(text) <= snippetBytes {
		return oneLine(text)
	}
	s.findMatches(text)
	start := leadIn(text, s.bestStart())
	end := len(text)
	if end-start > snippetBytes {
		end = runeStart(text, start+snippetBytes)
		if space := strings.LastIndexAny(text[end-snippetLead/2:end], " \n"); space >= 0 {
			end += space - snippetLead/2
		}
	}
	snippet := oneLine(text[start:end])
	if start > 0 {
		snippet = "… " + snippet
	}
	if end < len(text) {
		snippet += " …"
	}
	return snippet
}

func (s *snipper) findMatches(text string) {
	s.tokens, s.matches = analysis.Tokenize(s.tokens[:0], text), s.matches[:0]
	for _, token := range s.tokens {
		if first := text[token.Start]; first < utf8.RuneSelf && !s.initials[first|0x20] {
			continue
		}
		s.folded = analysis.Fold(s.folded[:0], text[token.Start:token.End])
		for i, l := range s.lookups {
			if startsWith(s.folded, l.text) {
				s.matches = append(s.matches, match{start: token.Start, lookup: i})
			}
		}
	}
}

// startsWith asks for the whole word where the stem is a letter or two.
func startsWith(word []byte, stem string) bool {
	return len(word) >= len(stem) && word[0] == stem[0] && string(word[:len(stem)]) == stem && (len(stem) > 2 || len(word) == len(stem))
}

// bestStart returns the offset of the match that the greatest weight of
// different matches follows closely.
func (s *snipper) bestStart() int {
	const reach, tolerance = snippetBytes - 2*snippetLead, 1e-6
	best, most, weight, next := 0, 0.0, 0.0, 0
	for _, first := range s.matches {
		for ; next < len(s.matches) && s.matches[next].start <= first.start+reach; next++ {
			l := s.matches[next].lookup
			if s.inWindow[l]++; s.inWindow[l] == 1 {
				weight += s.lookups[l].weight
			}
		}
		if weight > most+tolerance {
			best, most = first.start, weight
		}
		if s.inWindow[first.lookup]--; s.inWindow[first.lookup] == 0 {
			weight -= s.lookups[first.lookup].weight
		}
	}
	return best
}

// leadIn moves back from a match to the start of its sentence or line, or else
// by some words.
func leadIn(text string, at int) int {
	if at <= snippetLead {
		return 0
	}
	from := runeStart(text, at-snippetLead)
	lead := text[from:at]
	if end := max(strings.LastIndexByte(lead, '\n'), strings.LastIndex(lead, ". ")); end >= 0 {
		return from + end + 1
	}
	return from + strings.IndexByte(lead, ' ') + 1
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
