package rights

import (
	"cmp"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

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

// Check returns a new grant as it is to be stored, or says why it would give nothing.
func Check(m *model.Model, grant Grant) (Grant, error) {
	if grant.Type != abi.AllTypes {
		t, err := expr.Schema{Model: m, Sight: expr.Everything{}}.Type(grant.Type)
		if err != nil {
			return grant, err
		}
		grant.Type = t.Name
	}
	grant.Covers = nil
	for _, t := range m.Types {
		for _, name := range grant.restricted() {
			if grant.Type == abi.AllTypes && len(t.Namesakes(name)) > 0 {
				grant.Covers = append(grant.Covers, PropertyName{t.Name, name})
			}
		}
	}
	if _, err := bindGrant(m, grant); err != nil {
		return grant, err
	}
	return grant, nil
}

// Problem says why a stored grant no longer gives what it did, or is empty. With a type, it speaks of that alone.
func Problem(m *model.Model, grant Grant, of *model.EntityType) string {
	if _, err := bindGrant(m, grant); err != nil {
		return err.Message
	}
	for _, t := range m.Types {
		if err := grant.uncovered(t); err != nil && (of == nil || of == t) {
			return err.Message
		}
	}
	return ""
}

func (g Grant) restricted() []string { return slices.Concat(g.Hide, g.Mask, g.ReadOnly) }

func (g Grant) uncovered(t *model.EntityType) *abi.Error {
	for _, name := range g.Covers {
		if name.Type == t.Name && len(t.Namesakes(name.Property)) == 0 {
			return abi.Errorf(abi.CodeInvalid, "no property `%s` on %s", name.Property, t.Name)
		}
	}
	return nil
}

// storedType finds a type by the very name that was stored. A looser match
// could pass rights on to a namesake when the type itself is dropped.
func storedType(m *model.Model, name string) *model.EntityType {
	return m.Type(name, func(t *model.EntityType) bool { return t.Name == name })
}

// bindGrant binds a grant to each type that it applies to. A grant on all types
// applies to those that its rule fits.
func bindGrant(m *model.Model, grant Grant) (map[*model.EntityType]*boundGrant, *abi.Error) {
	schema, types := expr.Schema{Model: m, Sight: expr.Everything{}}, m.Types
	if grant.Type != abi.AllTypes {
		t := storedType(m, grant.Type)
		if t == nil {
			return nil, abi.Errorf(abi.CodeNotFound, "no entity type `%s`", grant.Type)
		}
		types = []*model.EntityType{t}
	}
	rule, err := parseRule(grant.Where)
	if err != nil {
		return nil, err
	}
	if err := checkNames(schema, types, grant.restricted()); err != nil {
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
	if err := g.uncovered(t); err != nil {
		return err
	}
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
