package store

import (
	"fmt"
	"strings"

	"cellarer/host/value"
)

// MostGroups bounds the groups and distinct values that one grouping holds in memory.
const MostGroups = 2_000_000

// Grouping is a GROUP BY that is worked out in a hash table. SQLite's own sorts
// every row first, which takes several times as long.
type Grouping struct {
	// Scan gives the keys, and then the input of each fold that takes one. It
	// ends in a WHERE clause, to which a condition can be added with AND.
	Scan  string
	Args  []value.Value
	Keys  []Key
	Folds []Fold
	// Table, if it is set, is the rowid table that Scan reads under the name
	// Alias. A long scan is then shared out by ranges of its rows.
	Table, Alias string
	// First, if it is set, is an ORDER BY and a LIMIT clause that follow Scan. A
	// scan that is shared out folds the first rows of each range, among which are
	// those of the whole.
	First string
	// Enough, if it is set, says that First takes so many rows in the order of
	// their rowids, so that later ranges need not be read.
	Enough int
}

// width is the number of the scan's columns, of which there is always one.
func (g *Grouping) width() int {
	width := len(g.Keys)
	for _, fold := range g.Folds {
		if fold.Op != CountRows {
			width++
		}
	}
	return max(width, 1)
}

// Key says how a scanned column becomes a group's key.
type Key struct {
	// ByPeriod groups a column of times, as they are stored, by Period.
	ByPeriod bool
	Period   value.Period
	// OwnZone takes a time's day in the zone that it was stored with, not in UTC.
	OwnZone bool
}

// Fold is an aggregate.
type Fold struct {
	Op    FoldOp
	Scale int
}

// FoldOp is the kind of an aggregate.
type FoldOp uint8

// The aggregates. CountRows alone takes no input.
const (
	CountRows FoldOp = iota
	Count
	CountDistinct
	Sum
	Min
	Max
	// Gather gives integers as a JSON array, or null if there are more than [mostGathered].
	Gather
)

const mostGathered = 10_000

// MostFirst is the greatest limit in [Grouping.First] with which Gather never gives null.
const MostFirst = mostGathered / scanParts

// Subquery returns a subquery over the groups, whose columns c0, c1… are the keys
// and then the aggregates.
func (g *Grouping) Subquery() string {
	columns := make([]string, len(g.Keys)+len(g.Folds))
	for i := range columns {
		columns[i] = fmt.Sprintf("cl_cell(i, %d) AS c%d", i, i)
	}
	return "(WITH RECURSIVE n(i) AS (SELECT 0 WHERE cl_groups() > 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < cl_groups()) SELECT " +
		strings.Join(columns, ", ") + " FROM n)"
}
