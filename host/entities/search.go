package entities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const cursorHint = "the result was cut to fit; repeat the call with cursor set to next_cursor, or ask for fewer props"

// Search is search_entities.
func (s *Service) Search(ctx context.Context, agent Agent, args *abi.Search) (json.RawMessage, error) {
	limit, err := limitOf(args.Limit, defaultLimit, args.Skip)
	if err != nil {
		return nil, err
	}
	at := cursor{Search: fingerprint(append([]string{strings.ToLower(args.Type), args.Query, args.Filter}, args.Sort...)...), Skip: args.Skip}
	if args.Cursor != "" {
		if at, err = parseCursor(args.Cursor, at.Search); err != nil {
			return nil, err
		}
	}
	aids := &s.reads
	return run(ctx, s, agent, func(s *session) (json.RawMessage, error) {
		search := &search{session: s, aids: aids, args: args, at: at, page: newPage("entities", limit), count: -1}
		find := search.oneType
		if args.Type == "" {
			find = search.allTypes
		}
		if err := find(ctx); err != nil {
			return nil, err
		}
		return search.result(), nil
	})
}

type search struct {
	*session
	aids *readAids
	args *abi.Search
	at   cursor
	page *page
	// last are the sort keys of the page's last entity.
	last []value.Value
	// count is negative until it is known.
	count int
	// countsAlong says that each row of the listing ends in the count, which spares a second scan.
	countsAlong bool
}

func (s *search) wantsCount() bool { return s.args.Count == nil || *s.args.Count }

func (s *search) oneType(ctx context.Context) error {
	row, err := s.from(s.args.Type, s.args.Params)
	if err != nil {
		return err
	}
	defer s.aids.noteSlow(ctx, s.session, row, SlowRead{Query: s.args.Query, Filter: s.args.Filter, Sort: s.args.Sort, Start: time.Now()})
	if err = s.fill(ctx, row, false); errors.Is(err, store.ErrLong) {
		s.page, s.last = newPage("entities", s.page.limit), nil
		return s.fill(ctx, s.query(s.args.Params).From(s.view, row.Type), true)
	}
	return err
}

// fill reads the page and the count. Most searches are brief, and are quickest
// as plain statements; one that proves long fails with [store.ErrLong].
func (s *search) fill(ctx context.Context, row *expr.Row, long bool) error {
	where, few, err := s.aids.narrowed(ctx, s.session, row, s.args.Query, s.args.Filter)
	if err != nil {
		return err
	}
	var statements []store.Statement
	if long {
		statements = s.shortlisted(row, where)
	} else {
		statements = s.statements(row, where, strings.TrimSpace(s.args.Query) != "" && !few)
		for i := range statements {
			statements[i].Brief = !few && statements[0].Grouping == nil && s.canShortlist(row)
		}
	}
	if err := row.Query.Err(); err != nil {
		return err
	}
	err = s.read(ctx, statements...)
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseValue && s.at.Keys != nil {
		return errCursor
	}
	return err
}

// statements returns those that fill the page and count the matches. byWords says that every row must be searched for words.
func (s *search) statements(row *expr.Row, where string, byWords bool) []store.Statement {
	switch {
	case !s.wantsCount():
		return []store.Statement{s.listing(row, where, "", s.at, s.page.limit+1)}
	case byWords && s.page.limit > 0 && row.Type.RowID:
		return s.scanThenList(row, where)
	case strings.TrimSpace(s.args.Query) != "" && s.page.limit > 0 && s.args.Cursor == "" && s.at.Skip == 0 && row.Query.Postgres():
		s.count, s.countsAlong = 0, true
		return []store.Statement{s.listing(row, where, "", s.at, s.page.limit+1)}
	}
	counting := countStatement(row, where, byWords, &s.count)
	listing := s.listing(row, where, "", s.at, s.page.limit+1)
	if s.page.limit == 0 {
		return []store.Statement{counting}
	}
	counting.Needless = s.pageGivesCount
	return []store.Statement{listing, counting}
}

// scanThenList looks for words in one pass over a SQLite table, on all cores,
// and then reads only the rows that it found. If those are many, a page of them
// is soon found again.
func (s *search) scanThenList(row *expr.Row, where string) []store.Statement {
	groups := row.Group()
	scan := groups.Statement(groups.Count().SQL()+", "+groups.RowIDs(), where, "")
	var found value.Value
	few, many := s.listing(row, among(row), "", s.at, s.page.limit+1), s.listing(row, where, "", s.at, s.page.limit+1)
	scan.Row = func(cells []value.Value) error {
		s.count, found = int(cells[0].Int), cells[1]
		expr.FillSlots(few.Args, cells[1:])
		return nil
	}
	few.Needless = func() bool { return found.IsNull() }
	many.Needless = func() bool { return !found.IsNull() }
	return []store.Statement{scan, few, many}
}

