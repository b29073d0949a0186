package expr_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

func FuzzStoredList(f *testing.F) {
	for _, seed := range []string{`["a",1,null]`, `{a,"b c",NULL}`, `[0:1]={1,2}`, `[{"a":[]},true,1e999]`, `NULL`, `a\"`, ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []model.Kind{model.Text, model.Decimal, model.Boolean} {
			if shown := (expr.Format{Type: model.Type{Kind: kind, List: true}}).Append(nil, value.Text(text)); !json.Valid(shown) {
				t.Errorf("%q is shown as %s", text, shown)
			}
		}
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return
		}
		items := []value.Value{value.Text(text), value.Text("b")}
		for _, dialect := range []store.Dialect{store.SQLite, store.Postgres} {
			list, err := expr.SpellList(dialect, items)
			if back, _, _ := expr.ParseList(list); err != nil || !slices.Equal(back, items) {
				t.Errorf("%q is stored as %s, and read as %q: %v", text, list.Text, back, err)
			}
		}
	})
}
