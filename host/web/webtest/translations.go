package webtest

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cellarer/host/web/page"
)

var (
	// messageUse matches {{t "…"}} and (t "…") in a template, and T("…") and page.Text("…") in Go.
	messageUse  = regexp.MustCompile(`(?:(?:\{\{-?|\(|:=)\s*t\s+|\.T\(|\bpage\.Text\()("(?:[^"\\\n]|\\.)*")`)
	placeholder = regexp.MustCompile(`\{\d\}`)
	pluralForms = map[string]int{"en": 2, "cs": 3, "et": 2}
)

// Translations fails the test of a package if its code or templates use a
// message that neither its bundle, the kit nor others have in every language,
// or if its bundle has one that nothing uses.
func Translations(tb testing.TB, bundle *page.Bundle, others ...*page.Bundle) {
	tb.Helper()
	known := map[string]page.Message{}
	for _, b := range append(others, page.Kit, bundle) {
		messages, err := b.Messages()
		check(tb, err)
		maps.Copy(known, messages)
	}
	used := usedMessages(tb)
	for key, file := range used {
		if known[key] == nil {
			tb.Errorf("%s: no translation of %q", file, key)
		}
	}
	own, _ := bundle.Messages() // checked above
	for key, message := range own {
		if used[key] == "" {
			tb.Errorf("nothing uses the message %q", key)
		}
		checkMessage(tb, key, message)
	}
}

func usedMessages(tb testing.TB) map[string]string {
	tb.Helper()
	code, _ := filepath.Glob("*.go") // the patterns are well formed
	templates, _ := filepath.Glob("templates/*.html")
	used := map[string]string{}
	for _, file := range append(code, templates...) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		check(tb, err)
		for _, match := range messageUse.FindAllSubmatch(source, -1) {
			key, err := strconv.Unquote(string(match[1]))
			check(tb, err)
			used[key] = file
		}
	}
	return used
}

func checkMessage(tb testing.TB, key string, message page.Message) {
	tb.Helper()
	for i, language := range page.Languages() {
		text := message[language.Lang]
		if text == "" {
			if i > 0 {
				tb.Errorf("%q has no text in %s", key, language.Lang)
			}
			continue
		}
		forms := strings.Split(text, "|")
		if want := pluralForms[language.Lang]; len(forms) != 1 && len(forms) != want {
			tb.Errorf("%q has %d plural forms in %s, want %d", key, len(forms), language.Lang, want)
		}
		// The singular may spell its number out.
		if last := forms[len(forms)-1]; !slices.Equal(placeholders(last), placeholders(key)) {
			tb.Errorf("%q has other arguments in %s: %q", key, language.Lang, last)
		}
	}
}

func placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
}
