package expr

import (
	"strings"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// IDName is the name under which every entity has its id.
const IDName = "_id"

// resolve follows a path to its last row and property. The property is nil for
// `_id` and `_label`. keys is what remains of a path that goes into a JSON property.
func (r *Row) resolve(n *node) (row *Row, p *model.Property, keys []string, err *abi.Error) {
	row, path := r.start(n.path)
	row.reads++
	if len(path) > MaxHops+1 {
		return nil, nil, nil, abi.Errorf(abi.CodeLimit, "the path follows more than %d references", MaxHops)
	}
	for {
		if p, err = row.Property(row.Type, path[0]); err != nil {
			if len(path) == 1 && (strings.EqualFold(path[0], IDName) || strings.EqualFold(path[0], LabelName)) {
				return row, nil, nil, nil
			}
			return nil, nil, nil, row.explainMissing(err, n, path)
		}
		path = path[1:]
		switch {
		case len(path) == 0 || p.Type.Kind == model.JSON && !p.Type.List:
			return row, p, path, nil
		case row.FollowsItems(p):
			return nil, nil, nil, abi.Errorf(abi.CodeInvalid, "`%s` on %s is a list of references, so nothing can follow its dot", p.Name, row.Type.Name).
				WithHint("write exists(%[1]s where …), (sum(…) from %[1]s) or label(%[1]s)", Spell(p.Name))
		case !row.Follows(p.Reference):
			return nil, nil, nil, abi.Errorf(abi.CodeInvalid, "`%s` on %s is not a reference, so nothing can follow its dot", p.Name, row.Type.Name).
				WithHint("get_entity_type shows which properties are references")
		}
		row = row.Follow(p.Reference)
	}
}

// start finds the row on which a path begins: this one or, as in SQL, one
// further out. The path may begin with that row's type.
func (r *Row) start(path []string) (*Row, []string) {
	for row := r; row != nil; row = row.outer {
		if row.Type.Property(path[0], row.Has) != nil {
			return row, path
		}
		if len(path) > 1 && strings.EqualFold(path[0], row.Type.Name) {
			return row, path[1:]
		}
	}
	return r, path
}

// explainMissing gives the cure for the two usual mistakes that are no misspelling.
func (r *Row) explainMissing(err *abi.Error, n *node, rest []string) *abi.Error {
	if t := r.Model.Type(rest[0], r.Sight.Sees); t != nil && len(rest) > 1 {
		for _, way := range t.AllReferrers() {
			if way.From == r.Type && r.Follows(way) {
				return err.WithHint("did you mean `%s.%s`?", Spell(way.Properties[0].Name), rest[1])
			}
		}
		if len(r.waysFrom(t, "")) > 0 {
			return err.WithHint("many may refer to one %[1]s: write exists(%[2]s where …) or (sum(…) from %[2]s)", r.Type.Name, Spell(t.Name))
		}
	}
	if n.marked && len(n.path) == 1 {
		return err.WithHint("text goes in 'single quotes'; if it is a name, %s", err.Hint)
	}
	return err
}

func (r *Row) path(n *node) Term {
	row, p, keys, err := r.resolve(n)
	switch {
	case err != nil:
		return r.Query.Fail(err)
	case p == nil && strings.EqualFold(n.path[len(n.path)-1], LabelName):
		return row.Label()
	case p == nil:
		return row.ID()
	case len(keys) > 0:
		return r.Query.member(row.Term(p), keys)
	}
	return row.Term(p)
}
