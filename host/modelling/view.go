package modelling

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"

	"cellarer/host/ddl"
	"cellarer/host/exactjson"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// view gives a model's elements to a caller, as items that can be written back.
type view struct {
	*survey

	source  store.Reader
	caller  *identity.Caller
	members []identity.Member
	// whole keeps images, and leaves out URLs.
	whole bool
}

// urlOf returns where people open a form or a view page: a path, if the caller came by no address.
func urlOf(caller *identity.Caller, key model.PartKey) string {
	if segment := map[model.PartKind]string{model.FormKind: "forms", model.ViewPageKind: "pages"}[key.Kind]; segment != "" {
		return address(caller, segment, key.ID)
	}
	return ""
}

func address(caller *identity.Caller, segment, name string) string {
	return caller.Origin + "/" + caller.Database + "/" + segment + "/" + url.PathEscape(name)
}

// formTypes returns the types that have a form.
func formTypes(design *model.Design) map[string]bool {
	types := map[string]bool{}
	for _, form := range design.Forms {
		types[form.EntityType] = true
	}
	return types
}

// described returns an element with placeholders for its images.
func described(part model.Part) model.Part {
	c, ok := part.(*model.Control)
	if !ok || c.Text == nil {
		return part
	}
	plain := *c
	plain.Text = model.Label{}
	for language, text := range c.Text {
		plain.Text[language] = richtext.Describe(text)
	}
	return &plain
}

func (v *view) item(part model.Part) abi.Item {
	key := part.PartKey()
	if v.whole {
		return itemOf(key.Kind, key.ID, part)
	}
	item := itemOf(key.Kind, key.ID, described(part))
	item.URL = urlOf(v.caller, key)
	return item
}

// settings returns an element's `set`, or nil if there is no such element.
func (v *view) settings(key model.PartKey) json.RawMessage {
	switch part := v.parts.Get(key); {
	case key.Kind == model.UserGroupKind:
		return exactjson.Encode(userGroupOf(elementOf(v.parts, key), v.members))
	case key.Kind == model.RightsGroupKind:
		return exactjson.Encode(rightsGroupOf(elementOf(v.parts, key), v.policy))
	case key.Kind == model.TypeKind && v.entityType(key.ID) != nil:
		return typeItem(v.entityType(key.ID)).Set
	case key.Kind == model.PropertyKind && v.propertyByID(key.ID) != nil:
		return exactjson.Encode(ddl.Said(v.propertyByID(key.ID)))
	case part != nil:
		return v.item(part).Set
	}
	return nil
}

// propertyByID tries each dot, since both names may hold one.
func (s *survey) propertyByID(id string) *model.Property {
	for at := range id {
		if id[at] != '.' {
			continue
		}
		if p := s.property(id[:at], id[at+1:]); p != nil {
			return p
		}
	}
	return nil
}

// appOf returns the app that an element is in. One with no place of its own is where its type or its screen is.
func (s *survey) appOf(part model.Part) string {
	place := func(p model.Place) string {
		if category := model.Find[*model.Category](s.parts, p.Category); category != nil {
			return category.App
		}
		return p.App
	}
	with := func(key model.PartKey) string { return s.appOf(s.parts.Get(key)) }
	switch part := part.(type) {
	case *model.App:
		return part.Name
	case *model.Category:
		return part.App
	case *model.TypeDesign:
		return place(part.Place)
	case *model.Form:
		return cmp.Or(place(part.Place), with(typeKey(part.EntityType)))
	case *model.ViewPage:
		return place(part.Place)
	case *model.Query:
		return cmp.Or(part.App, with(typeKey(part.EntityType)))
	case *model.Script:
		return with(typeKey(part.EntityType))
	case *model.Control:
		return with(screenOf(part))
	}
	return ""
}

// typeOf returns the type that a form, a query, a script or a form's control is for.
func (s *survey) typeOf(part model.Part) string {
	switch part := part.(type) {
	case *model.Form:
		return part.EntityType
	case *model.Query:
		return part.EntityType
	case *model.Script:
		return part.EntityType
	case *model.Control:
		return s.formType(part)
	}
	return ""
}

// scope is a part of the model.
type scope struct {
	types []*model.EntityType
	has   func(model.Part) bool
}

func (s *survey) everything() scope {
	return scope{s.model.Types, func(model.Part) bool { return true }}
}

// inApp takes the empty name for what is in no app.
func (s *survey) inApp(name string) scope {
	var group string
	if app := model.Find[*model.App](s.parts, name); app != nil {
		group = app.AppGroup
	}
	return scope{
		slices.DeleteFunc(slices.Clone(s.model.Types), func(t *model.EntityType) bool { return s.appOf(t.Design) != name }),
		func(part model.Part) bool {
			if g, ok := part.(*model.AppGroup); ok {
				return g.Name == group
			}
			return s.appOf(part) == name
		},
	}
}

func (s *survey) ofType(t *model.EntityType) scope {
	return scope{[]*model.EntityType{t}, func(part model.Part) bool { return s.typeOf(part) == t.Name }}
}

// items returns a scope's elements but for groups: first the apps, then the schema, then what is made of it.
func (v *view) items(in scope) []abi.Item {
	var places, schema, rest []abi.Item
	for _, t := range in.types {
		schema = append(append(append(schema, typeItem(t)), propertyItems(t)...), indexItems(t)...)
	}
	for part := range v.model.Design.Parts() {
		switch part.(type) {
		case *model.TypeDesign, *model.PropertyDesign, *model.UserGroup, *model.RightsGroup:
		case *model.AppGroup, *model.App, *model.Category:
			if in.has(part) {
				places = append(places, v.item(part))
			}
		default:
			if in.has(part) {
				rest = append(rest, v.item(part))
			}
		}
	}
	return slices.Concat(places, schema, rest)
}

func (v *view) known() known { return knownIn(v.model, v.policy, v.members) }

func (v *view) groupItems(kind model.PartKind) (items []abi.Item) {
	for _, id := range v.known().ids(kind) {
		items = append(items, abi.Item{Kind: string(kind), ID: id, Set: v.settings(model.PartKey{Kind: kind, ID: id})})
	}
	return items
}
