package collections

import (
	"os"
	"slices"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

// isAt takes a place as "page: words of a heading path".
func isAt(place, page, section string) bool {
	wantPage, words, _ := strings.Cut(place, ": ")
	return page == wantPage && strings.Contains(strings.ToLower(section), strings.ToLower(words))
}

func TestTheManualAnswersNineQuestionsInTen(t *testing.T) {
	shelf := newFixture(t, storetest.SQLite).shelf(admin)
	labelled, err := os.ReadFile("testdata/manual_questions.txt")
	must(t, err)
	asked, answered := 0, 0
	for line := range strings.Lines(string(labelled)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(strings.TrimSpace(line), " | ")
		question, places := fields[0], fields[1:]
		result, err := shelf.Search(t.Context(), &SearchRequest{Query: question, Limit: 3})
		must(t, err)
		asked++
		if slices.ContainsFunc(result.Hits, func(hit Hit) bool {
			return slices.ContainsFunc(places, func(place string) bool { return isAt(place, hit.Path, hit.Section) })
		}) {
			answered++
			continue
		}
		t.Logf("%q belongs at %q, but finds:", question, places)
		for _, hit := range result.Hits {
			t.Logf("  %s: %s", hit.Path, hit.Section)
		}
	}
	if t.Logf("%d of %d", answered, asked); asked < 30 || answered*10 < asked*9 {
		t.Error("too few; use the asker's words in those sections, or mend the labels of headings that were renamed")
	}
}
