package value_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/value"
)

func TestWordsDropCaseAndAccents(t *testing.T) {
	got := value.Words("František  WICHTERLOVÁ, Łódź-Øst s.r.o. Cafe\u0301 a_b 42")
	if want := []string{"frantisek", "wichterlova", "lodz", "ost", "s", "r", "o", "cafe", "a", "b", "42"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHasWordAgreesWithWords(t *testing.T) {
	letters := rapid.SampledFrom([]rune("aAábBzZž01 -_@\x10ß日"))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(letters, 0, 40, -1).Draw(t, "text")
		for _, prefix := range value.Words(rapid.StringOfN(letters, 1, 3, -1).Draw(t, "query")) {
			want := slices.ContainsFunc(value.Words(text), func(word string) bool { return strings.HasPrefix(word, prefix) })
			if got := value.HasWord(text, prefix); got != want {
				t.Fatalf("HasWord(%q, %q) = %t", text, prefix, got)
			}
		}
	})
}
