package page_test

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"testing"
	"time"

	"golang.org/x/text/message"

	"cellarer/host/web/page"
	"cellarer/host/web/webtest"
)

func TestEveryMessageIsTranslated(t *testing.T) { webtest.Translations(t, page.Kit) }

func locale(lang string) *page.Locale {
	site := page.NewSite(page.Options{})
	site.Add(bundle)
	return site.Locale(lang)
}

func TestPluralsNumbersAndDates(t *testing.T) {
	en, cs, et, key := locale("en"), locale("cs"), locale("et"), "{0} rows in {1}"
	moment := time.Date(2026, 3, 1, 9, 5, 0, 0, time.FixedZone("", 3600))
	for i, pair := range [][2]string{
		{en.T(key, 1, "{0}"), "1 row in {0}"}, {en.T(key, 0, "a"), "0 rows in a"}, {en.T(key, int64(12000), "a"), "12,000 rows in a"},
		{cs.T(key, 1, "a"), "a: 1 řádek"}, {cs.T(key, 4, "a"), "a: 4 řádky"}, {cs.T(key, 5, "a"), "a: 5 řádků"}, {cs.T(key, 22, "a"), "a: 22 řádků"},
		{cs.T("unknown {0}", 1.5), "unknown 1,5"}, {locale("de").T("Sign in"), "Sign in"},
		{en.Number("-12345678901234567890.10"), "-12,345,678,901,234,567,890.10"},
		{cs.Number(json.Number("2328.60")), "2\u00a0328,60"}, {et.Number(-0.5), "−0,5"}, {en.Number("***"), "***"}, {en.Number(nil), ""},
		{en.DateTime(moment), "1 Mar 2026 09:05"}, {cs.Date(moment), "1.\u00a03.\u00a02026"}, {et.Date(moment), "01.03.2026"},
		{cs.Month(time.December), "prosinec"}, {et.Weekday(time.Monday), "E"},
		{string(en.Moment(moment)), `<time data-moment datetime="2026-03-01T08:05:00Z">1 Mar 2026 08:05 UTC</time>`},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%d: %q, want %q", i, pair[0], pair[1])
		}
	}
}

func TestIntegersAreWrittenAsTheLibraryWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, language := range page.Languages() {
		l, printer := locale(language.Lang), message.NewPrinter(language.Tag)
		for range 1000 {
			n := int64(random.Uint64()) >> random.IntN(64)
			if got, want := l.Number(n), printer.Sprintf("%d", n); got != want {
				t.Fatalf("%d in %s is %q, want %q", n, language.Lang, got, want)
			}
		}
	}
}

func TestTheVisitorsChoiceOfLanguageBeatsTheBrowsers(t *testing.T) {
	v := newSite(t, "").visit("")
	for header, want := range map[string]string{"de-AT, et;q=0.5, cs-CZ;q=0.8": "Hledání", "de": "Search", ";;;": "Search"} {
		v.Header.Set("Accept-Language", header)
		v.Get("/_test/say/x").Want(ok, want)
	}
	v.Header.Set("Accept-Language", "cs")
	v.Post("/_language", url.Values{"language": {"et"}, "next": {"/_test/say/back"}}).Want(ok, "back Otsing")
}
