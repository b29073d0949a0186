package entities

import (
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// canShortlist reports whether a search that proves long can be shared out among the cores.
func (s *search) canShortlist(row *expr.Row) bool {
	return row.Type.RowID && s.joined == nil && s.reach() <= store.MostFirst
}

// reach is how many rows must be found to fill the page, and to know whether more follow.
func (s *search) reach() int {
	if s.at.Keys != nil {
		return s.page.limit + 1
	}
	return min(s.at.Skip, store.MostFirst) + s.page.limit + 1
}

// shortlisted is [search.statements] for a SQLite table of which much must be
// read. All cores look for the first rows of its parts, and the page is then
// made from those alone.
func (s *search) shortlisted(row *expr.Row, where string) []store.Statement {
	counting := countStatement(row, where, where != expr.True, &s.count)
	if s.page.limit == 0 {
		return []store.Statement{counting}
	}
	counting.Needless = func() bool { return !s.wantsCount() || s.pageGivesCount() }
	listing := s.listing(row, among(row), "", s.at, s.page.limit+1)

	q := row.Query
	order, _ := sorted(row, project(row, s.args.Props), s.args.Sort)
	if s.at.Keys != nil && q.Err() == nil {
		where = expr.All(where, order.After(s.at.Keys))
	}
	selection := "SELECT " + row.Alias + "." + model.RowID + " FROM " + row.Tables() + " WHERE " + where
	scan, first := q.Statement(selection), q.Statement(selection+order.Clause()+limitClause(q, s.reach(), 0))
	grouping := &store.Grouping{
		Scan: scan.SQL, First: first.SQL[len(scan.SQL):], Args: first.Args,
		Folds: []store.Fold{{Op: store.Gather}}, Table: row.Type.Table, Alias: row.Alias,
	}
	if risesByRowID(row, order) {
		grouping.Enough = s.reach()
	}
	shortlist := store.Statement{SQL: "SELECT c0 FROM " + grouping.Subquery(), Grouping: grouping, Row: func(cells []value.Value) error {
		expr.FillSlots(listing.Args, cells)
		return nil
	}}
	return []store.Statement{shortlist, listing, counting}
}

// among is the condition that a row's rowid is in the JSON array of the first slot.
func among(row *expr.Row) string {
	return expr.All(row.Alias+"."+model.RowID+" IN (SELECT value FROM json_each("+row.Query.Slot(0)+"))", row.Readable())
}

// risesByRowID reports whether an order is that in which SQLite keeps the rows.
func risesByRowID(row *expr.Row, order *expr.Order) bool {
	// A key that is the rowid is the one index without a name.
	return slices.ContainsFunc(row.Type.Indexes, func(index *model.Index) bool {
		return index.Name == "" && index.Primary && order.Clause() == " ORDER BY "+row.Alias+"."+index.Properties[0].Column
	})
}
