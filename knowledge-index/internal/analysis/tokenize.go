package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTokenBytes keeps hashes and encoded data out of the index.
const maxTokenBytes = 96

// Token is a range of bytes in a text.
type Token struct {
	Start, End int
	// Whole marks an identifier or flag whose parts are tokens too.
	Whole bool
}

// Tokenize appends the tokens of text to dst. An identifier comes in parts and
// then whole: --frozen-lockfile gives frozen, lockfile, frozen-lockfile and
// -frozen-lockfile. Scripts without spaces come as overlapping pairs of letters.
func Tokenize(dst []Token, text string) []Token {
	t := tokenizer{text: text, tokens: dst}
	for t.at < len(text) {
		switch class, size := t.classAt(t.at); {
		case class == unspaced:
			t.pair(size)
		case class != separator && class != mark:
			t.dotted()
		default:
			t.at += size
		}
	}
	return t.tokens
}

type tokenizer struct {
	text   string
	at     int
	tokens []Token
}

// dotted reads names joined by dots, such as package.json or 1.2.3.
func (t *tokenizer) dotted() {
	start := t.at
	t.name()
	firstEnd := t.at
	for t.skipJoiner(".") {
		t.name()
	}
	if t.at > firstEnd {
		t.emit(start, true)
	}
}

// name reads words joined by hyphens, underscores or a change of case.
func (t *tokenizer) name() {
	start, before := t.at, len(t.tokens)
	t.word()
	for t.skipJoiner("-", "_", "__", "\u2010", "\u2011") || t.wordStartsAt(t.at) {
		t.word()
	}
	if len(t.tokens)-before > 1 {
		t.emit(start, true)
	}
	if start > 0 && strings.IndexByte("-_$", t.text[start-1]) >= 0 {
		t.emit(start-1, true)
	}
}

// word reads up to a separator or the hump of a camel-case name.
func (t *tokenizer) word() {
	start, previous := t.at, separator
	for t.at < len(t.text) {
		if t.text[t.at]-'a' < 26 { // as most are
			t.at, previous = t.at+1, lower
			continue
		}
		class, size := t.classAt(t.at)
		if class == separator || class == unspaced {
			break
		}
		// One leading letter is no word: mRNA and iPhone stay in one piece.
		if class == upper && t.at-start > 1 && (previous == lower || t.lowerPairAt(t.at+size)) {
			break
		}
		t.at += size
		if class != mark {
			previous = class
		}
	}
	t.emit(start, false)
}

// pair reads one letter of a script without spaces, joined with the next.
func (t *tokenizer) pair(size int) {
	start := t.at
	t.at = t.pastMarks(t.at + size)
	end := t.at
	if class, next := t.classAt(end); class == unspaced {
		end = t.pastMarks(end + next)
	}
	if end-start <= maxTokenBytes {
		t.tokens = append(t.tokens, Token{Start: start, End: end})
	}
}

func (t *tokenizer) emit(start int, whole bool) {
	if t.at-start <= maxTokenBytes {
		t.tokens = append(t.tokens, Token{Start: start, End: t.at, Whole: whole})
	}
}

func (t *tokenizer) skipJoiner(joiners ...string) bool {
	if t.at == len(t.text) || t.text[t.at] == ' ' {
		return false
	}
	for _, joiner := range joiners {
		if strings.HasPrefix(t.text[t.at:], joiner) && t.wordStartsAt(t.at+len(joiner)) {
			t.at += len(joiner)
			return true
		}
	}
	return false
}

func (t *tokenizer) wordStartsAt(at int) bool {
	class, _ := t.classAt(at)
	return class == lower || class == upper || class == caseless
}

// lowerPairAt tells HTTPServer, which has two words, from URLs, which has one.
func (t *tokenizer) lowerPairAt(at int) bool {
	first, size := t.classAt(at)
	second, _ := t.classAt(at + size)
	return first == lower && second == lower
}

func (t *tokenizer) pastMarks(at int) int {
	for {
		class, size := t.classAt(at)
		if class != mark {
			return at
		}
		at += size
	}
}

type letterClass uint8

const (
	separator letterClass = iota
	lower
	upper
	caseless
	mark
	unspaced
)

var asciiClasses = func() (classes [utf8.RuneSelf]letterClass) {
	for r := range rune(utf8.RuneSelf) {
		classes[r] = classOf(r)
	}
	return classes
}()

func (t *tokenizer) classAt(at int) (class letterClass, size int) {
	if at >= len(t.text) {
		return separator, 0
	}
	if b := t.text[at]; b < utf8.RuneSelf {
		return asciiClasses[b], 1
	}
	r, size := utf8.DecodeRuneInString(t.text[at:])
	return classOf(r), size
}

func classOf(r rune) letterClass {
	switch {
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsMark(r) || unicode.Is(invisible, r):
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case isUnspaced(r):
		return unspaced
	}
	return caseless
}

func isUnspaced(r rune) bool {
	const firstThai = 0x0e00
	return r >= firstThai && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
