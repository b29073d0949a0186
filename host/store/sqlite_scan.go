package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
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
)

// group runs a grouping's scan in the open transaction. If there are helpers
// and the scan is long, it is shared with other connections on other cores.
func (c *sqliteConn) group(ctx context.Context, g *Grouping, helpers *sqliteSource) (*groups, error) {
	whole := newGroups(g)
	if helpers == nil || g.Table == "" || runtime.GOMAXPROCS(0) == 1 {
		return whole, c.step(ctx, g.Scan, g.Args, whole.add)
	}
	scan, err := c.planScan(ctx, g)
	if err != nil {
		return nil, err
	}
	if scan == nil {
		return whole, c.step(ctx, g.Scan, g.Args, whole.add)
	}
	return whole, scan.share(ctx, c, helpers, whole)
}

// sharedScan is a scan cut into ranges of rowids.
type sharedScan struct {
	*Grouping
	sql         string
	first, last int64
	taken       atomic.Int64
}

// planScan returns nil if the table is small, or if a range of rowids would
// not cut SQLite's way through it into parts.
func (c *sqliteConn) planScan(ctx context.Context, g *Grouping) (*sharedScan, error) {
	scan := &sharedScan{Grouping: g, sql: fmt.Sprintf("%s AND %s._rowid_ BETWEEN ?%d AND ?%d", g.Scan, g.Alias, len(g.Args)+1, len(g.Args)+2)}
	bounds := fmt.Sprintf("SELECT (SELECT min(_rowid_) FROM %[1]s), (SELECT max(_rowid_) FROM %[1]s)", g.Table)
	err := c.step(ctx, bounds, nil, func(row []value.Value) error {
		scan.first, scan.last = row[0].Int, row[1].Int
		return nil
	})
	if err != nil || scan.last-scan.first < leastSharedRows {
		return nil, err
	}
	whole, err := c.outerLoop(ctx, g.Scan, g.Args)
	if err != nil {
		return nil, err
	}
	part, err := c.outerLoop(ctx, scan.sql, g.Args)
	if err != nil || !cutsIntoRanges(whole, part, g.Alias) {
		return nil, err
	}
	return scan, nil
}

var loopPlan = regexp.MustCompile(`^(SCAN|SEARCH) (\w+)(?: USING (?:COVERING )?(.*?))?(?: \((.*)\))?$`)

// cutsIntoRanges reports whether the plan for a part is that for the whole,
// narrowed to a range of rowids.
func cutsIntoRanges(whole, part, alias string) bool {
	const byRange = "rowid>? AND rowid<?"
	w, p := loopPlan.FindStringSubmatch(whole), loopPlan.FindStringSubmatch(part)
	if w == nil || p == nil || w[2] != alias || p[2] != alias {
		return false
	}
	return w[1] == "SCAN" && p[4] == byRange || w[3] == p[3] && p[4] == w[4]+" AND "+byRange
}

func (c *sqliteConn) outerLoop(ctx context.Context, sql string, args []value.Value) (loop string, err error) {
	err = c.rows(ctx, Statement{SQL: "EXPLAIN QUERY PLAN " + sql, Args: args, Row: func(row []value.Value) error {
		if loop == "" {
			loop = row[3].Text
		}
		return nil
	}})
	return loop, err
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
	for part := s.taken.Add(1) - 1; part < scanParts; part = s.taken.Add(1) - 1 {
		from := s.first + part*width
		args := append(slices.Clip(s.Args), value.Integer(from), value.Integer(from+min(width-1, s.last-from)))
		if err := c.step(ctx, s.sql, args, into.add); err != nil {
			return err
		}
	}
	return nil
}
