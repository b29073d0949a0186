package expr

import (
	"regexp"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
)

// bound is one side of a comparison, with the operator that leads to it.
type bound struct {
	operator string
	term     Term
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// equal takes `= null` as `is null`, since that is all that anyone means by it.
func (q *Query) equal(a, b Term, filtering bool) string {
	switch {
	case a.isNull() && b.isNull():
		return True
	case b.isNull():
		return "(" + a.asStored() + " IS NULL)"
	case a.isNull():
		return q.equal(b, a, filtering)
	}
	return q.compare(a, filtering, bound{"=", b})
}

// compare returns the condition that subject is within all the bounds.
func (q *Query) compare(subject Term, filtering bool, bounds ...bound) string {
	if first := bounds[0]; len(bounds) == 1 && subject.constant && !first.term.constant {
		return q.compare(first.term, filtering, bound{mirrored[first.operator], subject})
	}
	conditions := make([]string, len(bounds))
	for i, b := range bounds {
		kind := q.comparedAs(subject, b.term)
		bounds[i].term = q.as(b.term, kind)
		conditions[i] = q.test(q.as(subject, kind), bounds[i])
	}
	if filtering && !q.postgres && subject.bare {
		return q.narrow(subject, bounds, All(conditions...))
	}
	return All(conditions...)
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// comparedAs is common, but for text beside a literal date: sources keep dates
// in text columns, and those too must compare rightly.
func (q *Query) comparedAs(a, b Term) model.Kind {
	if a.isLoose() && b.is(model.Text) && b.constant && isoDate.MatchString(b.literal.Text) && spells(b.literal, model.Date) && !a.constant {
		return model.DateTime
	}
	return q.common(a, b)
}

// test compares two terms of one family.
func (q *Query) test(a Term, b bound) string {
	operator, other := b.operator, b.term
	switch {
	case a.is(model.DateTime) && other.is(model.Date) && other.constant && !other.isNull():
		return q.withinDay(a, b)
	case a.isTime() && a.Type.Kind != other.Type.Kind:
		a, other = q.day(a), q.day(other)
	case a.is(model.Text) && operator != "=":
		a.sql = q.inOrder(a)
	case a.isNumber():
		a, other = q.settle(a), q.settle(other)
		if q.postgres && (a.is(model.Float) || other.is(model.Float)) && !other.constant {
			// Otherwise the decimal would be cast to a float, which can overflow.
			a.sql, other.sql = q.exact(a), q.exact(other)
		}
	}
	return "(" + a.sql + " " + operator + " " + other.sql + ")"
}

// withinDay compares a date-time with the whole of a day, in a way that an index can serve.
func (q *Query) withinDay(a Term, b bound) string {
	from := func(operator string, days int64) string {
		return "(" + a.sql + " " + operator + " " + q.constant(dateTimeType, value.Integer(b.term.literal.Int+days*value.Day)).sql + ")"
	}
	switch b.operator {
	case "=":
		return All(from(">=", 0), from("<", 1))
	case "<=":
		return from("<", 1)
	case ">":
		return from(">=", 1)
	}
	return from(b.operator, 0)
}

// inOrder returns SQL that sorts alike on both engines: text by its code points.
func (q *Query) inOrder(t Term) string {
	switch {
	case t.is(model.Text):
		return "(" + t.sql + q.Pick(" COLLATE BINARY)", ` COLLATE "C")`)
	case t.Type.List || t.is(model.JSON):
		return q.inOrder(q.asText(t))
	}
	return q.settle(t).sql
}

func (s scope) in(n *node, filtering bool) Term {
	q := s.row.Query
	subject := s.compile(n.args[0])
	var items []Term
	for _, arg := range n.args[1:] {
		items = append(items, s.items(arg, n.marked)...)
	}
	q.at = n.at
	return boolean(q.oneOf(subject, items, filtering))
}

// items compiles an item of an `in` list. A parameter may be a list, and so may
// an attribute, with commas, where it stands for the whole list.
func (s scope) items(n *node, whole bool) (items []Term) {
	q := s.row.Query
	if n.kind == nodeUser && whole && q.context.User != nil {
		for item := range strings.SplitSeq(q.attribute(n.text), ",") {
			items = append(items, q.text(strings.TrimSpace(item)))
		}
		return items
	}
	list, ok := q.context.Params[n.text].([]any)
	if n.kind != nodeParam || !ok {
		return []Term{s.compile(n)}
	}
	for _, item := range list {
		if items = append(items, q.Literal(item)); q.err != nil {
			break
		}
	}
	return items
}

// oneOf is `=` with each item, joined by `or`. Plain literals become one SQL list.
func (q *Query) oneOf(subject Term, items []Term, filtering bool) string {
	var conditions, list []string
	var listed []Term
	listKind, size := model.Any, 0
	for _, item := range items {
		kind := q.comparedAs(subject, item)
		if item.constant && !item.isNull() && !kind.IsTime() && len(items) > 1 && (list == nil || kind == listKind) {
			item = q.as(item, kind)
			listKind, list, listed = kind, append(list, item.sql), append(listed, item)
			continue
		}
		conditions = append(conditions, q.equal(subject, item, filtering))
		if size += len(conditions[len(conditions)-1]); size > maxSQL {
			return q.tooLarge("the list is too long").sql
		}
	}
	if list != nil {
		exact := "(" + q.settle(q.as(subject, listKind)).sql + " IN (" + strings.Join(list, ", ") + "))"
		if filtering && !q.postgres && subject.bare {
			exact = q.narrowToList(subject, listed, exact)
		}
		conditions = append(conditions, exact)
	}
	return Any(conditions...)
}

func (q *Query) like(subject, pattern Term) Term {
	a, b := q.as(subject, model.Text).sql, q.as(pattern, model.Text).sql
	return boolean(q.Pick("cl_like("+a+", "+b+")", "("+q.knowingCase(a)+" ILIKE "+q.knowingCase(b)+" ESCAPE '')"))
}

// knowingCase gives PostgreSQL text a collation that knows all letters.
func (q *Query) knowingCase(sql string) string {
	return "(" + sql + " COLLATE " + q.model.Collation + ")"
}
