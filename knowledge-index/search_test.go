package knowledge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"cellarer/internal/testenv"
)

// pages maps paths to the text of files.
type pages map[string]string

func (p pages) folder() fstest.MapFS {
	folder := fstest.MapFS{}
	for path, text := range p {
		folder[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

func openIndex(t *testing.T, dir string) *Index {
	t.Helper()
	ix := Open(dir)
	t.Cleanup(ix.Close)
	return ix
}

func indexOf(t *testing.T, p pages) *Index {
	t.Helper()
	ix := openIndex(t, t.TempDir())
	mustSync(t, ix, p.folder())
	return ix
}

func find(t *testing.T, text string, indexes ...*Index) []Hit {
	t.Helper()
	hits, err := Search(t.Context(), Query{Text: text}, indexes...)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

// sameRanking ignores the rounding that the order of additions causes.
var sameRanking = cmp.Options{cmpopts.EquateApprox(1e-9, 0), cmpopts.IgnoreFields(Hit{}, "Index")}

var handbook = pages{
	"cli.md": "# Commands\n## --frozen-lockfile\nFails in CI.\n## Lockfiles\nA lockfile is frozen by --frozen-lockfile; a frozen lockfile stays.\n" +
		"## --force\nAsks nothing.\n## Sales force\nThe force is large.\n## tool why\nExplains.\n## tool list\nThe tool lists.",
	"events.md": "# Events\n## Saving\nThe handler OnBeforeSave may refuse.\n## Opening\nThe handler OnAfterOpen reads package.json.\n## Servers\nStart an HTTPServer.",
	"cs.md":     "# Příručka\n## Číslování\nČísla faktur přiděluje účetní.\n## Dovolená\nŽádost schvaluje vedoucí.",
	"et.md":     "# Juhend\n## Õiguste pärimine\nAlamobjekt saab õigused.\n## Failid\nÜleslaadimine käib kahes osas.\n## Näited\nKuidas ma saan alustada.",
	"more.md":   "# More\n## ru\nНастройка сервера\n## zh\n如何创建数据库表\n## de\nDie Straße ist groß\n## pl\nŁódź\n## hi\nहिन्दी किताबें",
}

func TestSearchFindsTheSectionFirst(t *testing.T) {
	ix := indexOf(t, handbook)
	for query, want := range map[string]string{
		"Which handler can refuse when I save?": "Saving",
		"OnBeforeSave":                          "Saving",
		"onbeforesave":                          "Saving",
		"on_before_save":                        "Saving",
		"package.json":                          "Opening",
		"http server":                           "Servers",
		"--frozen-lockfile":                     "--frozen-lockfile",
		"frozenLockfile":                        "--frozen-lockfile",
		"--force":                               "--force",
		"tool why":                              "tool why",
		"why":                                   "tool why",
		"erfuse":                                "Saving",
		"kdo prideli cislo fakture":             "Číslování",
		norm.NFD.String("žádosti"):              "Dovolená",
		"kuidas ma saan faili lisada":           "Failid",
		"oigusi":                                "Õiguste pärimine",
		"uleslaadimise":                         "Failid",
		"НАСТРОЙКИ":                             "ru",
		"数据库":                                   "zh",
		"表":                                     "zh",
		"STRASSE":                               "de",
		"lodz":                                  "pl",
		"किताब":                                 "hi",
		`"refuse" AND (x* OR -y:`:               "Saving",
	} {
		if hits := find(t, query, ix); len(hits) == 0 || hits[0].Section != want {
			t.Errorf("%q finds %v, want %q first", query, hits, want)
		}
	}
	for _, query := range []string{"", "?!", "zebra", "\xff\x00"} {
		if hits := find(t, query, ix); len(hits) > 0 {
			t.Errorf("%q finds %v", query, hits)
		}
	}
}

func TestSynonymsCountLessThanTheWordsAsked(t *testing.T) {
	ix := indexOf(t, pages{"a.md": "Rename an entity.", "b.md": "Rename a row.", "c.md": "Rename a user."})
	hits, err := Search(t.Context(), Query{Text: "rows", Synonyms: map[string]string{"row": "entity"}}, ix)
	if err != nil || len(hits) != 2 || hits[0].Path != "b.md" || hits[1].Path != "a.md" {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestALongSectionIsOneHitWithASnippetAroundTheMatch(t *testing.T) {
	filler := strings.Repeat("Ordinary words fill this page. ", 5000)
	ix := indexOf(t, pages{"long.txt": filler + "Ušatý zajíc běží. " + filler, "short.txt": "It is ordinary, and " + strings.Repeat("long ", 700)})
	hits := find(t, "zajici", ix)
	if len(hits) != 1 || !strings.HasPrefix(hits[0].Snippet, "… Ušatý zajíc běží. Ordinary") || len(hits[0].Snippet) > snippetBytes+8 {
		t.Errorf("got %v", hits)
	}
	if hits := find(t, "ordinary", ix); len(hits) != 2 {
		t.Errorf("one section's passages crowd out the other: %v", hits)
	}
}

func TestASectionThatManyPagesRepeatCrowdsOutNoOther(t *testing.T) {
	site := pages{"guide.md": "# Guide\n## Peers\nA conflict between peers stops the install, unless it is forced."}
	for i := range 2 * DefaultLimit {
		site[fmt.Sprintf("command%d.md", i)] = "# Command\n## Peers\nA conflict between peers stops the install."
	}
	hits := find(t, "conflict between peers", indexOf(t, site))
	if len(hits) != DefaultLimit || hits[1].Path != "guide.md" || hits[2].Score >= hits[1].Score {
		t.Errorf("got %v", hits)
	}
}

func TestCommonWordsStillDecideBeyondTheExactBudget(t *testing.T) {
	var page strings.Builder
	for i := range exactPostings {
		fmt.Fprintf(&page, "## %d\nrarer word\n## %d\ncommon word\n## %d\ncommon too\n", i, i, i)
	}
	hits := find(t, "rarer common", indexOf(t, pages{"a.md": page.String() + "## both\nrarer common"}))
	if len(hits) != DefaultLimit || hits[0].Section != "both" {
		t.Errorf("got %v", hits)
	}
}

func TestIndexesRankAsOne(t *testing.T) {
	first, second := maps.Clone(handbook), pages{"events.md": handbook["events.md"]}
	delete(first, "events.md")
	const query = "handler of a frozen lokcfile"
	hits := find(t, query, indexOf(t, first), indexOf(t, pages{}), indexOf(t, second))
	if diff := cmp.Diff(find(t, query, indexOf(t, handbook)), hits, sameRanking); diff != "" {
		t.Error(diff)
	}
	for _, hit := range hits {
		if (hit.Index == 2) != (hit.Path == "events.md") {
			t.Errorf("wrong index in %v", hit)
		}
	}
}

func TestHowAFileWasSavedChangesNoHit(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	clean := pages{
		"a.md":   "---\ntitle: Účty\n---\n\n## Faktury\n\n```\nfaktura\n```\n\nDobropis\n---\n\n| faktura |\n|---|\n",
		"b.html": "<h1>Faktury</h1>\n<pre>jedna\nfaktura</pre>\n", "c.txt": "Faktury\n=======\n\nžádná faktura\n", "d.mdx": "# Faktura\n",
	}
	want := find(t, "faktura", indexOf(t, clean))
	if len(want) != 5 {
		t.Fatalf("the clean files give %v", want)
	}
	for name, save := range map[string]func(string) string{
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"no-break spaces": strings.NewReplacer("# ", "#\u00a0").Replace,
		"BOM":             func(text string) string { return "\ufeff" + text },
		"UTF-16 LE":       utf16(unicode.LittleEndian),
		"UTF-16 BE":       utf16(unicode.BigEndian),
	} {
		saved := pages{}
		for path, text := range clean {
			saved[strings.ToUpper(path)] = save(text)
		}
		got := find(t, "faktura", indexOf(t, saved))
		for i := range got {
			got[i].Path = strings.ToLower(got[i].Path)
		}
		if diff := cmp.Diff(want, got, sameRanking); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSearchRefuses(t *testing.T) {
	ix := indexOf(t, handbook)
	for _, query := range []Query{{Text: strings.Repeat("a", MaxQueryBytes+1)}, {Text: "a", Limit: -1}, {Text: "a", Limit: MaxLimit + 1}} {
		if _, err := Search(t.Context(), query, ix); err == nil {
			t.Errorf("a query of %d bytes with limit %d is taken", len(query.Text), query.Limit)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Search(ctx, Query{Text: "handler"}, ix); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}

func TestRealDocumentationSites(t *testing.T) {
	for site, questions := range map[string]map[string]string{
		"docs-pnpm": {
			"--frozen-lockfile":                  "cli/install.md: Options > --frozen-lockfile",
			"pnpm why":                           "cli/why.md: pnpm why",
			"lokcfile merge cnoflicts":           "git.md: Lockfiles > Merge conflicts",
			"catalog-mode":                       "settings/_catalogMode.mdx: catalogMode",
			"What does the name pnpm stand for?": "faq.md: What does pnpm stand for?",
		},
		"docs-entu": {
			"oiguste parimine": "et/overview/entities/index.md: Juurdepääsuõigused > Õiguste pärimine",
			"_inheritrights":   "overview/entities/index.md: Access Rights > Rights Inheritance",
		},
	} {
		ix := openIndex(t, t.TempDir())
		if report := mustSync(t, ix, os.DirFS(testenv.Data(t, site))); len(report.Skipped) != 1 || report.Skipped[0].Path != "LICENSE" {
			t.Errorf("%s: skipped %v", site, report.Skipped)
		}
		for question, want := range questions {
			if hit := find(t, question, ix)[0]; hit.Path+": "+hit.Section != want {
				t.Errorf("%q finds %v, want %s", question, hit, want)
			}
		}
	}
}
