package expr

import (
	"slices"
	"strings"

	"cellarer/host/model"
)

// related compiles a look at the entities that refer to the row, or that a list of its own refers to.
func (r *Row) related(n *node) Term {
	q := r.Query
	child, linked := r.relatives(n)
	if child == nil {
		return nullTerm
	}
	r.reads++
	child.outer = r
	condition := All(linked, child.Readable(), scope{row: child}.filter(n.args[0]))
	if n.kind == nodeExists {
		return boolean("EXISTS (SELECT 1 FROM " + child.Tables() + " WHERE " + condition + ")")
	}
	folds := &subqueryFolds{query: q}
	measure := scope{row: child, groups: folds}.compile(n.args[1])
	if q.at = n.at; folds.count == 0 {
		return q.invalid("write it as in (sum(Total) from Invoice)", "there must be count, sum, avg, min or max before `from`")
	}
	return Term{Type: measure.Type, approximate: measure.approximate, sql: "(SELECT " + measure.sql + " FROM " + child.Tables() + " WHERE " + condition + ")"}
}

// relatives starts a row for the related entities, with the condition that ties it to this one. It is nil after an error.
func (r *Row) relatives(n *node) (child *Row, linked string) {
	q, name := r.Query, strings.Join(n.path, ".")
	if list := r.Type.Property(name, r.Has); n.text == "" && r.FollowsItems(list) {
		child = q.From(r.Sight, list.Items)
		return child, child.listedIn(r.Term(list))
	}
	t, err := r.Schema.Type(name)
	if err != nil {
		q.invalid(err.Hint, "%s", err.Message)
		return nil, ""
	}
	ways, lists := r.waysFrom(t, n.text), r.listsFrom(t, n.text)
	child = q.From(r.Sight, t)
	switch {
	case len(ways) == 1: // a list that is added later leaves such an expression its meaning
		return child, link(ways[0], child, r)
	case len(ways) == 0 && len(lists) == 1:
		return child, r.listedIn(child.Term(lists[0]))
	}
	r.noSingleWay(t, n.text)
	return nil, ""
}

// listsFrom is [Row.waysFrom] for lists of references.
func (r *Row) listsFrom(t *model.EntityType, via string) (lists []*model.Property) {
	for _, p := range r.Type.ListReferrers {
		if p.Owner == t && r.FollowsItems(p) && (via == "" || t.Property(via, r.Has) == p) {
			lists = append(lists, p)
		}
	}
	return lists
}

// waysFrom returns the references from a type to the row's, through via if it is given.
func (r *Row) waysFrom(t *model.EntityType, via string) (ways []*model.Reference) {
	through := t.Property(via, r.Has)
	for _, way := range r.Type.AllReferrers() {
		if way.From == t && r.Follows(way) && (via == "" || slices.Contains(way.Properties, through)) {
			ways = append(ways, way)
		}
	}
	return ways
}

func (r *Row) noSingleWay(t *model.EntityType, via string) Term {
	var choices []string
	for _, way := range r.waysFrom(t, "") {
		choices = append(choices, "`"+Spell(t.Name)+" via "+Spell(way.Properties[len(way.Properties)-1].Name)+"`")
	}
	for _, p := range r.listsFrom(t, "") {
		choices = append(choices, "`"+Spell(t.Name)+" via "+Spell(p.Name)+"`")
	}
	switch cure := "write " + strings.Join(choices, " or "); {
	case choices == nil:
		return r.Query.invalid("get_entity_type lists the types that do; nest one exists(…) in another to go further. "+
			"Where no reference joins them, read the values first and filter with `in :values`", "%s does not refer to %s", t.Name, r.Type.Name)
	case via != "":
		return r.Query.invalid(cure, "`%s` does not name one way from %s to %s", via, t.Name, r.Type.Name)
	default:
		return r.Query.invalid(cure, "%s refers to %s in more than one way", t.Name, r.Type.Name)
	}
}

// subqueryFolds leaves aggregates to the engine.
type subqueryFolds struct {
	query *Query
	count int
}

func (*subqueryFolds) known(*node) (Term, bool) { return Term{}, false }

func (s *subqueryFolds) fold(f fold) Term {
	s.count++
	f.result.sql = f.sql(s.query)
	return f.result
}
