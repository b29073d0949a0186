package transfer

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"cellarer/host/transfer/sheet"
)

// repeats finds two rows with one key, of which the second would silently
// overwrite the first. It keeps a hash for each row, not the key.
type repeats struct {
	key     []string
	columns []int
	hash    maphash.Hash
	seen    []keyedRow
}

type keyedRow struct {
	hash uint64
	row  int
}

func newRepeats(properties, key []string) *repeats {
	r := &repeats{key: key}
	for _, name := range key {
		r.columns = append(r.columns, slices.Index(properties, name))
	}
	return r
}

// add passes over a row with an incomplete key, which matches nothing.
func (r *repeats) add(row int, values []any) {
	if len(r.columns) == 0 {
		return
	}
	r.hash.Reset()
	for _, i := range r.columns {
		if values[i] == nil {
			return
		}
		fmt.Fprint(&r.hash, values[i], "\x00")
	}
	r.seen = append(r.seen, keyedRow{r.hash.Sum64(), row})
}

// check names the first row that repeats a key.
func (r *repeats) check() error {
	slices.SortFunc(r.seen, func(a, b keyedRow) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.row, b.row)) })
	first := 0
	for i := 1; i < len(r.seen); i++ {
		if r.seen[i].hash == r.seen[i-1].hash && (first == 0 || r.seen[i].row < r.seen[first].row) {
			first = i
		}
	}
	if first == 0 {
		return nil
	}
	return sheet.RowError(r.seen[first].row, "it has the same `%s` as row %d", strings.Join(r.key, "`, `"), r.seen[first-1].row).
		WithHint("remove one of them, or name a --key that tells them apart")
}
