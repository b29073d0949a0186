package entities

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"cellarer/host/expr"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Aggregate is aggregate_entities. Unless a limit is given it returns all the
// groups that fit, since half of a report would mislead.
func (s *Service) Aggregate(ctx context.Context, agent Agent, args *abi.Aggregate) (json.RawMessage, error) {
	limit, err := limitOf(args.Limit, MaxLimit, args.Skip)
	if err != nil {
		return nil, err
	}
	aids := &s.reads
	return run(ctx, s, agent, func(s *session) (json.RawMessage, error) {
		row, err := s.from(args.Type, args.Params)
		if err != nil {
			return nil, err
		}
		defer aids.noteSlow(ctx, s, row, SlowRead{Query: args.Query, Filter: args.Filter, Start: time.Now()})
		where, _, err := aids.narrowed(ctx, s, row, args.Query, args.Filter)
		if err != nil {
			return nil, err
		}
		q := row.Query
		groups, outputs, rest := groupRows(row, args)
		if err := q.Err(); err != nil {
			return nil, err
		}
		rows := newPage("rows", limit)
		statement := groups.Statement(strings.Join(outputs.columns(), ", "), where, rest+limitClause(q, limit+1, args.Skip))
		statement.Row = func(cells []value.Value) error {
			rows.addObject("", outputs, cells)
			return nil
		}
		if err := s.read(ctx, statement); err != nil {
			return nil, err
		}
		rows.endList()
		if rows.more {
			rows.full = rows.full || args.Limit == nil
			rows.number("next_skip", args.Skip+rows.items)
		}
		return rows.end("there are more groups; repeat the call with skip set to next_skip, or group more coarsely"), nil
	})
}

// groupRows compiles an aggregation's outputs, and its clauses that choose and order the groups.
func groupRows(row *expr.Row, args *abi.Aggregate) (groups *expr.Groups, outputs projection, clauses string) {
	q, groups := row.Query, row.Group()
	for _, item := range bounded(q, "group_by", args.GroupBy) {
		e := parseItem(row, expr.ParseNamed, "group_by", item)
		outputs.add(q, q.Output(e.Name, groups.Key(e)))
	}
	keys, measures := outputs, args.Measures
	if len(measures) == 0 {
		measures = []string{"count(*) as count"}
	}
	for _, item := range bounded(q, "measures", measures) {
		e := q.Parse(expr.ParseNamed, "measures", item)
		outputs.add(q, q.Output(e.Name, groups.Measure(e)))
	}
	if len(keys) == 0 && !groups.Aggregates() {
		q.Fail(invalid("use count, sum, avg, min or max", "no measure has an aggregate in it"))
	}
	if strings.TrimSpace(args.Having) != "" {
		clauses = " WHERE " + groups.Having(q.Parse(expr.Parse, "having", args.Having))
	}
	order := q.Order()
	for _, item := range bounded(q, "sort", args.Sort) {
		e := parseItem(row, expr.ParseSort, "sort", item)
		order.By(outputs.sortTerm(q, e, groups.Measure), e)
	}
	for _, key := range keys {
		order.By(key.Term, nil)
	}
	return groups, outputs, clauses + order.Clause()
}
