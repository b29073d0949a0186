package spelling

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Mark is the character before a number's fraction.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

const (
	// longestNumber spares long texts the work of being tried. The largest float has 309 digits.
	longestNumber = 400
	smallExponent = 15
)

const currencySign = `(?:US|[ACR])?\p{Sc}|Kč|zł|kr\.?|Ft|lei|EUR|USD|GBP|CHF|CZK|PLN|HUF|SEK|NOK|DKK|JPY|CAD|AUD`

var (
	// dressedNumber takes apart -$1,234.50, $-5, (12), 12- and 1 234,50 Kč.
	dressedNumber = regexp.MustCompile(`^(\(?)([-+]?) ?(` + currencySign + `)? ?([-(]?)([\d.,](?:[\d.,' ]*\d)?)(?:[eE]([-+]?\d{1,3}))?([-)]?) ?(` + currencySign + `)?([-)]?)$`)
	// grouped allows groups of three, and the Indian groups of two before the last.
	grouped    = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+)$|^[1-9]\d?(?:,\d\d)+,\d{3}$`)
	lookalikes = strings.NewReplacer("\u2212", "-", "\u2013", "-", "\u2019", "'")
)

// Number is a number that was read exactly.
type Number struct {
	Negative bool
	// Whole has no leading zeros but a single one. Fraction keeps its trailing zeros.
	Whole, Fraction, Exponent string
	Currency                  string
	// CodeLike says that it may well be no number: 007, +420123456789, 12E3.
	CodeLike bool
}

// String spells the number as JSON does.
func (n Number) String() string {
	text := n.Whole
	if fraction := strings.TrimRight(n.Fraction, "0"); fraction != "" {
		text += "." + fraction
	}
	if n.Negative && text != "0" {
		text = "-" + text
	}
	if n.Exponent != "" {
		text += "e" + n.Exponent
	}
	return text
}

// Digits is the number of significant digits, with the zeros that end a whole number.
func (n Number) Digits() int {
	return len(strings.TrimLeft(n.Whole+strings.TrimRight(n.Fraction, "0"), "0"))
}

// ParseNumber reads a number with the given decimal mark. Its thousands may be
// set off by the other mark, a space or an apostrophe.
func ParseNumber(text string, mark Mark) (Number, bool) {
	if len(text) > longestNumber || !mayHoldDigit(text) {
		return Number{}, false
	}
	// Most numbers are bare, and need no pattern.
	if digits, negative := strings.CutPrefix(text, "-"); !strings.ContainsFunc(digits, func(r rune) bool { return !isDigit(r) && r != '.' && r != ',' }) {
		return parseDigits(Number{Negative: negative}, digits, mark)
	}
	if strings.Count(text, "-") > 1 && !strings.ContainsAny(text, "eE") {
		return Number{}, false
	}
	parts := dressedNumber.FindStringSubmatch(fold(text))
	if parts == nil || parts[3] != "" && parts[8] != "" {
		return Number{}, false
	}
	digits, exponent := parts[5], parts[6]
	n := Number{Exponent: exponent, Currency: parts[3] + parts[8]}
	hasMark := strings.IndexByte(digits, byte(mark)) >= 0
	switch sign := parts[1] + parts[2] + parts[4] + "n" + parts[7] + parts[9]; sign {
	case "-n", "n-", "(n)":
		n.Negative = true
	case "+n":
		n.CodeLike = !hasMark && len(digits) > 6
	case "n":
	default:
		return Number{}, false
	}
	n.CodeLike = n.CodeLike || !hasMark && isDigits(exponent)
	return parseDigits(n, digits, mark)
}

func parseDigits(n Number, digits string, mark Mark) (Number, bool) {
	whole, fraction, hasMark := strings.Cut(digits, string(rune(mark)))
	if hasMark && !isDigits(fraction) || !hasMark && whole == "" {
		return Number{}, false
	}
	if whole != "" && !isDigits(whole) {
		if len(whole) < len("1,000") || isDigit(rune(whole[len(whole)-4])) || !grouped.MatchString(whole) {
			return Number{}, false
		}
		whole = strings.Join(strings.FieldsFunc(whole, isNoDigit), "")
	}
	n.CodeLike = n.CodeLike || len(whole) > 1 && whole[0] == '0'
	n.Whole, n.Fraction = cmp.Or(strings.TrimLeft(whole, "0"), "0"), fraction
	return n.withoutSmallExponent(), true
}

// withoutSmallExponent writes 1.5e3 out, so that its type follows its value.
func (n Number) withoutSmallExponent() Number {
	shift := atoi(n.Exponent)
	if n.Exponent == "" || max(shift, -shift) > smallExponent {
		return n
	}
	zeros := strings.Repeat("0", smallExponent)
	digits, point := zeros+n.Whole+n.Fraction+zeros, smallExponent+len(n.Whole)+shift
	n.Whole, n.Fraction, n.Exponent = cmp.Or(strings.TrimLeft(digits[:point], "0"), "0"), strings.TrimRight(digits[point:], "0"), ""
	return n
}

// fold turns full-width digits, fixed spaces and typographic signs into their ASCII forms.
func fold(text string) string {
	// NFKC would also turn 10² into 102.
	if utf8.RuneCountInString(text) == len(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.No, r) }) {
		return text
	}
	return lookalikes.Replace(norm.NFKC.String(text))
}

func mayHoldDigit(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return isDigit(r) || '\uff10' <= r && r <= '\uff19' })
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNoDigit(r rune) bool { return !isDigit(r) }

func isDigits(text string) bool { return text != "" && !strings.ContainsFunc(text, isNoDigit) }
