package app

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/page"
)

func TestEveryLanguageReadsTheNumbersThatItWrites(t *testing.T) {
	site, random, f := page.NewSite(page.Options{}), rand.New(rand.NewPCG(3, 4)), &field{Property: &apps.Property{Type: model.DecimalType}}
	for range 2000 {
		want := big.NewRat(random.Int64()>>random.IntN(63)*[]int64{-1, 1}[random.IntN(2)], []int64{1, 10, 1000, 100_000}[random.IntN(4)])
		places, _ := want.FloatPrec()
		for _, language := range page.Languages() {
			locale := site.Locale(language.Lang)
			written := locale.Number(want.FloatString(places))
			read, wrong := parse(locale, f, []string{written})
			if wrong != "" || read != json.Number(want.FloatString(places)) {
				t.Fatalf("%s reads %q as %v %s", language.Name, written, read, wrong)
			}
		}
	}
}

// FuzzParse holds that whatever is typed is either refused with a reason, or is a value that the gate can be sent.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1 234,5", "-0", "1e400", ".5", "2. 3. 2026", "2026-03-01T14:30", `{"a":`, "\n", "null"} {
		f.Add(seed)
	}
	site := page.NewSite(page.Options{})
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []model.PropertyType{model.IntegerType, model.DecimalType, model.DateType, model.DateTimeType, model.JSONType} {
			for _, language := range []string{"en", "cs"} {
				read, wrong := parse(site.Locale(language), &field{Property: &apps.Property{Type: kind}}, []string{text})
				if _, err := json.Marshal(read); err != nil || wrong != "" && read != nil {
					t.Errorf("%s as %s in %s gives %v, %q, %v", strconv.Quote(text), kind, language, read, wrong, err)
				}
			}
		}
	})
}
