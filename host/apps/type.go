package apps

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
)

// The types of properties that only an attached source has.
const (
	UUIDType   model.PropertyType = "uuid"
	BinaryType model.PropertyType = "binary"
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

// Property is a property as a caller knows it.
type Property struct {
	Name        string             `json:"name"`
	Label       string             `json:"label"`
	Description string             `json:"description,omitempty"`
	Type        model.PropertyType `json:"type"`
	// References is the type whose `_id` a reference holds. A reference by other
	// properties than the target's key has the type of its values.
	References   string          `json:"references,omitempty"`
	Choices      []Choice        `json:"choices,omitempty"`
	Scale        *int            `json:"scale,omitempty"`
	Length       int             `json:"length,omitempty"`
	Default      json.RawMessage `json:"default,omitempty"`
	List         bool            `json:"list,omitempty"`
	Multilingual bool            `json:"multilingual,omitempty"`
	Key          bool            `json:"key,omitempty"`
	// Required says that it cannot be null, and Automatic that a new entity gets a value if it is given none.
	Required  bool `json:"required,omitempty"`
	Automatic bool `json:"automatic,omitempty"`
	// Masked says that the caller sees its value on no entity.
	Masked bool `json:"masked,omitempty"`
	// Creatable and Updatable say that the caller may set it on some new and on some existing entities.
	Creatable bool `json:"creatable,omitempty"`
	Updatable bool `json:"updatable,omitempty"`
}

// Choice is one of the values that a choice allows.
type Choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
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

func (s *sight) typeDesign(t *model.EntityType) *model.TypeDesign {
	said := first(s.design.Types, func(d *model.TypeDesign) bool { return d.Name == t.Name })
	return cmp.Or(said, &model.TypeDesign{Element: model.Element{Name: t.Name}})
}

func (s *sight) propertyDesign(p *model.Property) *model.PropertyDesign {
	said := first(s.design.Properties, func(d *model.PropertyDesign) bool { return d.Name == p.Name && d.EntityType == p.Owner.Name })
	return cmp.Or(said, &model.PropertyDesign{Element: model.Element{Name: p.Name}})
}

func (s *sight) describe(t *model.EntityType) *Type {
	design, can := s.typeDesign(t), s.can(t)
	described := &Type{
		Name: t.Name, Label: s.label(&design.Element), Description: design.Description.In(s.language, t.Description),
		View: t.View, Searchable: s.Searchable(t) != nil,
		CanRead: can&rights.Read != 0, CanCreate: can&rights.Create != 0, CanUpdate: can&rights.Update != 0, CanDelete: can&rights.Delete != 0,
	}
	for _, p := range inOrder(s.Properties(t), func(p *model.Property) int { return s.propertyDesign(p).Position }) {
		described.Properties = append(described.Properties, s.describeProperty(p, can))
	}
	described.Key = model.Names(slices.DeleteFunc(slices.Clone(t.Key), func(p *model.Property) bool { return !s.Has(p) }))
	return described
}

func (s *sight) describeProperty(p *model.Property, can rights.Actions) *Property {
	design := s.propertyDesign(p)
	d := &Property{
		Name: p.Name, Label: s.label(&design.Element), Description: design.Description.In(s.language, p.Description),
		Type: s.typeOf(p), List: p.Type.List || design.List, Multilingual: design.Multilingual,
		Key: slices.Contains(p.Owner.Key, p), Masked: !s.Shows(p),
	}
	d.Required, d.Automatic = p.Required || design.Required || d.Key, p.HasDefault || p.Assigned() || design.Default != nil
	if !d.Masked {
		d.Default = design.Default
	}
	switch d.Type {
	case model.ReferenceType:
		d.References = p.Reference.To.Name
		if design.Label == nil { // CustomerId shows a customer, and no id
			d.Label = strings.TrimSuffix(d.Label, " id")
		}
	case model.ChoiceType:
		d.Choices = s.choices(p, design)
	case model.TextType:
		d.Length = cmp.Or(design.Length, p.Length)
	case model.DecimalType:
		if p.Type.Scale != value.FreeScale {
			d.Scale = &p.Type.Scale
		}
	}
	if !p.Computed && d.Type != model.CounterType && d.Type != model.FormulaType {
		numbered := d.Key && d.Automatic && len(p.Owner.Key) == 1 && p.Reference == nil
		d.Creatable, d.Updatable = !numbered && s.sets(can&rights.Create, p), !d.Key && s.sets(can&rights.Update, p)
	}
	return d
}

func (s *sight) sets(action rights.Actions, p *model.Property) bool {
	_, barred := s.view.Allows(action, p.Owner, []*model.Property{p})
	return barred == nil
}

// holdsID reports whether the caller can follow a property to an entity that has its value as `_id`.
func (s *sight) holdsID(p *model.Property) bool {
	return s.Follows(p.Reference) && len(p.Reference.Targets) == 1 && slices.Equal(p.Reference.Targets, p.Reference.To.Key)
}

func (s *sight) typeOf(p *model.Property) model.PropertyType {
	switch said := s.propertyDesign(p).Type; {
	case s.holdsID(p):
		return model.ReferenceType
	case said != "" && said != model.ReferenceType:
		return said
	case p.Choices != nil:
		return model.ChoiceType
	case p.Type.Kind == model.Any:
		return model.TextType
	}
	return model.PropertyType(p.Type.Kind.String())
}

func (s *sight) choices(p *model.Property, design *model.PropertyDesign) (choices []Choice) {
	for _, c := range design.Choices {
		choices = append(choices, Choice{c.Value, c.Label.In(s.language, c.Value)})
	}
	if choices == nil {
		for _, v := range p.Choices {
			choices = append(choices, Choice{v, v})
		}
	}
	return choices
}
