package textindex

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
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

// Indexes are the text indexes of one source, while it has one model.
type Indexes struct {
	source store.Source
	model  *model.Model
	states map[*model.EntityType]State
	// catchingUp holds the types whose stale entries are being indexed.
	catchingUp sync.Map
}

// Cache keeps a database's indexes until its model changes. The zero Cache is empty.
type Cache struct{ kept atomic.Pointer[Indexes] }

// Of returns the indexes of a source, which it looks for through reader.
func (c *Cache) Of(ctx context.Context, source store.Source, reader store.Querier, m *model.Model) (*Indexes, error) {
	if kept := c.kept.Load(); kept != nil && kept.model == m {
		return kept, nil
	}
	states, err := Find(ctx, reader, m)
	if err != nil {
		return nil, err
	}
	found := &Indexes{source: source, model: m, states: states}
	c.kept.Store(found)
	return found, nil
}

// Narrow returns a condition that admits at least the rows which have the
// words of a search, or [expr.True] if no index would make it quicker. With
// mayWrite, an index that has fallen behind is caught up in the background.
func (x *Indexes) Narrow(ctx context.Context, reader store.Querier, row *expr.Row, query string, mayWrite bool) (string, error) {
	q, t := row.Query, row.Type
	if err := q.Err(); err != nil || x.states[t] != Current {
		return expr.True, err
	}
	words := slices.DeleteFunc(value.Words(query), func(word string) bool { return len(word) < shortestWord })
	if len(words) == 0 {
		return expr.True, nil
	}
	var probe, condition string
	if q.Postgres() {
		candidates, wanted := postgresCandidates(q, x.model, t, words)
		// PostgreSQL may know no letter in the words, and the index then has nothing to say.
		probe = fmt.Sprintf("WITH c AS MATERIALIZED (%s) SELECT CASE WHEN length(%s) = 0 THEN %d ELSE count(*) END, 0 FROM (SELECT FROM c LIMIT %[3]d) few",
			candidates, wanted, mostCandidates)
		condition = "(" + row.Alias + ".ctid = ANY(ARRAY(" + candidates + ")))"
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
		if cells[1].Int > tolerated && mayWrite {
			x.catchUpLater(ctx, t)
		}
		return nil
	}
	err := reader.Query(ctx, statement)
	return condition, err
}

// catchUpLater drops any failure: the entries then stay stale, which is only slower, and the next search tries again.
func (x *Indexes) catchUpLater(ctx context.Context, t *model.EntityType) {
	if _, begun := x.catchingUp.LoadOrStore(t, true); begun {
		return
	}
	go func() {
		defer x.catchingUp.Delete(t)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), catchUpTimeout)
		defer cancel()
		_ = x.CatchUp(ctx, t)
	}()
}

// CatchUp indexes what has changed in a SQLite table.
func (x *Indexes) CatchUp(ctx context.Context, t *model.EntityType) (err error) {
	for stale := int64(catchUpBatch); err == nil && stale == catchUpBatch; {
		err = x.source.Write(ctx, func(tx store.Tx) error {
			// The index may have been made anew for other properties, which this model does not know.
			states, err := Find(ctx, tx, x.model)
			if stale = 0; err != nil || states[t] != Current {
				return err
			}
			var last int64
			err = tx.Query(ctx, store.Statement{
				SQL: fmt.Sprintf("SELECT count(*), max(id) FROM (SELECT id FROM %s WHERE stale = 1 ORDER BY id LIMIT %d)", entries(t), catchUpBatch),
				Row: func(cells []value.Value) error {
					stale, last = cells[0].Int, cells[1].Int
					return nil
				},
			})
			if err != nil {
				return err
			}
			return tx.Query(ctx, catchUp(x.model, t, last)...)
		})
	}
	return err
}
