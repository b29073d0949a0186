package main

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"cellarer/internal/testenv"
)

func TestWordsAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for n := range vocabulary {
		seen[word(n)] = true
	}
	if len(seen) != vocabulary {
		t.Errorf("%d different words, want %d", len(seen), vocabulary)
	}
}

// The right answers are worked out in Go, so SQL is an independent witness.
func TestPeersSQLGivesTheRightAnswers(t *testing.T) {
	s := newShop(5 * smallestShop)
	for _, name := range engineNames {
		t.Run(name, func(t *testing.T) {
			o := &options{cache: t.TempDir()}
			if name == postgresName {
				o.postgres = testenv.Postgres(t)
			}
			e := newEngine(name, o, t.TempDir())
			source := cloneShop(t, e, s)
			orders := len(s.orders)
			random := rand.New(rand.NewPCG(3, 4))
			for _, w := range s.workloads() {
				for range 5 {
					d := w.draw(random)
					got := query(t, e, source, w.sql[name], w.params(d))
					if orders += w.adds; w.want == nil {
						continue
					}
					if err := compareRows(got, w.want(d)); err != nil {
						t.Errorf("workload %s for %d: %v", w.name, d.id, err)
					}
				}
			}
			if err := (&server{source: source, orders: orders}).checkWrites(t.Context(), e); err != nil {
				t.Error(err)
			}
			if (&server{source: source, orders: orders + 1}).checkWrites(t.Context(), e) == nil {
				t.Error("a lost write went unnoticed")
			}
		})
	}
}

func cloneShop(t testing.TB, e engine, s *shop) string {
	t.Helper()
	t.Cleanup(func() {
		if p, ok := e.(*postgresEngine); ok {
			p.made = append(p.made, p.original)
		}
		if err := e.clean(context.Background()); err != nil {
			t.Error(err)
		}
	})
	if _, err := e.prepare(t.Context(), s); err != nil {
		t.Fatal(err)
	}
	source, err := e.clone(t.Context(), "test")
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func query(t *testing.T, e engine, source, statement string, params []any) []row {
	t.Helper()
	db, err := e.open(source)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	result, err := db.QueryContext(t.Context(), statement, params...)
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	columns, err := result.Columns()
	var rows []row
	for err == nil && result.Next() {
		cells, r := make([]any, len(columns)), row{}
		for i := range cells {
			cells[i] = new(string)
		}
		err = result.Scan(cells...)
		for i, column := range columns {
			r[column] = *cells[i].(*string)
		}
		rows = append(rows, r)
	}
	if err != nil || result.Err() != nil {
		t.Fatal(err, result.Err())
	}
	return rows
}

func TestWrongAnswersAreNoticed(t *testing.T) {
	want := []row{{"id": 7, "total": 12.5, "count": 1}}
	for text, fault := range map[string]string{
		`{"entities":[{"_id":7,"total":"12.50"}],"count":1}`:         "",
		`{"entities":[{"_id":7,"total":12.500000000001}],"count":1}`: "total",
		`{"entities":[{"_id":7,"total":12.5}],"count":2}`:            "count",
		`{"entities":[{"_id":7}],"count":1}`:                         "total",
		`{"entities":[]}`:                                            "0 rows",
	} {
		body := `event: message` + "\n" + `data: {"result":{"content":[{"text":` + jsonText(text) + `}]}}`
		err := checkAnswer(cellarer{}, []byte(body), want)
		if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%s gives %v, want a fault of %q", text, err, fault)
		}
	}
}

func TestTheRatioIsToTheBestPeer(t *testing.T) {
	turns := func(calls ...int) (all []turn) {
		for _, n := range calls {
			all = append(all, turn{calls: n, elapsed: time.Second})
		}
		return all
	}
	c := contest{turns: [][]turn{turns(100, 300, 200), turns(10, 10, 900), turns(100, 100, 50)}}
	if ratio, worst, best := c.ratio(); ratio != 2 || worst != 1 || best != 4 {
		t.Errorf("got %v (%v to %v)", ratio, worst, best)
	}
}
