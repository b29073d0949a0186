package modelling

import (
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// known has the ids of the elements that exist, under their keys in lower case.
type known map[model.PartKey][]string

// knownIn leaves out indexes, and what has been said of types and properties that are gone.
func knownIn(m *model.Model, policy *rights.Policy, members []identity.Member) known {
	k := known{}
	for _, t := range m.Types {
		k.add(typeKey(t.Name))
		for _, p := range t.AllProperties() {
			k.add(propertyKey(p))
		}
	}
	for part := range m.Design.Parts() {
		if key := part.PartKey(); key.Kind != model.TypeKind && key.Kind != model.PropertyKind {
			k.add(key)
		}
	}
	for _, key := range impliedGroups(policy, members) {
		if !k.has(key) {
			k.add(key)
		}
	}
	return k
}

func typeKey(name string) model.PartKey { return model.PartKey{Kind: model.TypeKind, ID: name} }

func propertyKey(p *model.Property) model.PartKey {
	return model.PartKey{Kind: model.PropertyKind, ID: p.Owner.Name + "." + p.Name}
}

func folded(key model.PartKey) model.PartKey {
	return model.PartKey{Kind: key.Kind, ID: model.FoldName(key.ID)}
}

func (k known) add(key model.PartKey) { k[folded(key)] = append(k[folded(key)], key.ID) }

func (k known) has(key model.PartKey) bool { return len(k[folded(key)]) > 0 }

// find returns an id as it is spelt. Letter case matters only between ids that differ in nothing else.
func (k known) find(key model.PartKey) (string, bool) {
	ids := k[folded(key)]
	if len(ids) == 0 || slices.Contains(ids, key.ID) {
		return key.ID, len(ids) > 0
	}
	return ids[0], true
}

// ids lists those of one kind.
func (k known) ids(kind model.PartKind) (ids []string) {
	for key, spellings := range k {
		if key.Kind == kind {
			ids = append(ids, spellings...)
		}
	}
	slices.Sort(ids)
	return ids
}

// need is find for an element that must exist.
func (k known) need(key model.PartKey) (string, error) {
	if id, ok := k.find(key); ok {
		return id, nil
	}
	missing := abi.Errorf(abi.CodeNotFound, "no %s `%.200s`", key.Kind, key.ID).WithHint("get_model gives the ids")
	ids := k.ids(key.Kind)
	if key.Kind == model.PropertyKind && !strings.Contains(key.ID, ".") {
		missing = missing.WithHint("a property's id is type.name")
		if at := slices.IndexFunc(ids, func(id string) bool { return strings.HasSuffix(model.FoldName(id), "."+model.FoldName(key.ID)) }); at >= 0 {
			return "", missing.WithHint("%s, such as `%s`", missing.Hint, ids[at])
		}
	}
	return "", suggest.For(missing, key.ID, ids)
}
