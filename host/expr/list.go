package expr

import (
	"cmp"
	"slices"
	"strings"

	"cellarer/host/model"
)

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
		if items = append(items, q.charge(q.Literal(item))); q.err != nil {
			break
		}
	}
	return items
}

// oneOf is `=` with each item, joined by `or`. Literals that are compared alike become one SQL list.
func (q *Query) oneOf(subject Term, items []Term, filtering bool) string {
	var conditions []string
	var lists [model.Binary + 1][]Term
	for _, item := range items {
		if q.err != nil {
			return False
		}
		if item.isDesignedList() {
			conditions = append(conditions, q.charge(boolean(q.hasItem(item, subject))).sql)
			continue
		}
		if !item.constant || item.isNull() || len(items) == 1 {
			conditions = append(conditions, q.charge(boolean(q.equal(subject, item, filtering))).sql)
			continue
		}
		kind := q.comparedAs(subject, item)
		if item = q.as(item, kind); kind.IsTime() {
			if subject.is(model.Date) {
				item = q.day(item)
			}
			kind = item.Type.Kind
		}
		lists[kind] = append(lists[kind], item)
	}
	for kind, list := range lists {
		if list != nil && q.err == nil {
			conditions = append(conditions, q.listed(subject, model.Kind(kind), list, filtering))
		}
	}
	return Any(conditions...)
}

// listed is the condition that subject, taken as a kind, is one of some literals.
func (q *Query) listed(subject Term, kind model.Kind, items []Term, filtering bool) string {
	t := q.settle(q.as(subject, kind))
	switch {
	case kind == model.Date:
		t = q.day(t)
	case kind == model.Text && t.stored == "":
		t.sql = q.inOrder(t)
	}
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = item.sql
	}
	exact := "(" + t.sql + " IN (" + strings.Join(list, ", ") + "))"
	switch {
	case !filtering || !subject.bare:
	case subject.isTime(): // an index can serve the range
		earlier := func(a, b Term) int { return cmp.Compare(a.literal.Int, b.literal.Int) }
		return All(q.compare(subject, true, bound{">=", slices.MinFunc(items, earlier)}, bound{"<=", slices.MaxFunc(items, earlier)}), exact)
	case !q.postgres:
		return q.narrowToList(subject, items, exact)
	}
	return exact
}
