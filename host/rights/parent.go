package rights

import (
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// CheckParents says why entities cannot inherit shares through the last of the references.
func CheckParents(m *model.Model, parents []PropertyName) error {
	r := Bind(m, &Policy{Parents: parents[:len(parents)-1]}, nil)
	if err := r.addParent(parents[len(parents)-1]); err != nil {
		return err
	}
	return nil
}

func (r *Rights) addParent(name PropertyName) *abi.Error {
	schema := expr.Schema{Model: r.model, Sight: expr.Everything{}}
	t, err := schema.Type(name.Type)
	if err != nil {
		return err
	}
	p, err := schema.Property(t, name.Property)
	if err != nil {
		return err
	}
	parent := p.Reference
	if parent == nil || len(parent.Properties) != 1 {
		return abi.Errorf(abi.CodeInvalid, "`%s` on %s is not a reference of one property", p.Name, t.Name)
	}
	if parent.To != t && slices.Contains(r.ancestry(parent.To), t) {
		return abi.Errorf(abi.CodeInvalid, "%s already inherits from %s", parent.To.Name, t.Name).WithHint("a type may be its own parent, but two types cannot be each other's")
	}
	r.parents[t] = parent
	return nil
}

// ancestry returns a type and those that it inherits from.
func (r *Rights) ancestry(t *model.EntityType) []*model.EntityType {
	if parent := r.parents[t]; parent != nil && parent.To != t {
		return append(r.ancestry(parent.To), t)
	}
	return []*model.EntityType{t}
}

// sharedParent is [View.Shared] for the row's parent.
func (v *View) sharedParent(t *model.EntityType, low, high Level) expr.Guard {
	parent, inherits := v.rights.parents[t]
	if parent == nil {
		// With the way to the parent lost, any entity may be one that was closed.
		if inherits && low == NoAccess && slices.ContainsFunc(v.rights.barred, v.is) {
			return func(*expr.Row) string { return expr.True }
		}
		return nil
	}
	shared := v.sharedDirectly(t, low, high)
	if parent.To != t {
		shared = v.Shared(parent.To, low, high)
	}
	if shared == nil {
		return nil
	}
	return func(row *expr.Row) string {
		q, from, to := row.Query, parent.Properties[0], parent.Targets[0]
		above := q.From(expr.Everything{}, parent.To)
		condition := above.Meets(shared)
		parents := "SELECT " + above.Stored(to) + " FROM " + above.Tables() + " WHERE " + condition
		if parent.To == t {
			below := q.From(expr.Everything{}, t)
			parents = "WITH RECURSIVE _cellarer_line(k) AS (" + parents + " UNION SELECT " + below.Stored(to) + " FROM " + below.Tables() +
				" JOIN _cellarer_line l ON " + below.Stored(from) + " = l.k) SELECT k FROM _cellarer_line"
		}
		return "(" + row.Stored(from) + " IN (" + parents + "))"
	}
}
