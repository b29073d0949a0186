package toolschema

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/segmentio/encoding/json"
)

// maxDigits bounds a number's length and exponent, and so the work on it.
const maxDigits = 400

// bound is a limit on a number.
type bound struct {
	limit *apd.Decimal
	words string
	// holds takes the comparison of a number with the limit.
	holds func(order int) bool
}

func boundsOf(s *jsonschema.Schema) []bound {
	var bounds []bound
	add := func(limit *float64, words string, holds func(int) bool) {
		if limit == nil {
			return
		}
		if exact, err := new(apd.Decimal).SetFloat64(*limit); err == nil {
			bounds = append(bounds, bound{exact, words, holds})
		}
	}
	add(s.Minimum, "at least", func(order int) bool { return order >= 0 })
	add(s.Maximum, "at most", func(order int) bool { return order <= 0 })
	add(s.ExclusiveMinimum, "above", func(order int) bool { return order > 0 })
	add(s.ExclusiveMaximum, "below", func(order int) bool { return order < 0 })
	return bounds
}

// literal returns the current token, or what it spells if it is a string.
func (c *cursor) literal() []byte {
	if c.Value.String() {
		return bytes.TrimSpace(c.String())
	}
	return c.Value
}

func (n *node) coerceNumber(out []byte, c *cursor) ([]byte, *fault) {
	text := c.literal()
	if !json.RawValue(text).Number() || !json.Valid(text) {
		return nil, mismatch("a number", c)
	}
	rewrite := n.Type == "integer" && bytes.ContainsAny(text, ".eE")
	if !rewrite && n.bounds == nil {
		return append(out, text...), nil
	}
	number, ok := parseNumber(text)
	if !ok {
		return nil, faultf("has more than %d digits", maxDigits)
	}
	for _, b := range n.bounds {
		if !b.holds(number.Cmp(b.limit)) {
			return nil, faultf("must be %s %s, not %s", b.words, b.limit.Text('f'), text)
		}
	}
	if !rewrite {
		return append(out, text...), nil
	}
	if number.Reduce(number); number.Exponent < 0 {
		return nil, mismatch("a whole number", c)
	}
	return number.Append(out, 'f'), nil
}

func parseNumber(text []byte) (*apd.Decimal, bool) {
	if len(text) > maxDigits {
		return nil, false
	}
	number, _, err := apd.NewFromString(string(text))
	return number, err == nil && max(number.Exponent, -number.Exponent) <= maxDigits
}

func coerceBoolean(out []byte, c *cursor) ([]byte, *fault) {
	for _, value := range []bool{true, false} {
		if word := strconv.FormatBool(value); strings.EqualFold(string(c.literal()), word) {
			return append(out, word...), nil
		}
	}
	return nil, mismatch("true or false", c)
}

func (n *node) coerceString(out []byte, c *cursor) ([]byte, *fault) {
	switch {
	case c.Delim != 0, c.Value.Null():
		return nil, mismatch("a string", c)
	case c.Value.String():
		return append(out, c.Value...), n.checkString(c.String())
	}
	return append(append(append(out, '"'), c.Value...), '"'), n.checkString(c.Value)
}

func (n *node) checkString(text []byte) *fault {
	switch {
	case n.choices != nil && !slices.Contains(n.choices, string(text)):
		return &fault{problem: "cannot be `" + shorten(string(text)) + "`", hint: offer(string(text), n.choices)}
	case n.pattern != nil && !n.pattern.Match(text):
		return faultf("must match the pattern `%s`", n.Pattern)
	case n.MinLength == nil && n.MaxLength == nil:
		return nil
	}
	return checkCount(utf8.RuneCount(text), n.MinLength, n.MaxLength, "characters")
}

func checkCount(count int, least, most *int, unit string) *fault {
	switch {
	case least != nil && count < *least:
		return faultf("must have at least %d %s, not %d", *least, unit, count)
	case most != nil && count > *most:
		return faultf("must have at most %d %s, not %d", *most, unit, count)
	}
	return nil
}
