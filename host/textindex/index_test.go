package textindex_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/textindex"
	"cellarer/host/value"
)

// indexed is a source whose type "odd note" has a text index.
type indexed struct {
	t        *testing.T
	location string
	source   store.Source
	model    *model.Model
	notes    *model.EntityType
}

func index(t *testing.T, engine storetest.Engine, scripts ...string) *indexed {
	t.Helper()
	x := &indexed{t: t, location: engine.New(t, scripts...)}
	var err error
	x.source, err = store.Open(t.Context(), x.location, true)
	x.check(err)
	t.Cleanup(func() { x.check(x.source.Close()) })
	x.read()
	x.run(textindex.Create(x.model, x.notes))
	return x
}

func (x *indexed) check(err error) {
	x.t.Helper()
	if err != nil {
		x.t.Fatal(err)
	}
}

func (x *indexed) read() {
	x.t.Helper()
	var err error
	x.source.SchemaChanged()
	x.model, err = model.Read(x.t.Context(), x.source, nil, func(*model.Property) bool { return false })
	x.check(err)
	x.notes = x.model.Type("odd note", nil)
}

func (x *indexed) run(statements []string, err error) {
	x.t.Helper()
	x.check(err)
	x.check(x.source.Write(x.t.Context(), func(tx store.Tx) error {
		for _, sql := range statements {
			if err := tx.Query(x.t.Context(), store.Statement{SQL: sql}); err != nil {
				return fmt.Errorf("%s: %w", sql, err)
			}
		}
		return nil
	}))
	x.read()
}

// search returns the ids of the entities that have the words, and of the index's candidates.
func (x *indexed) search(words string) (found, candidates []string) {
	x.t.Helper()
	row := expr.NewQuery(x.model, expr.Context{}).From(expr.Everything{}, x.notes)
	narrow, err := new(textindex.Searcher).Narrow(x.t.Context(), x.source, nil, row, words)
	x.check(err)
	for into, condition := range map[*[]string]string{&found: row.Matches(words), &candidates: narrow} {
		statement := row.Query.Statement("SELECT " + row.IDText() + " FROM " + row.Tables() + " WHERE " + condition + " ORDER BY 1")
		statement.Row = func(cells []value.Value) error {
			*into = append(*into, cells[0].Text)
			return nil
		}
		x.check(x.source.Query(x.t.Context(), statement))
	}
	return found, candidates
}

func (x *indexed) wantCandidates(words string, want ...string) {
	x.t.Helper()
	if _, candidates := x.search(words); !slices.Equal(candidates, want) {
		x.t.Errorf("the candidates for %q are %q, want %q", words, candidates, want)
	}
}

func (x *indexed) state() textindex.State {
	x.t.Helper()
	x.read()
	return textindex.StateOf(x.model, x.notes)
}

