package scripts_test

import (
	"strings"
	"testing"

	"cellarer/host/hosttest"
	"cellarer/host/model"
	"cellarer/host/scripts"
	"cellarer/host/store/storetest"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	s := newShop(t, hosttest.New(t), storetest.SQLite, "shop")
	db, _, err := s.Databases.Of(t.Context(), s.caller(admin))
	s.check(err)
	snapshot, err := db.Now(t.Context())
	s.check(err)
	check := func(script *model.Script, want string) {
		t.Helper()
		if err := s.Scripts.Check(t.Context(), snapshot.Model, script); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: %v; want %q", script.Source, err, want)
		}
	}
	for source, want := range map[string]string{
		"if (entity.total < old?.total) return // a comment at the end": "",
		"for (;;) throw 'a check runs nothing'":                         "",
		"const user = entity._id, form = entity.note.length":            "",
		"/* entity.a */ 'entity.b'; /entity.c/; user.entity.d":          "",
		"[].map(entity => entity.a); for (const {old} of []) old.b":     "",
		"\nentity.totl = 1":                       "line 2 of the script: no property `totl` on invoice; did you mean `total`?",
		"`${[1].map(() => old?.Total)}`":          "did you mean `total`?",
		"1\n2\nif (":                              "line 3 of the script: Unexpected",
		"\nlet a; let a":                          "line 2 of the script: Identifier 'a' has already been declared",
		"with (entity) {}":                        "line 1",
		"}); cellarer.plugin({}); (function () {": "a } has no { before it",
		"}, function () {":                        "a } has no { before it",
		"(async () => { throw 'lost' })()":        "cannot be async",
		"await cellarer.call('x')":                "line 1",
		" ":                                       "`source` is required",
		strings.Repeat(";", scripts.MaxSource+1):  "32 KiB at most",
		strings.Repeat("[", scripts.MaxSource/2) + strings.Repeat("]", 100): "script",
	} {
		check(script("invoice", model.BeforeSave, source), want)
	}
	check(script("invoice", "beforeSave", "1"), "did you mean `before_save`?")
	check(script("bill", model.BeforeSave, "1"), "no entity type `bill`")
	check(&model.Script{EntityType: "invoice", Event: model.AfterSave, Form: "short", Source: "1"}, "takes no `form`")
}
