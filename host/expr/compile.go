package expr

import (
	"maps"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// scope is where an expression stands: on a row or, if groups is set, on a group of rows.
type scope struct {
	row    *Row
	groups aggregator
}

// aggregator is the meaning of names and aggregates in an expression over groups.
type aggregator interface {
	// known returns the term for an expression that is one of the groups' own.
	known(n *node) (Term, bool)
	fold(fold fold) Term
}

// filter compiles a condition in a place where null and false are alike. Only
// there may a comparison be narrowed for an index.
func (s scope) filter(n *node) string {
	if n.kind == nodeOperator && s.groups == nil {
		q := s.row.Query
		return q.charge(q.as(s.operator(n, true), model.Boolean)).sql
	}
	return s.condition(n)
}

func (s scope) condition(n *node) string { return s.row.Query.as(s.compile(n), model.Boolean).sql }

func (s scope) compile(n *node) Term {
	q := s.row.Query
	if q.err != nil {
		return nullTerm
	}
	if s.groups != nil && !n.isLiteral() {
		if t, ok := s.groups.known(n); ok {
			q.at, q.products = n.at, q.products+t.products
			return q.charge(t)
		}
	}
	q.at = n.at
	products := q.products
	t := s.dispatch(n)
	t.products = q.products - products
	return q.charge(t)
}

func (s scope) dispatch(n *node) Term {
	q := s.row.Query
	switch n.kind {
	case nodeNull:
		return nullTerm
	case nodeBoolean:
		return q.Literal(n.text == "true")
	case nodeNumber:
		return q.number(n.text)
	case nodeText:
		return q.text(n.text)
	case nodeParam:
		return q.Literal(q.param(n.text))
	case nodeUser:
		if q.context.User == nil {
			return nullTerm
		}
		return q.text(q.attribute(n.text))
	case nodeInterval:
		return q.invalid("write it as in today() - interval '3 months'", "an interval can only be added to a date or taken from one")
	case nodeOperator:
		return s.operator(n, false)
	case nodeCase:
		return s.cases(n)
	case nodeCall:
		return s.call(n)
	case nodePath, nodeExists, nodeFrom:
	}
	var t Term
	if n.kind == nodePath {
		t = s.row.path(n)
	} else {
		t = s.row.related(n)
	}
	if q.at = n.at; s.groups != nil {
		return q.invalid("put it in group_by, or inside count, sum, avg, min or max", "this has a value for each entity, not for each group")
	}
	return t
}

// arguments compiles a node's arguments, and leaves errors pointing at the node.
func (s scope) arguments(n *node) []Term {
	terms := make([]Term, len(n.args))
	for i, arg := range n.args {
		terms[i] = s.compile(arg)
	}
	s.row.Query.at = n.at
	return terms
}

func (q *Query) param(name string) any {
	v, ok := q.context.Params[name]
	if !ok {
		missing := abi.Errorf(abi.CodeInvalid, "no value for the parameter `:%s`", name).WithHint("give it in params")
		q.Fail(suggest.For(missing, name, slices.Collect(maps.Keys(q.context.Params))))
	}
	return v
}

func (q *Query) attribute(key string) string {
	text, ok := q.context.User(key)
	if !ok {
		q.invalid("explain_access lists a user's attributes", "the user has no attribute `%s`", key)
	}
	return text
}

func (s scope) operator(n *node, filtering bool) Term {
	q := s.row.Query
	switch n.text {
	case "and", "or":
		return s.logic(n, filtering)
	case "not":
		return boolean("(NOT " + s.condition(n.args[0]) + ")")
	case "in":
		return s.in(n, filtering)
	case "not in":
		return boolean(NotTrue(s.in(n, false).sql))
	case "+", "-":
		if n.args[1].kind == nodeInterval {
			return s.addInterval(n.text, n.args[0], n.args[1])
		}
		if n.args[0].kind == nodeInterval && n.text == "+" {
			return s.addInterval(n.text, n.args[1], n.args[0])
		}
	}
	args := s.arguments(n)
	switch a, b := args[0], args[1]; n.text {
	case "between":
		return boolean(q.compare(a, filtering, bound{">=", b}, bound{"<=", args[2]}))
	case "=":
		return boolean(q.equal(a, b, filtering))
	case "!=":
		return boolean(NotTrue(q.equal(a, b, false)))
	case "<", "<=", ">", ">=":
		return boolean(q.compare(a, filtering, bound{n.text, b}))
	case "like":
		return q.like(a, b)
	case "||":
		return Term{Type: textType, sql: "(" + q.as(a, model.Text).sql + " || " + q.as(b, model.Text).sql + ")"}
	default:
		return q.arithmetic(n.text, a, b)
	}
}

func (s scope) logic(n *node, filtering bool) Term {
	compile := s.condition
	if filtering {
		compile = s.filter
	}
	conditions := make([]string, len(n.args))
	for i, arg := range n.args {
		conditions[i] = compile(arg)
	}
	if n.text == "and" {
		return boolean(All(conditions...))
	}
	return boolean(Any(conditions...))
}

func (s scope) cases(n *node) Term {
	var conditions []string
	var results []Term
	for i, arg := range n.args {
		if i%2 == 0 && i < len(n.args)-1 {
			conditions = append(conditions, s.condition(arg))
		} else {
			results = append(results, s.compile(arg))
		}
	}
	s.row.Query.at = n.at
	whole := s.row.Query.unify(results)
	var sql strings.Builder
	for i, condition := range conditions {
		sql.WriteString(" WHEN " + condition + " THEN " + results[i].sql)
	}
	whole.sql = "CASE" + sql.String() + " ELSE " + results[len(conditions)].sql + " END"
	return whole
}
