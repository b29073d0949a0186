package queries

import (
	"encoding/json"
	"testing"

	"cellarer/host/model"
)

// FuzzBind wants of any text that is taken that it is valid JSON, and is taken again as it is.
func FuzzBind(f *testing.F) {
	for _, seed := range []string{"1", "-0.50", "1e3", "0e3", "90e199", "1e999999999", "NaN", " 7", "true", "2026-02-28", "2026-02-28T00:00:00+01:00", "2026-02-30", "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name := range parameterTypes {
			declared := []model.Parameter{{Name: "p", Type: name}}
			bound, err := Bind(declared, map[string]any{"p": text})
			if err != nil {
				continue
			}
			again, err := Bind(declared, bound)
			if _, invalid := json.Marshal(bound); invalid != nil || err != nil || again["p"] != bound["p"] {
				t.Errorf("%q as %s is %v, and then %v: %v, %v", text, name, bound, again, err, invalid)
			}
		}
	})
}
