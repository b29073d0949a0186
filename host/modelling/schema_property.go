package modelling

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"cellarer/host/ddl"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

func propertyItems(t *model.EntityType) []abi.Item {
	items := make([]abi.Item, len(t.AllProperties()))
	for i, p := range t.AllProperties() {
		items[i] = itemOf(model.PropertyKind, propertyKey(p).ID, ddl.Said(p))
	}
	return items
}

func newProperty(it *item) (*model.PropertyDesign, error) {
	d, err := merge[model.PropertyDesign](it, nil)
	if err != nil {
		return nil, err
	}
	if d.Type == "" {
		return nil, oneOf(invalid("", "it has no `type`"), "", model.PropertyTypes)
	}
	if unfit := d.Check(); unfit != nil {
		return nil, unfit
	}
	return d, nil
}

func (s *schemaWork) addProperty(ctx context.Context, it *item) error {
	if s.created[it.text("entity_type")] != nil {
		return nil
	}
	d, err := newProperty(it)
	if err == nil && d.Type != model.FormulaType {
		err = s.checkWritable()
	}
	if err == nil {
		s.design.Remove(it.key()) // what was said of a namesake that another program has dropped
		err = s.editor.AddProperty(ctx, d)
	}
	if err == nil {
		s.design.Put(d)
	}
	return err
}

// owner returns the name of the type in a property's id, in which either name may have dots.
func (s *schemaWork) owner(id string) string {
	for at := strings.LastIndex(id, "."); at >= 0; at = strings.LastIndex(id[:at], ".") {
		if t := s.before.Type(id[:at], nil); s.created[id[:at]] != nil || t != nil && t.Name == id[:at] {
			return id[:at]
		}
	}
	return ""
}

func (s *schemaWork) property(ctx context.Context, id string) (*model.Property, error) {
	owner := s.owner(id)
	t, err := s.editor.Type(ctx, owner)
	if err != nil {
		return nil, err
	}
	if p := t.Property(id[len(owner)+1:], nil); p != nil {
		return p, nil
	}
	return nil, abi.Errorf(abi.CodeNotFound, "no property `%.200s`", id).WithHint("an earlier item has deleted it")
}

// retypes reports whether an update is to change the type of a column that was there before the call.
func (s *schemaWork) retypes(it *item) bool {
	owner := s.owner(it.id)
	t := s.before.Type(owner, nil)
	if t == nil {
		return false
	}
	p := t.Property(it.id[len(owner)+1:], nil)
	if p == nil || p.IsFormula() {
		return false
	}
	old := p.Said()
	d, err := merge(it, old)
	return err == nil && (d.Type != old.Type || d.List != old.List || d.Multilingual != old.Multilingual || !reflect.DeepEqual(d.Scale, old.Scale))
}

func (s *schemaWork) updateProperty(ctx context.Context, it *item) error {
	p, err := s.property(ctx, it.id)
	if err != nil {
		return err
	}
	old, stored := ddl.Said(p), model.Find[*model.PropertyDesign](s.design, it.id)
	if stored == nil {
		stored = &model.PropertyDesign{Element: model.Element{Name: p.Name}, EntityType: p.Owner.Name}
	}
	from := inherited(*old, model.PropertyType(it.text("type")))
	from.Element = stored.Element // an earlier item may have changed it
	d, err := merge(it, &from)
	if err != nil {
		return err
	}
	if ddl.SameShape(old, d) { // so the schema goes on speaking where it did
		worded := *stored
		worded.Element = d.Element
		s.design.Put(&worded)
		return nil
	}
	if unfit := d.Check(); unfit != nil {
		return unfit
	}
	if !p.IsFormula() {
		err = s.checkWritable()
	}
	if err == nil {
		err = s.editor.ChangeProperty(ctx, p, d)
	}
	if err == nil {
		s.design.Put(d)
	}
	return err
}

// inherited returns the settings that a property keeps when it is given a type.
func inherited(old model.PropertyDesign, to model.PropertyType) model.PropertyDesign {
	if to == "" || to == old.Type {
		return old
	}
	kept := model.PropertyDesign{Element: old.Element, EntityType: old.EntityType, Type: to}
	among := func(types ...model.PropertyType) bool { return slices.Contains(types, to) }
	if among(model.CounterType, model.FormulaType) {
		return kept
	}
	kept.Required = old.Required
	kept.Unique = old.Unique && !among(model.FileType, model.JSONType)
	kept.List = old.List && !among(model.RichTextType, model.FileType, model.JSONType, model.BinaryType, model.AnyType)
	if !among(model.FileType) {
		kept.Default = old.Default
	}
	if among(model.TextType, model.RichTextType) {
		kept.Length, kept.Multilingual = old.Length, old.Multilingual
	}
	return kept
}

func (s *schemaWork) deleteProperty(ctx context.Context, it *item) error {
	if s.dropped[s.owner(it.id)] {
		return nil
	}
	p, err := s.property(ctx, it.id)
	if err == nil && !p.IsFormula() {
		err = s.checkWritable()
	}
	if err == nil {
		err = s.editor.DropProperty(ctx, p)
	}
	s.design.Remove(it.key())
	return err
}
