package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/analysis/char/asciifolding"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// invisible holds the soft hyphen and the joiners, which may stand inside a word.
var invisible = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x00ad, Hi: 0x00ad, Stride: 1},
	{Lo: 0x200c, Hi: 0x200d, Stride: 1},
}}

// accents holds the marks that writers leave out: those of Latin, Greek and
// Cyrillic, and the vowel points of Hebrew and Arabic. Indic vowels must stay.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1},
	{Lo: 0x0591, Hi: 0x05c7, Stride: 1},
	{Lo: 0x064b, Hi: 0x065f, Stride: 1},
}}

// Fold appends a token to dst in lower case, without accents and without inner
// hyphens and underscores, so that all spellings of an identifier agree.
func Fold(dst []byte, token string) []byte {
	for i := range len(token) {
		if token[i] >= utf8.RuneSelf {
			token = foldUnicode(token)
			break
		}
	}
	for i := range len(token) {
		switch b := token[i]; {
		case 'A' <= b && b <= 'Z':
			dst = append(dst, b+'a'-'A')
		case i == 0 || b != '-' && b != '_':
			dst = append(dst, b)
		}
	}
	return dst
}

func foldUnicode(token string) string {
	bare := strings.Map(func(r rune) rune {
		// A few ligatures decompose into several words; a term has no spaces.
		if r == ' ' || unicode.In(r, accents, invisible) {
			return -1
		}
		return r
	}, norm.NFKD.String(token))
	return string(asciifolding.New().Filter([]byte(cases.Fold().String(norm.NFC.String(bare)))))
}
