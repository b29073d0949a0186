package value

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// folding maps letters to their lower case without accents, and back.
type folding struct {
	base     map[rune]rune
	variants map[rune][]rune
}

// foldedBelow ends the Latin, Greek and Cyrillic blocks. Marks in the scripts
// after them change the letter, and stay.
const foldedBelow = 0x2000

var foldings = sync.OnceValue(func() folding {
	// Unicode does not decompose letters with a stroke.
	stroked := map[rune]rune{'ł': 'l', 'ø': 'o', 'đ': 'd', 'ħ': 'h', 'ı': 'i', 'ŧ': 't', 'ς': 'σ'}
	f := folding{base: map[rune]rune{}, variants: map[rune][]rune{}}
	for r := range rune(foldedBelow) {
		if !unicode.IsLetter(r) || !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic) {
			continue
		}
		base, _ := utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		base = unicode.ToLower(base)
		if plain, ok := stroked[base]; ok {
			base = plain
		}
		f.base[r] = base
		f.variants[base] = append(f.variants[base], r)
	}
	return f
})

func fold(r rune) rune {
	if r >= utf8.RuneSelf {
		if base, ok := foldings().base[r]; ok {
			return base
		}
	}
	return unicode.ToLower(r)
}

func isAccent(r rune) bool { return r >= 0x300 && r <= 0x36f }

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32((r|0x20)-'a') < 26 || uint32(r-'0') < 10
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// Words returns the words of text, in lower case and without accents.
func Words(text string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case isAccent(r):
			return -1
		case inWord(r):
			return fold(r)
		}
		return ' '
	}, text))
}

// HasWord reports whether a word of text begins with prefix, one of [Words].
// It does not allocate, because a scan calls it for every row.
func HasWord(text, prefix string) bool {
	if found, certain := hasPlainWord(text, prefix); certain {
		return found
	}
	for i := range text {
		if before, _ := utf8.DecodeLastRuneInString(text[:i]); !inWord(before) && beginsWith(text[i:], prefix) {
			return true
		}
	}
	return false
}

// HasWords reports whether each of the prefixes begins a word of text.
func HasWords(text string, prefixes []string) bool {
	return !slices.ContainsFunc(prefixes, func(prefix string) bool { return !HasWord(text, prefix) })
}

// hasPlainWord looks only where the prefix's first letter stands, which is enough in ASCII text.
func hasPlainWord(text, prefix string) (found, certain bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	begins := func(i int) bool {
		return text[i]|0x20 == prefix[0] && (i == 0 || text[i-1] < utf8.RuneSelf && !inWord(rune(text[i-1]))) && beginsWith(text[i:], prefix)
	}
	var seen uint64
	i := 0
	for ; i+8 <= len(text); i += 8 { // eight bytes at a time
		chunk := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		seen |= chunk
		others := (chunk | 0x20*ones) ^ uint64(prefix[0])*ones
		for hits := (others - ones) &^ others & highs; hits != 0; hits &= hits - 1 {
			if begins(i + bits.TrailingZeros64(hits)/8) {
				return true, true
			}
		}
	}
	for ; i < len(text); i++ {
		if seen |= uint64(text[i]); begins(i) {
			return true, true
		}
	}
	return false, seen&highs == 0
}

func beginsWith(text, prefix string) bool {
	for _, r := range text {
		if isAccent(r) {
			continue
		}
		wanted, size := utf8.DecodeRuneInString(prefix)
		if fold(r) != wanted {
			return false
		}
		if prefix = prefix[size:]; prefix == "" {
			return true
		}
	}
	return false
}

// WordPattern returns a PostgreSQL regular expression that matches where
// [HasWord] does. It needs no extension in the database.
func WordPattern(prefix string) string {
	const accents = `\u0300-\u036f`
	var pattern strings.Builder
	pattern.WriteString(`(?:^|[^[:alnum:]` + accents + `])`)
	for _, r := range prefix {
		variants := foldings().variants[r]
		if variants == nil {
			variants = []rune{r, unicode.ToUpper(r)}
		}
		pattern.WriteString(`[` + accents + `]*[` + string(variants) + `]`)
	}
	return pattern.String()
}

// Like matches text against a SQL pattern, ignoring case: % is any run of
// characters and _ is any one. Its time is at most the product of the lengths.
func Like(text, pattern string) bool {
	retryText, retryPattern, canRetry := "", "", false
	for text != "" {
		have, haveSize := utf8.DecodeRuneInString(text)
		want, wantSize := utf8.DecodeRuneInString(pattern)
		switch {
		case want == '%':
			pattern = pattern[1:]
			retryText, retryPattern, canRetry = text, pattern, true
		case pattern != "" && (want == '_' || unicode.ToLower(have) == unicode.ToLower(want)):
			text, pattern = text[haveSize:], pattern[wantSize:]
		case canRetry:
			_, size := utf8.DecodeRuneInString(retryText)
			retryText = retryText[size:]
			text, pattern = retryText, retryPattern
		default:
			return false
		}
	}
	return strings.Trim(pattern, "%") == ""
}