// pageGivesCount reports whether the page was the last, and its place is known.
func (s *search) pageGivesCount() bool {
	if s.page.more || s.at.Keys != nil || s.page.items == 0 && s.at.Skip > 0 {
		return false
	}
	s.count = s.at.Skip + s.page.items
	return true
}

// countStatement must be made before anything but the condition has joined other tables.
func countStatement(row *expr.Row, where string, scans bool, count *int) (statement store.Statement) {
	if scans {
		groups := row.Group()
		statement = groups.Statement(groups.Count().SQL(), where, "")
	} else {
		statement = row.Query.Statement("SELECT count(*)" + fromWhere(row, where))
	}
	statement.Row = func(cells []value.Value) error {
		*count = int(cells[0].Int)
		return nil
	}
	return statement
}

// listing returns the statement that adds entities to the page, each beginning with head.
func (s *search) listing(row *expr.Row, where, head string, at cursor, limit int) store.Statement {
	q := row.Query
	outputs := project(row, s.args.Props)
	if head != "" {
		outputs = slices.Insert(outputs, 1, q.Output("_label", row.Caption()))
	}
	order, unique := sorted(row, outputs, s.args.Sort)
	columns := outputs.columns()
	shown := len(columns)
	if unique {
		columns = append(columns, order.Keys()...)
	}
	keys := len(columns)
	if s.countsAlong {
		columns = append(columns, "count(*) OVER ()")
	}
	switch {
	case at.Keys == nil:
	case len(at.Keys) != keys-shown:
		q.Fail(errCursor)
	default:
		where, at.Skip = expr.All(where, order.After(at.Keys)), 0
	}
	statement := q.Statement("SELECT " + strings.Join(columns, ", ") + fromWhere(row, where) + order.Clause() + limitClause(q, limit, at.Skip))
	statement.Row = func(cells []value.Value) error {
		if s.page.addObject(head, outputs, cells[:shown]) && head == "" {
			s.last = append(s.last[:0], cells[shown:keys]...)
		}
		if s.countsAlong {
			s.count = int(cells[keys].Int)
		}
		return nil
	}
	return statement
}

// limitClause spells the limit out, which lets both engines plan for it.
func limitClause(q *expr.Query, limit, skip int) string {
	if skip == 0 {
		return " LIMIT " + strconv.Itoa(limit)
	}
	return " LIMIT " + strconv.Itoa(limit) + " OFFSET " + q.Integer(int64(skip))
}

// sorted returns a stable order, and whether it tells all rows apart.
func sorted(row *expr.Row, outputs projection, items []string) (*expr.Order, bool) {
	order := row.Query.Order()
	for _, item := range bounded(row.Query, "sort", items) {
		e := parseItem(row, expr.ParseSort, "sort", item)
		order.By(outputs[1:].sortTerm(row.Query, e, row.Value), e)
	}
	return order, order.ThenStable(row)
}

// allTypes counts the matches in every type, and then reads those types that the page covers.
func (s *search) allTypes(ctx context.Context) error {
	if strings.TrimSpace(s.args.Query) == "" || s.args.Filter != "" || len(s.args.Props)+len(s.args.Sort) > 0 {
		return invalid("give `type`, or only `query` to look for words in every type", "the entity type is missing")
	}
	types := slices.DeleteFunc(s.Types(), func(t *model.EntityType) bool { return s.Searchable(t) == nil })
	rows, conditions, counts := make([]*expr.Row, len(types)), make([]string, len(types)), make([]int, len(types))
	statements := make([]store.Statement, len(types))
	for i, t := range types {
		rows[i] = s.query(nil).From(s.view, t)
		where, few, err := s.aids.narrowed(ctx, s.session, rows[i], s.args.Query, "")
		conditions[i], statements[i] = where, countStatement(rows[i], where, !few, &counts[i])
		if err := cmp.Or(err, rows[i].Query.Err()); err != nil {
			return err
		}
	}
	if err := s.read(ctx, statements...); err != nil {
		return err
	}
	statements, s.count = nil, 0
	for i, count := range counts {
		if from, to := max(s.at.Skip-s.count, 0), min(s.at.Skip+s.page.limit+1-s.count, count); from < to {
			head := string(expr.AppendString([]byte(`"_type":`), types[i].Name)) + ","
			statements = append(statements, s.listing(rows[i], conditions[i], head, cursor{Skip: from}, to-from))
		}
		s.count += count
	}
	return s.read(ctx, statements...)
}

func (s *search) result() json.RawMessage {
	p := s.page
	p.endList()
	if s.wantsCount() {
		p.number("count", s.count)
	}
	p.number("limit", p.limit)
	p.number("skip", s.at.Skip)
	if p.more && p.limit > 0 {
		next := cursor{Search: s.at.Search, Skip: s.at.Skip + p.items}
		if len(s.last) > 0 {
			next.Keys = s.last
		}
		p.string("next_cursor", next.String())
	}
	return p.end(cursorHint)
}
