package modelling

import (
	"context"
	"slices"

	"cellarer/host/ddl"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// saidType is a [model.TypeDesign] that can also say that there is no key.
type saidType struct {
	model.TypeDesign

	Key []string `json:"key,omitzero"`
}

func sayType(t *model.EntityType) *saidType {
	said := &saidType{TypeDesign: *t.Design}
	said.Name, said.View = t.Name, t.View
	if said.Description == nil && t.Description != "" {
		said.Description = model.Label{model.DefaultLanguage: t.Description}
	}
	if key := model.Names(t.Key); !t.View && !slices.Equal(key, []string{model.DefaultKey}) {
		said.Key = key
	}
	return said
}

func typeItem(t *model.EntityType) abi.Item { return itemOf(model.TypeKind, t.Name, sayType(t)) }

// createTypes makes the new types, each with all the properties that the call gives it.
func (s *schemaWork) createTypes(ctx context.Context, items []*item) error {
	concerned := only(items, opCreate, model.TypeKind)
	if len(concerned) == 0 {
		return nil
	}
	types := make([]*ddl.NewType, len(concerned))
	for i, it := range concerned {
		said, err := merge[saidType](it, nil)
		switch {
		case err != nil:
		case said.View:
			err = invalid("make it in the database itself, or make a saved query", "a view cannot be created")
		default:
			err = s.checkWritable()
		}
		if err != nil {
			return it.fail(err)
		}
		types[i] = &ddl.NewType{Name: it.id, Key: said.Key}
		s.created[it.id] = types[i]
		s.design.Put(&said.TypeDesign)
	}
	s.removeProperties(func(typeName string) bool { return s.created[typeName] != nil }) // of namesakes that another program has dropped
	for _, it := range only(items, opCreate, model.PropertyKind) {
		if n := s.created[it.text("entity_type")]; n != nil {
			d, err := newProperty(it)
			if err != nil {
				return it.fail(err)
			}
			n.Properties, concerned = append(n.Properties, d), append(concerned, it)
			s.design.Put(d)
		}
	}
	if err := s.editor.CreateTypes(ctx, types); err != nil {
		return blame(concerned, err)
	}
	return nil
}

// removeProperties takes out of the design what is said of some types' properties.
func (s *schemaWork) removeProperties(of func(typeName string) bool) {
	for _, d := range s.design.Design().Properties {
		if of(d.EntityType) {
			s.design.Remove(d.PartKey())
		}
	}
}

func (s *schemaWork) updateType(ctx context.Context, it *item) error {
	t, err := s.editor.Type(ctx, it.id)
	if err != nil {
		return err
	}
	old := sayType(t)
	if stored := model.Find[*model.TypeDesign](s.design, it.id); stored != nil { // an earlier item may have changed it
		old.Element, old.Place, old.Title = stored.Element, stored.Place, stored.Title
	}
	said, err := merge(it, old)
	if err != nil {
		return err
	}
	if said.Key == nil && !t.View {
		said.Key = []string{model.DefaultKey}
	}
	if said.View != t.View || !t.View && !slices.Equal(said.Key, model.Names(t.Key)) {
		return invalid("make a new type, and copy the entities to it", "`key` and `view` cannot be changed")
	}
	if said.View = false; it.set["description"] == nil && t.Design.Description == nil && old.Description.In("", "") == t.Description {
		said.Description = nil // the source's comment goes on speaking
	}
	s.design.Put(&said.TypeDesign)
	return nil
}

func (s *schemaWork) deleteTypes(ctx context.Context, items []*item) error {
	if len(items) == 0 {
		return nil
	}
	var names []string
	for _, it := range items {
		names = append(names, it.id)
	}
	err := s.checkWritable()
	if err == nil {
		err = s.editor.DropTypes(ctx, names)
	}
	if err != nil {
		return blame(items, err)
	}
	for _, it := range items {
		s.design.Remove(it.key())
	}
	s.removeProperties(func(typeName string) bool { return s.dropped[typeName] })
	s.policy.Grants = slices.DeleteFunc(s.policy.Grants, func(g rights.Grant) bool { return s.dropped[g.Type] })
	for i, g := range s.policy.Grants {
		s.policy.Grants[i].Covers = slices.DeleteFunc(g.Covers, func(name rights.PropertyName) bool { return s.dropped[name.Type] })
	}
	return nil
}
