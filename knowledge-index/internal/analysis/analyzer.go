package analysis

import (
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

const (
	prefixLetters = 4
	// maxRemembered bounds the memory of an Analyzer.
	maxRemembered = 1 << 17
)

// Role says what part a term plays. Its value is the byte that precedes the
// term in the form that Encode writes.
type Role byte

// The roles of a term.
const (
	Word       Role = ' '
	Identifier Role = '\t'
	StopWord   Role = '\n'
)

// Term is a token as the index knows it.
type Term struct {
	Stem string
	Role Role
}

// Prefix is the start of the stem, which the inflected forms of a word share
// in most languages.
func (t Term) Prefix() string {
	letters := 0
	for i, r := range t.Stem {
		if letters++; endsPrefix(letters, r) {
			return t.Stem[:i+utf8.RuneLen(r)]
		}
	}
	return t.Stem
}

// endsPrefix takes a letter and its number. In a script without spaces one
// letter means as much as several elsewhere.
func endsPrefix(number int, r rune) bool {
	return number == prefixLetters || r >= utf8.RuneSelf && isUnspaced(r)
}

// Analyzer finds the terms of texts, and remembers those of the tokens it has
// seen. The zero value is ready for use by one goroutine.
type Analyzer struct {
	known  map[string]Term
	tokens []Token
}

// Terms returns the terms of text in their order.
func (a *Analyzer) Terms(text string) []Term {
	if a.known == nil || len(a.known) > maxRemembered {
		a.known = map[string]Term{}
	}
	a.tokens = Tokenize(a.tokens[:0], text)
	terms := make([]Term, 0, len(a.tokens))
	for _, token := range a.tokens {
		spelling := text[token.Start:token.End]
		term, ok := a.known[spelling]
		if !ok {
			term = termOf(spelling)
			a.known[strings.Clone(spelling)] = term
		}
		if token.Whole {
			term.Role = Identifier
		}
		if term.Stem != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

func termOf(token string) Term {
	folded := string(Fold(nil, token))
	if stopWords()[folded] {
		return Term{Stem: folded, Role: StopWord}
	}
	env := snowballstem.NewEnv(folded)
	english.Stem(env)
	return Term{Stem: env.Current(), Role: Word}
}

// Encode writes terms in the form that Features reads.
func Encode(terms []Term) []byte {
	encoded := make([]byte, 0, 8*len(terms))
	for _, term := range terms {
		encoded = append(append(encoded, byte(term.Role)), term.Stem...)
	}
	return encoded
}
