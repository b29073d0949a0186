package expr

import (
	"slices"
	"strconv"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

var aggregates = []string{"count", "sum", "avg", "min", "max"}

func isAggregate(name string) bool { return slices.Contains(aggregates, name) }

// fold is an aggregate with its input.
type fold struct {
	store.Fold
	input  string
	result Term
}

// sql writes the aggregate for the engine to work out.
func (f fold) sql(q *Query) string {
	switch f.Op {
	case store.CountRows:
		return "count(*)"
	case store.Count:
		return "count(" + f.input + ")"
	case store.CountDistinct:
		return "count(DISTINCT " + f.input + ")"
	case store.Sum:
		return q.Pick("cl_sum("+f.input+", "+strconv.Itoa(f.Scale)+")", "sum("+f.input+")")
	case store.Min:
		return "min(" + f.input + ")"
	case store.Max:
	}
	return "max(" + f.input + ")"
}

func (s scope) aggregate(n *node) Term {
	q := s.row.Query
	switch {
	case s.groups == nil:
		return q.invalid("use it in the measures of aggregate_entities, or over related entities as in (count(*) from TYPE)", "`%s` cannot stand here, where there is one entity and no group", n.text)
	case n.text == "count" && len(n.args) == 0:
		return s.groups.fold(fold{Fold: store.Fold{Op: store.CountRows}, result: Term{Type: integerType}})
	case len(n.args) != 1 || n.marked && n.text != "count":
		return q.invalid("only count takes `distinct`", "`%s` takes one argument", n.text)
	}
	reads, outerReads := s.row.reads, s.row.outerReads()
	input := scope{row: s.row}.compile(n.args[0])
	if q.at = n.at; s.row.reads == reads && s.row.outerReads() != outerReads {
		// SQL would take it for an aggregate of the outer query.
		return q.invalid("get_entity_type lists its properties", "`%s` uses no property of %s", n.text, s.row.Type.Name)
	}
	switch n.text {
	case "count":
		return s.count(input, n.marked)
	case "sum":
		return s.sum(input)
	case "avg":
		return q.arithmetic("/", s.sum(input), s.count(Term{sql: q.as(input, model.Decimal).sql}, false))
	case "min":
		return s.extreme(store.Min, input)
	}
	return s.extreme(store.Max, input)
}

func (r *Row) outerReads() int {
	if r.outer == nil {
		return 0
	}
	return r.outer.reads + r.outer.outerReads()
}

func (s scope) count(input Term, distinct bool) Term {
	if distinct {
		return s.groups.fold(fold{store.Fold{Op: store.CountDistinct}, s.row.Query.groupKey(input).sql, Term{Type: integerType}})
	}
	return s.groups.fold(fold{store.Fold{Op: store.Count}, input.asStored(), Term{Type: integerType}})
}

func (s scope) sum(input Term) Term {
	q := s.row.Query
	number := q.as(input, model.Decimal)
	f := fold{store.Fold{Op: store.Sum, Scale: number.Type.Scale}, number.sql, Term{Type: number.Type}}
	if !number.is(model.Integer) {
		f.input = q.exact(number)
	}
	if number.is(model.Float) {
		f.Scale, f.result.approximate = value.FreeScale, true
	}
	if !q.postgres {
		f.input = number.asStored() // a sum reads numbers as loosely as a property does
	}
	return s.groups.fold(f)
}

func (s scope) extreme(op store.FoldOp, input Term) Term {
	q := s.row.Query
	switch {
	case input.is(model.Boolean):
		return q.asBoolean(s.extreme(op, q.asNumber(input)))
	case !input.isNumber() && !input.isTime() && (!input.is(model.Any) || input.isNull()):
		input = q.as(input, model.Text)
		input.sql = q.inOrder(input)
	}
	if input.is(model.Decimal) {
		input.sql = q.exact(input)
	}
	return s.groups.fold(fold{store.Fold{Op: op}, input.sql, Term{Type: input.Type, approximate: input.approximate}})
}

// groupKey returns the term in the form in which equal values are alike. What
// is not a number in a column of integers stays a group of its own.
func (q *Query) groupKey(t Term) Term {
	switch {
	case t.isNull():
		return q.as(t, model.Text)
	case !q.postgres && (t.is(model.Integer) || t.is(model.Float)) && t.stored != "":
		t.sql = t.stored
	case t.approximate:
		t.sql = q.settle(t).sql
	case t.is(model.Text) && t.stored == "":
		t.sql = q.inOrder(t)
	}
	return t
}
