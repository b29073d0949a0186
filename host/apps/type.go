package apps

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
)

// Type is an entity type as a caller knows it.
type Type struct {
	Name        string   `json:"name"`
	Label       string   `json:"label"`
	Description string   `json:"description,omitempty"`
	Key         []string `json:"key,omitempty"`
	View        bool     `json:"view,omitempty"`
	// Searchable says that there are texts in which to look for words.
	Searchable bool `json:"searchable,omitempty"`
	// These say what the caller may do to some of its entities.
	CanRead    bool        `json:"can_read,omitempty"`
	CanCreate  bool        `json:"can_create,omitempty"`
	CanUpdate  bool        `json:"can_update,omitempty"`
	CanDelete  bool        `json:"can_delete,omitempty"`
	Properties []*Property `json:"properties"`
}

// Property finds a property, whatever its letter case, or returns nil.
func (t *Type) Property(name string) *Property {
	return cmp.Or(
		first(t.Properties, func(p *Property) bool { return p.Name == name }),
		first(t.Properties, func(p *Property) bool { return strings.EqualFold(p.Name, name) }))
}

// Type is get_app_type.
func (s *Service) Type(ctx context.Context, agent entities.Agent, args *Request) (*Type, error) {
	return look(ctx, s, agent, args.Language, func(s *sight) (*Type, error) {
		t, missing := s.Type(args.Name)
		if missing != nil {
			return nil, missing
		}
		return s.describe(t), nil
	})
}

// can returns what the caller may do to some entities of a type, with their scopes and in this database.
func (s *sight) can(t *model.EntityType) rights.Actions {
	can := s.view.Can(t)
	if !s.record.TakesWrites() || !s.caller.Scopes.Has(identity.ScopeWrite) || t.View || len(t.Key) == 0 && !t.RowID {
		can &= rights.Read
	}
	return can
}

// typeElement has the type's name even if nothing has been said of it.
func typeElement(t *model.EntityType) *model.Element {
	element := t.Design.Element
	element.Name = t.Name
	return &element
}

func (s *sight) describe(t *model.EntityType) *Type {
	can := s.can(t)
	described := &Type{
		Name: t.Name, Label: s.label(typeElement(t)), Description: t.Design.Description.In(s.language, t.Description),
		View: t.View, Searchable: s.Searchable(t) != nil,
		CanRead: can&rights.Read != 0, CanCreate: can&rights.Create != 0, CanUpdate: can&rights.Update != 0, CanDelete: can&rights.Delete != 0,
	}
	for _, p := range s.Properties(t) {
		described.Properties = append(described.Properties, s.describeProperty(p, can))
	}
	described.Key = model.Names(slices.DeleteFunc(slices.Clone(t.Key), func(p *model.Property) bool { return !s.Has(p) }))
	return described
}