// pieces are letters on which tokenizers disagree, and what may stand between them.
var pieces = []string{
	"a", "B", "l", "Ł", "ø", "O", "é", "E", "e\u0301", "ß", "ẞ", "İ", "ı", "i", "ς", "Σ", "ά", "й", "И", "µ", "ệ", "한", "中", "कि", "7", "²", "ǅ",
	" ", " ", "-", "_", ".", "@", "/", "\n", "\u00a0", "🥰", "\ue000", "≠", "<b>", `\`, "''",
}

func randomText(r *rand.Rand, length int) string {
	var text strings.Builder
	for range length {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func TestTheIndexMissesNoEntity(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := rand.New(rand.NewPCG(1, 7))
		var texts []string
		text := func() string {
			texts = append(texts, randomText(r, []int{8, 30, 300}[r.IntN(3)]))
			return "'" + texts[len(texts)-1] + "'"
		}
		inserts := func(from, to int) (script string) {
			for id := from; id < to; id++ {
				script += fmt.Sprintf(`INSERT INTO "odd note" VALUES ('k%d', %d, %s, %s);`, id%7, id, text(), text())
			}
			return script
		}
		x := index(t, engine, `CREATE TABLE "odd note" (part text, id integer, "t1.title" text, body varchar(5000), PRIMARY KEY (part, id))`, inserts(0, 60))
		matches, spared := 0, 0
		for round := range 4 {
			for range 60 {
				words := value.Words(texts[r.IntN(len(texts))])
				if len(words) == 0 {
					continue
				}
				word := []rune(words[r.IntN(len(words))])
				query := string(word[:max(1, len(word)-r.IntN(2))]) + " " + words[0][:len(words[0])*r.IntN(2)]
				found, candidates := x.search(query)
				for _, id := range found {
					if !slices.Contains(candidates, id) {
						t.Fatalf("round %d: %+q is in %s, which is no candidate", round, query, id)
					}
				}
				matches, spared = matches+len(found), spared+max(0, 60-len(candidates))
			}
			// As another program would, which has none of our functions.
			storetest.Exec(t, x.location, inserts(60+round*10, 70+round*10), fmt.Sprintf(`UPDATE "odd note" SET body = %s WHERE id %% 9 = %d;
				UPDATE "odd note" SET id = id + 1000 WHERE id = %[2]d; DELETE FROM "odd note" WHERE id %% 11 = %[2]d`, text(), round))
			if round%2 == 1 && engine.Dialect == store.SQLite {
				x.check(textindex.CatchUp(t.Context(), x.source, x.model, x.notes))
			}
		}
		if matches < 200 || spared < 3000 {
			t.Errorf("only %d matches were tried, and %d entities spared", matches, spared)
		}
	})
}

const plainNotes = `CREATE TABLE "odd note" (id integer PRIMARY KEY, body text, password text, size integer);
	INSERT INTO "odd note" VALUES (1, 'Łódź, Žluťoučký kůň', 'hunter', 1), (2, 'write to ann@example.test', NULL, 2), (3, NULL, NULL, 3)`

func TestTheIndexFollowsItsTable(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		x := index(t, engine, plainNotes)
		x.wantCandidates("lodz zlut", "1")
		x.wantCandidates("example", "2")
		x.wantCandidates("hunter")
		long := strings.Repeat("z", 3000)
		storetest.Exec(t, x.location, `UPDATE "odd note" SET body = 'quince `+long+`' WHERE id = 1; DELETE FROM "odd note" WHERE id = 2; UPDATE "odd note" SET size = 0`)
		x.wantCandidates("quince", "1")
		if engine.Dialect == store.SQLite {
			x.wantCandidates("lodz", "1")
			x.check(textindex.CatchUp(t.Context(), x.source, x.model, x.notes))
		}
		x.wantCandidates("lodz")
		x.wantCandidates("quince "+long[:100], "1")
		storetest.Exec(t, x.location, `UPDATE "odd note" SET body = '`+strings.Repeat("many words ", 100_000)+`' WHERE id = 3`)
		x.wantCandidates("words", "3")

		storetest.Exec(t, x.location, `ALTER TABLE "odd note" ADD COLUMN weight integer; UPDATE "odd note" SET body = NULL WHERE id = 3`)
		if state := x.state(); state != textindex.Current {
			t.Errorf("with another number, the state is %d", state)
		}
		storetest.Exec(t, x.location, `ALTER TABLE "odd note" ADD COLUMN title text DEFAULT 'plum'`)
		if state := x.state(); state != textindex.Outdated {
			t.Errorf("with another text, the state is %d", state)
		}
		x.wantCandidates("plum", "1", "3")
		x.run(textindex.Create(x.model, x.notes))
		x.wantCandidates("plum quince", "1")
		x.run(textindex.Drop(x.model, x.notes), nil)
		if state := x.state(); state != textindex.Absent || len(x.model.Types) != 1 {
			t.Errorf("once dropped, the state is %d, with %d types", state, len(x.model.Types))
		}
	})
}

func TestACommonWordIsLeftToTheScan(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		x := index(t, engine, plainNotes, `WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 20010)
			INSERT INTO "odd note" (id, body) SELECT i, 'common' FROM n`)
		if found, candidates := x.search("common"); len(candidates) != len(found)+3 {
			t.Errorf("%d candidates for %d matches", len(candidates), len(found))
		}
	})
}

func TestEnumsAndPartitionsOfPostgres(t *testing.T) {
	t.Parallel()
	x := index(t, storetest.Postgres, `CREATE SCHEMA "a.b"; CREATE TYPE mood AS ENUM ('happy', 'gloomy');
		CREATE TABLE "a.b"."odd note" (id integer PRIMARY KEY, mood mood, code char(8)) PARTITION BY HASH (id);
		CREATE TABLE whole PARTITION OF "a.b"."odd note" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		INSERT INTO "a.b"."odd note" VALUES (1, 'happy', 'abc'), (2, 'gloomy', 'xyz')`)
	x.wantCandidates("gloom xyz", "2")
	storetest.Exec(t, x.location, `ALTER TYPE mood RENAME VALUE 'happy' TO 'merry'`)
	if state := x.state(); state != textindex.Outdated {
		t.Errorf("with an enum's value renamed, the state is %d", state)
	}
}
