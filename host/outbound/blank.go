package outbound

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Blanked stands where a response held a secret.
const Blanked = "[secret]"

// blanker finds secrets as services echo them: plain, in hexadecimal or in
// Base64, in either case, and with punctuation escaped for a URL, JSON or HTML.
// Each form has a pattern of its own, whose literal start makes the search fast.
type blanker []*regexp.Regexp

func newBlanker(secrets []Secret) blanker {
	var b blanker
	for _, secret := range secrets {
		forms := append(base64Forms(secret.Value), secret.Value, hex.EncodeToString([]byte(secret.Value)))
		for _, form := range forms {
			b = append(b, regexp.MustCompile(pattern(form)))
		}
	}
	return b
}

// base64Forms returns the characters that depend on the value alone, for each
// of the three places where it can begin within a longer text.
func base64Forms(value string) []string {
	forms := make([]string, 3)
	for shift := range forms {
		text := base64.RawStdEncoding.EncodeToString(append(make([]byte, shift), value...))
		forms[shift] = text[(shift*8+5)/6 : (shift+len(value))*8/6]
	}
	return forms
}

// otherSpellings holds what a character may become besides its number.
var otherSpellings = map[byte]string{
	'+': `|-| `, '/': `|_`, ' ': `|\+`,
	'&': `|&amp;`, '<': `|&lt;`, '>': `|&gt;`, '"': `|&quot;`, '\'': `|&apos;`,
}

func pattern(form string) string {
	var p strings.Builder
	for _, c := range lowerASCII([]byte(form)) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			p.WriteByte(c)
			continue
		}
		fmt.Fprintf(&p, `(?:%%(?:25)*%02[1]x|\\+u00%02[1]x|&#0*%[1]d;|&#x0*%[1]x;%[2]s|\\*\x%02[1]x)`, c, otherSpellings[c])
	}
	return p.String()
}

func (b blanker) blank(text []byte) []byte {
	if len(b) == 0 {
		return text
	}
	lower := lowerASCII(text)
	var spans [][]int
	for _, form := range b {
		spans = append(spans, form.FindAllIndex(lower, -1)...)
	}
	slices.SortFunc(spans, func(x, y []int) int { return cmp.Compare(x[0], y[0]) })
	out, done := lower[:0], 0
	for _, span := range spans {
		if span[0] >= done {
			out = append(append(out, text[done:span[0]]...), Blanked...)
		}
		done = max(done, span[1])
	}
	return append(out, text[done:]...)
}

func (b blanker) blankText(text string) string { return string(b.blank([]byte(text))) }

// lowerASCII returns a copy in which every byte keeps its place.
func lowerASCII(text []byte) []byte {
	lower := slices.Clone(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}
