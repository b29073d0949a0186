package textindex

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

const (
	// mostCandidates is where looking each one up stops being quicker than a scan.
	mostCandidates = 20_000
	// shortestWord is in bytes. A shorter one begins too many words to narrow anything.
	shortestWord = 3

	// tolerated is how many stale entries cost a search less than a write would.
	tolerated = 32
	// catchUpBatch is how many are indexed in one transaction, while other writers wait.
	catchUpBatch   = 2000
	catchUpTimeout = 10 * time.Minute
)

// Searcher uses the text indexes of any source. The zero Searcher works.
type Searcher struct {
	// catchingUp holds the types whose stale entries are being indexed.
	catchingUp sync.Map
}

// Narrow returns a condition that admits at least the rows which have the words
// of a search, or [expr.True] if no index would make it quicker. An index that
// has fallen behind is caught up in the background in writable, unless that is nil.
func (x *Searcher) Narrow(ctx context.Context, reader store.Querier, writable store.Source, row *expr.Row, query string) (string, error) {
	q, m, t := row.Query, row.Model, row.Type
	if err := q.Err(); err != nil || StateOf(m, t) != Current {
		return expr.True, err
	}
	words := slices.DeleteFunc(value.Words(query), func(word string) bool { return len(word) < shortestWord })
	if len(words) == 0 {
		return expr.True, nil
	}
	var probe, condition string
	if q.Postgres() {
		some, wanted := postgresCandidates(q, m, t, words, fmt.Sprint(" LIMIT ", mostCandidates))
		// PostgreSQL may know no letter in the words, and the index then has nothing to say.
		probe = fmt.Sprintf("SELECT CASE WHEN length(%s) = 0 THEN %d ELSE cardinality(%s) END, 0", wanted, mostCandidates, some)
		all, _ := postgresCandidates(q, m, t, words, "")
		condition = "(" + row.Alias + ".ctid = ANY(" + all + "))"
	} else {
		candidates := sqliteCandidates(q, t, words)
		probe = fmt.Sprintf("SELECT count(*), (SELECT count(*) FROM (SELECT 1 FROM %s WHERE stale = 1 LIMIT %d)) FROM (%s LIMIT %d)",
			entries(t), tolerated+1, candidates, mostCandidates)
		condition = sqliteCondition(row, candidates)
	}
	statement := q.Statement(probe)
	statement.Row = func(cells []value.Value) error {
		if cells[0].Int >= mostCandidates {
			condition = expr.True
		}
		if cells[1].Int > tolerated && writable != nil {
			x.later(ctx, CatchUp, writable, m, t)
		}
		return nil
	}
	err := reader.Query(ctx, statement)
	if !isDamage(err) {
		return condition, err
	}
	if writable != nil && !q.Postgres() {
		x.later(ctx, rebuild, writable, m, t)
	}
	return expr.True, nil
}

// upkeep is work on a SQLite index.
type upkeep func(context.Context, store.Source, *model.Model, *model.EntityType) error

// later drops any failure: searches are then only slower, and the next one tries again.
func (x *Searcher) later(ctx context.Context, work upkeep, source store.Source, m *model.Model, t *model.EntityType) {
	if _, begun := x.catchingUp.LoadOrStore(t, true); begun {
		return
	}
	go func() {
		defer x.catchingUp.Delete(t)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), catchUpTimeout)
		defer cancel()
		_ = work(ctx, source, m, t)
	}()
}

// CatchUp indexes what has changed in a SQLite table.
func CatchUp(ctx context.Context, source store.Source, m *model.Model, t *model.EntityType) (err error) {
	for stale := int64(catchUpBatch); err == nil && stale == catchUpBatch; {
		err = source.Write(ctx, func(tx store.Tx) error {
			var last int64
			err := tx.Query(ctx, store.Statement{
				SQL:  fmt.Sprintf("SELECT count(*), max(id) FROM (SELECT id FROM %s WHERE stale = 1 ORDER BY id LIMIT %d) WHERE %s", entries(t), catchUpBatch, stillFits),
				Args: fitArguments(m, t),
				Row: func(cells []value.Value) error {
					stale, last = cells[0].Int, cells[1].Int
					return nil
				},
			})
			if err != nil || stale == 0 {
				return err
			}
			return tx.Query(ctx, catchUp(m, t, last)...)
		})
	}
	return err
}
