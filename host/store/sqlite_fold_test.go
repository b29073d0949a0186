package store_test

import (
	"slices"
	"strings"
	"testing"

	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/host/value"
)

// A function of SQLite takes 1,000 arguments at most, and a row has up to 2,000 columns.
func TestAGroupingOfAnyWidthFoldsEqualKeysTogether(t *testing.T) {
	path := storetest.SQLite.New(t, "CREATE TABLE t (k, n); INSERT INTO t VALUES (1, 1), ('1', 2), (1.0, 4), (NULL, 8), ('1', 16), (1.5, '32'), (NULL, NULL)")
	source, err := store.Open(t.Context(), path, false)
	check(t, err)
	defer source.Close()
	for _, sums := range []int{1, 999, 1000} {
		grouping := &store.Grouping{
			Scan: "SELECT k" + strings.Repeat(", n", sums) + " FROM t WHERE 1", Keys: []store.Key{{}}, Folds: slices.Repeat([]store.Fold{{Op: store.Sum}}, sums),
		}
		var got []int64
		check(t, source.Query(t.Context(), store.Statement{SQL: "SELECT * FROM " + grouping.Subquery() + " ORDER BY c0", Grouping: grouping, Row: func(row []value.Value) error {
			got = append(got, row[sums].Int)
			return nil
		}}))
		if want := []int64{8, 5, 32, 18}; !slices.Equal(got, want) {
			t.Errorf("%d sums give %v, want %v", sums, got, want)
		}
	}
}
