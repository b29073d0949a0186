package expr

import (
	"slices"
	"strings"

	"cellarer/host/model"
)

// related compiles a look at the entities that refer to the row.
func (r *Row) related(n *node) Term {
	q := r.Query
	t, err := r.Schema.Type(strings.Join(n.path, "."))
	if err != nil {
		return q.invalid(err.Hint, "%s", err.Message)
	}
	ways := r.waysFrom(t, n.text)
	if len(ways) != 1 {
		return r.noSingleWay(t, n.text)
	}
	r.reads++
	child := q.From(r.Sight, t)
	child.outer = r
	condition := All(link(ways[0], child, r), child.Readable(), scope{row: child}.filter(n.args[0]))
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
	switch cure := "write " + strings.Join(choices, " or "); {
	case choices == nil:
		return r.Query.invalid("get_entity_type lists the types that do; nest one exists(…) in another to go further", "%s does not refer to %s", t.Name, r.Type.Name)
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
