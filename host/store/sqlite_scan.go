package store

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cellarer/host/value"
)

const (
	// leastSharedRows is the size of table from which a scan is shared out.
	leastSharedRows = 50_000
	// scanParts is how many ranges it is cut into. Each connection takes the
	// next one that is free, so a slow or a missing helper holds nothing up.
	scanParts = 16
	// briefChecks is how many looks at the deadline a brief statement lasts.
	briefChecks = 3
)

// ErrLong says that a [Statement.Brief] was given up. It may have handed over some of its rows.
var ErrLong = errors.New("the statement is not a brief one")

// group runs a grouping's scan in the open transaction. If there are helpers
// and the scan is long, it is shared with other connections on other cores.
func (c *sqliteConn) group(ctx context.Context, g *Grouping, helpers *sqliteSource) (*groups, error) {
	whole := newGroups(g)
	if helpers != nil && g.Table != "" && runtime.GOMAXPROCS(0) > 1 {
		scan, err := c.planScan(ctx, g)
		if err != nil {
			return nil, err
		}
		if scan != nil {
			return whole, scan.share(ctx, c, helpers, whole)
		}
	}
	return whole, c.fold(ctx, g.foldingSQL(g.Scan+g.First), g.Args, whole)
}

// sharedScan is a scan cut into ranges of rowids.
type sharedScan struct {
	*Grouping
	sql         string
	first, last int64
	// taken counts the ranges that have been begun, and found the rows of those that have ended.
	taken, found atomic.Int64
}

func (s *sharedScan) share(ctx context.Context, c *sqliteConn, helpers *sqliteSource, whole *groups) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	state, err := c.state(ctx)
	if err != nil {
		return err
	}
	parts := make([]*groups, min(runtime.GOMAXPROCS(0), scanParts/2)-1)
	failures := make([]error, len(parts))
	for i := range parts {
		parts[i] = newGroups(s.Grouping)
		select {
		case helpers.slots <- struct{}{}:
			running.Go(func() {
				failures[i] = helpers.withReader(func(helper *sqliteConn) error { return s.help(ctx, helper, state, parts[i]) })
			})
		default:
		}
	}
	if err := s.work(ctx, c, whole); err != nil {
		return err
	}
	running.Wait()
	for i, part := range parts {
		failures[i] = errors.Join(failures[i], whole.merge(part))
	}
	return errors.Join(failures...)
}

// help joins the scan, if the helper can see the very state that it began in.
func (s *sharedScan) help(ctx context.Context, helper *sqliteConn, state fileState, part *groups) error {
	if !helper.enter(ctx, state) {
		return nil
	}
	return s.work(ctx, helper, part)
}

func (s *sharedScan) work(ctx context.Context, c *sqliteConn, into *groups) error {
	width := (s.last-s.first)/scanParts + 1
	for s.Enough == 0 || s.found.Load() < int64(s.Enough) {
		part := s.taken.Add(1) - 1
		if part >= scanParts {
			break
		}
		from, before := s.first+part*width, into.rows
		args := append(slices.Clip(s.Args), value.Integer(from), value.Integer(from+min(width-1, s.last-from)))
		if err := c.fold(ctx, s.sql, args, into); err != nil {
			return err
		}
		s.found.Add(into.rows - before)
	}
	return nil
}
