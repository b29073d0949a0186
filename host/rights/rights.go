package rights

import (
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Rights is a policy bound to a model. It never changes.
type Rights struct {
	model  *model.Model
	policy *Policy
	grants map[*model.EntityType][]*boundGrant
	// parents has nil for a type whose reference to its parent has gone from the model.
	parents map[*model.EntityType]*model.Reference
	shares  map[*model.EntityType][]ShareKind
	// barred are all who have a noaccess share, of whatever type.
	barred []string
}

// Bind binds a policy to a model. shares says who has shares on which types. A
// grant that no longer fits the model gives nothing: if a column that it hides
// has been renamed, the new name must not show.
func Bind(m *model.Model, policy *Policy, shares []ShareKind) *Rights {
	r := &Rights{model: m, policy: policy, grants: map[*model.EntityType][]*boundGrant{}, parents: map[*model.EntityType]*model.Reference{}}
	for _, grant := range policy.Grants {
		bound, _ := bindGrant(m, grant)
		for t, g := range bound {
			r.grants[t] = append(r.grants[t], g)
		}
	}
	for _, name := range policy.Parents {
		if t := storedType(m, name.Type); t != nil && r.addParent(name) != nil {
			r.parents[t] = nil
		}
	}
	return r.WithShares(shares)
}

// WithShares returns the same grants with other shares.
func (r Rights) WithShares(shares []ShareKind) *Rights {
	r.shares, r.barred = map[*model.EntityType][]ShareKind{}, nil
	for _, kind := range shares {
		if t := storedType(r.model, kind.Type); t != nil && len(t.Key) > 0 {
			r.shares[t] = append(r.shares[t], kind)
		}
		if kind.Bars() {
			r.barred = append(r.barred, kind.Who)
		}
	}
	return &r
}

// Lapsed returns the caller's grants on a type that give nothing since its properties changed.
func (v *View) Lapsed(t *model.EntityType) (lapsed []Grant) {
	for _, g := range v.rights.policy.Grants {
		if (g.Type == t.Name || g.Type == abi.AllTypes) && v.Holds(g.To) && Problem(v.rights.model, g, t) != "" {
			lapsed = append(lapsed, g)
		}
	}
	return lapsed
}

// HasShares reports whether any entity of a type is shared with anyone.
func (r *Rights) HasShares(t *model.EntityType) bool { return len(r.shares[t]) > 0 }
