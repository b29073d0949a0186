package rights

import (
	"cmp"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Rights is a policy bound to a model. It never changes.
type Rights struct {
	model       *model.Model
	grants      map[*model.EntityType][]*boundGrant
	assignments []Assignment
	parents     map[*model.EntityType]*model.Reference
	shares      map[*model.EntityType][]ShareKind
}

// treatment is what a grant does with a property.
type treatment uint8

const (
	writable treatment = iota
	readOnly
	masked
	hidden
)

type boundGrant struct {
	Grant
	rule       *expr.Expression
	treatments map[*model.Property]treatment
}

// Bind binds a policy to a model. shares says who has shares on which types. A
// grant that no longer fits the model gives nothing: if a column that it hides
// has been renamed, the new name must not show.
func Bind(m *model.Model, policy *Policy, shares []ShareKind) *Rights {
	r := &Rights{
		model: m, assignments: policy.Assignments, grants: map[*model.EntityType][]*boundGrant{},
		parents: map[*model.EntityType]*model.Reference{}, shares: map[*model.EntityType][]ShareKind{},
	}
	for _, grant := range policy.Grants {
		bound, _ := bindGrant(m, grant)
		for t, g := range bound {
			r.grants[t] = append(r.grants[t], g)
		}
	}
	for _, name := range policy.Parents {
		_ = r.addParent(name) // one that no longer fits passes nothing on
	}
	for _, kind := range shares {
		if t := m.Type(kind.Type, nil); t != nil && len(t.Key) > 0 {
			r.shares[t] = append(r.shares[t], kind)
		}
	}
	return r
}

// Check returns a grant with its type's name as the model has it, or says why it would give nothing.
func Check(m *model.Model, grant Grant) (Grant, error) {
	bound, err := bindGrant(m, grant)
	if err != nil {
		return grant, err
	}
	for t := range bound {
		if grant.Type != abi.AllTypes {
			grant.Type = t.Name
		}
	}
	return grant, nil
}

// bindGrant binds a grant to each type that it applies to. A grant on all types
// applies to those that its rule fits.
func bindGrant(m *model.Model, grant Grant) (map[*model.EntityType]*boundGrant, *abi.Error) {
	schema, types := expr.Schema{Model: m, Sight: expr.Everything{}}, m.Types
	if grant.Type != abi.AllTypes {
		t, err := schema.Type(grant.Type)
		if err != nil {
			return nil, err
		}
		types = []*model.EntityType{t}
	}
	rule, err := parseRule(grant.Where)
	if err != nil {
		return nil, err
	}
	if err := checkNames(schema, types, slices.Concat(grant.Hide, grant.Mask, grant.ReadOnly)); err != nil {
		return nil, err
	}
	bound := map[*model.EntityType]*boundGrant{}
	var firstMisfit *abi.Error
	for _, t := range types {
		g := &boundGrant{Grant: grant, rule: rule}
		if misfit := g.fit(m, t); misfit != nil {
			firstMisfit = cmp.Or(firstMisfit, misfit)
		} else {
			bound[t] = g
		}
	}
	if len(bound) == 0 {
		return nil, firstMisfit
	}
	return bound, nil
}

func parseRule(source string) (*expr.Expression, *abi.Error) {
	if source == "" {
		return nil, nil
	}
	return expr.Parse("the row rule", source)
}

// checkNames demands that each name is a property of one of the types at least.
func checkNames(schema expr.Schema, types []*model.EntityType, names []string) *abi.Error {
	for _, name := range names {
		switch {
		case slices.ContainsFunc(types, func(t *model.EntityType) bool { return len(t.Namesakes(name)) > 0 }):
		case len(types) == 1:
			_, err := schema.Property(types[0], name)
			return err
		default:
			return abi.Errorf(abi.CodeInvalid, "no entity type has a property `%s`", name)
		}
	}
	return nil
}

func (g *boundGrant) fit(m *model.Model, t *model.EntityType) *abi.Error {
	g.treatments = map[*model.Property]treatment{}
	for treatment, names := range map[treatment][]string{readOnly: g.ReadOnly, masked: g.Mask, hidden: g.Hide} {
		for _, name := range names {
			for _, p := range t.Namesakes(name) {
				if treatment >= masked && slices.Contains(t.Key, p) {
					return abi.Errorf(abi.CodeInvalid, "`%s` is part of the key of %s, which `_id` shows", p.Name, t.Name).WithHint("a key cannot be hidden or masked")
				}
				g.treatments[p] = max(g.treatments[p], treatment)
			}
		}
	}
	if g.rule == nil {
		return nil
	}
	_, err := expr.NewQuery(m, expr.Context{}).From(expr.Everything{}, t).Rule(g.rule)
	return err
}

// guard returns the grant's row rule, or nil if it has none.
func (g *boundGrant) guard() expr.Guard {
	if g.rule == nil {
		return nil
	}
	return func(row *expr.Row) string {
		condition, _ := row.Rule(g.rule)
		return condition
	}
}
