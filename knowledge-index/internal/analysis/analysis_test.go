package analysis

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTerms(t *testing.T) {
	marks := map[Role]string{Word: "", Identifier: "+", StopWord: "~"}
	for text, want := range map[string]string{
		"The invoices.":           "~the invoic",
		"--dry-run":               "dri run +dryrun +-dryrun",
		"db.onOpen()":             "db ~on open +onopen +db.onopen",
		"HTTPServer URLs mRNA":    "http server +httpserver url mrna",
		"$user _id v1.2":          "user +$user id +_id v1 2 +v1.2",
		"Příliš ŽLUŤOUČKÝ kůň":    "prili zlutoucki kun",
		"Cafe\u0301 sof\u00adten": "cafe soften",
		"ΟΔΌΣ οδος":               "οδοσ οδοσ",
		"Ｇｏ数据库":                   "go 数据 据库 库",
		strings.Repeat("x", 200):  "",
	} {
		var got []string
		for _, term := range new(Analyzer).Terms(text) {
			got = append(got, marks[term.Role]+term.Stem)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// FuzzFeatures checks that both passes of a search see the same stems and prefixes.
func FuzzFeatures(f *testing.F) {
	for _, seed := range []string{"the --onBeforeSave.x", "žluťoučký 数据库 ﷺ ㈱ 한국어", "据\u07f3", "a\xff\u0301_\u00ad"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		terms := new(Analyzer).Terms(text)
		var want []Feature
		for _, term := range terms {
			if !utf8.ValidString(term.Stem) {
				t.Errorf("the stem %q is not UTF-8", term.Stem)
			}
			if term.Role != StopWord {
				want = append(want, FeatureOf(Stem, term.Stem))
			}
			if term.Role == Word {
				want = append(want, FeatureOf(Prefix, term.Prefix()))
			}
		}
		got, _ := Features(nil, Encode(terms))
		got = slices.DeleteFunc(got, func(f Feature) bool { return f.Kind() != Stem && f.Kind() != Prefix })
		if !slices.Equal(got, want) {
			t.Errorf("%q has the features %v, want %v", terms, got, want)
		}
	})
}
