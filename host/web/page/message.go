package page

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"golang.org/x/text/feature/plural"
)

// Message is a text by language. Its key is the English wording, so `en` is
// needed only for plurals. {0}, {1}… stand for arguments. Plural forms are
// parted by |, and chosen by the first argument: one and other, and in Czech
// one, few and other.
//
//	"{0} rows" = { en = "{0} row|{0} rows", cs = "{0} řádek|{0} řádky|{0} řádků", et = "{0} rida|{0} rida" }
type Message map[string]string

// Text returns its argument. It marks a message that is translated later, from
// a variable, so that the test of translations finds it.
func Text(key string) string { return key }

// T translates a message, as the first bundle of the site that has it does.
// Arguments that are numbers are written in the language's way.
func (l *Locale) T(key string, args ...any) string { return l.translate(Kit, key, args) }

// translate prefers one bundle's wording, since an English word may mean two things.
func (l *Locale) translate(preferred *Bundle, key string, args []any) string {
	text := preferred.text(key, l.Lang)
	for i := 0; text == "" && i < len(l.bundles); i++ {
		text = l.bundles[i].text(key, l.Lang)
	}
	if text == "" {
		text = key
	} else if strings.Contains(text, "|") {
		forms := strings.Split(text, "|")
		text = forms[l.form(len(forms), args)]
	}
	if len(args) == 0 {
		return text
	}
	pairs := make([]string, 0, 2*len(args))
	for i, arg := range args {
		written := fmt.Sprint(arg)
		if _, isNumber := magnitude(arg); isNumber {
			written = l.Number(arg)
		}
		pairs = append(pairs, fmt.Sprintf("{%d}", i), written)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (l *Locale) form(forms int, args []any) int {
	if len(args) == 0 {
		return forms - 1
	}
	n, ok := magnitude(args[0])
	if !ok || n != math.Trunc(n) || n > math.MaxInt32 {
		return forms - 1
	}
	switch plural.Cardinal.MatchPlural(l.Tag, int(n), 0, 0, 0, 0) {
	case plural.One:
		return 0
	case plural.Few:
		return min(1, forms-1)
	}
	return forms - 1
}

// magnitude returns the size of a plain number of any type.
func magnitude(arg any) (float64, bool) {
	if _, speaksForItself := arg.(fmt.Stringer); speaksForItself {
		return 0, false
	}
	switch v := reflect.ValueOf(arg); {
	case v.CanInt():
		return math.Abs(float64(v.Int())), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return math.Abs(v.Float()), true
	}
	return 0, false
}

func (b *Bundle) text(key, lang string) string {
	messages, _ := b.messages() // the test of translations reports a file that is malformed
	return messages[key][lang]
}
