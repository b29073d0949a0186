package entities

import (
	"context"
	"strings"
	"time"

	"cellarer/host/expr"
	"cellarer/host/store"
	"cellarer/host/textindex"
)

// slowRead is how long a search or an aggregate must take to be told of.
const slowRead = 2 * time.Millisecond

// readAids are what makes reads quicker, or finds out why they are slow. The zero value works.
type readAids struct {
	texts textindex.Searcher
	slow  func(context.Context, SlowRead)
}

// SlowRead is a search or an aggregate that took long.
type SlowRead struct {
	Agent
	// Row is a new row of the type that was read, as the caller sees it.
	Row           *expr.Row
	Query, Filter string
	Sort          []string
	Start         time.Time
}

// OnSlowRead names a function that is told of slow reads. It must be called before any read.
func (s *Service) OnSlowRead(tell func(context.Context, SlowRead)) { s.reads.slow = tell }

// noteSlow is deferred by a read of one type.
func (a *readAids) noteSlow(ctx context.Context, s *session, row *expr.Row, read SlowRead) {
	if a.slow != nil && time.Since(read.Start) >= slowRead {
		read.Agent, read.Row = s.Agent, s.query(nil).From(s.view, row.Type)
		a.slow(ctx, read)
	}
}

// narrowed is [matching] with the help of the type's text index. It reports whether that has left only a few rows to look at.
func (a *readAids) narrowed(ctx context.Context, s *session, row *expr.Row, words, filter string) (where string, few bool, err error) {
	if where = matching(row, words, filter); row.Type.TextIndexes == nil || strings.TrimSpace(words) == "" {
		return where, false, nil
	}
	var writable store.Source
	if s.record.TakesWrites() && s.joined == nil {
		writable = s.snapshot.Source
	}
	candidates, err := a.texts.Narrow(ctx, querier(s.read), writable, row, words)
	return expr.All(candidates, where), candidates != expr.True, err
}

// querier makes a function a [store.Querier].
type querier func(context.Context, ...store.Statement) error

func (q querier) Query(ctx context.Context, statements ...store.Statement) error {
	return q(ctx, statements...)
}
