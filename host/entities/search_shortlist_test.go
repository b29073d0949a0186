package entities_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"cellarer/host/store/storetest"
)

// The table is large enough for its searches to prove long and to be shared out.
func TestLongSearchesGiveThePagesOfAPlainSort(t *testing.T) {
	const rows = 60_000
	r := newReader(t, storetest.SQLite.New(t, "CREATE TABLE t (id integer PRIMARY KEY, n integer, half integer, word text); CREATE INDEX t_half ON t (half)",
		numbers(rows)+"INSERT INTO t SELECT i, nullif(i * 7919 % 5000, 4999), i % 2, CASE WHEN i % 2500 = 0 THEN 'rare' ELSE 'common' END FROM n"))
	n := func(id int) int { return id * 7919 % 5000 }
	byN := func(a, b int) int { return cmp.Or(cmp.Compare(n(a), n(b)), cmp.Compare(a, b)) }
	byNDown := func(a, b int) int { return cmp.Or(cmp.Compare((n(b)+1)%5000, (n(a)+1)%5000), cmp.Compare(a, b)) }
	all, rare := func(int) bool { return true }, func(id int) bool { return id%2500 == 0 }
	for _, c := range []struct {
		args    string
		matches func(id int) bool
		order   func(a, b int) int
		counts  bool
	}{
		{`"sort":["n"]`, all, byN, true},
		{`"sort":["n desc"],"filter":"half = 1"`, func(id int) bool { return id%2 == 1 }, byNDown, true},
		{`"sort":["n"],"filter":"id > 59990 or word = 'none'"`, func(id int) bool { return id > 59990 }, byN, true},
		{`"query":"rare","count":false`, rare, cmp.Compare[int], false},
		{`"filter":"word = 'rare'"`, rare, cmp.Compare[int], true},
		{`"filter":"word = 'rare'","sort":["id desc"]`, rare, func(a, b int) int { return b - a }, true},
		{`"filter":"word = 'common'"`, func(id int) bool { return !rare(id) }, cmp.Compare[int], true},
		{`"filter":"word = 'none'"`, func(int) bool { return false }, byN, true},
	} {
		var want []int
		for id := 1; id <= rows; id++ {
			if c.matches(id) {
				want = append(want, id)
			}
		}
		slices.SortFunc(want, c.order)
		page := func(from int, place string) (next string) {
			found := r.list("search_entities", `{"type":"t","limit":7,`+c.args+","+place+"}")
			var got []int
			for _, entity := range found.Entities {
				id, _ := strconv.Atoi(string(entity["_id"]))
				got = append(got, id)
			}
			part := want[min(from, len(want)):min(from+7, len(want))]
			if !slices.Equal(got, part) || c.counts && found.Count != len(want) || (found.NextCursor != "") != (from+7 < len(want)) {
				t.Errorf("%s,%s gives %v of %d, want %v of %d", c.args, place, got, found.Count, part, len(want))
			}
			return found.NextCursor
		}
		if next := page(0, `"skip":0`); next != "" {
			page(7, fmt.Sprintf(`"cursor":%q`, next))
		}
		page(20, `"skip":20`)
	}
	r.answers("search_entities", `{"type":"t","filter":"word = 'rare'","limit":0}`, `"entities":[],"count":24,`)
}
