package store

import (
	"context"
	"fmt"
	"regexp"

	"cellarer/host/value"
)

// planScan returns nil if the table is small, or if a range of rowids would
// not cut SQLite's way through it into parts.
func (c *sqliteConn) planScan(ctx context.Context, g *Grouping) (*sharedScan, error) {
	scan := &sharedScan{Grouping: g}
	bounds := fmt.Sprintf("SELECT (SELECT min(_rowid_) FROM %[1]s), (SELECT max(_rowid_) FROM %[1]s)", g.Table)
	err := c.step(ctx, bounds, nil, func(row []value.Value) error {
		scan.first, scan.last = row[0].Int, row[1].Int
		return nil
	})
	if err != nil || scan.last-scan.first < leastSharedRows {
		return nil, err
	}
	whole, sorts, err := c.explain(ctx, g.Scan+g.First, g.Args)
	// Where an index gives the order, the whole stops sooner than its parts would.
	if err != nil || g.First != "" && !sorts && g.Enough == 0 {
		return nil, err
	}
	ranged := fmt.Sprintf("%s AND %s._rowid_ BETWEEN ?%d AND ?%d%s", g.Scan, g.Alias, len(g.Args)+1, len(g.Args)+2, g.First)
	part, _, err := c.explain(ctx, ranged, g.Args)
	if err != nil || !cutsIntoRanges(whole, part, g.Alias) {
		return nil, err
	}
	scan.sql = g.foldingSQL(ranged)
	return scan, nil
}

// explain returns how SQLite runs a statement's outer loop, and whether it sorts all the rows.
func (c *sqliteConn) explain(ctx context.Context, sql string, args []value.Value) (loop string, sorts bool, err error) {
	err = c.rows(ctx, Statement{SQL: "EXPLAIN QUERY PLAN " + sql, Args: args, Row: func(row []value.Value) error {
		parent, detail := row[1].Int, row[3].Text
		if loop == "" {
			loop = detail
		}
		sorts = sorts || parent == 0 && detail == "USE TEMP B-TREE FOR ORDER BY"
		return nil
	}})
	return loop, sorts, err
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
