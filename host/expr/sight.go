package expr

import (
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// Sight is what one caller may see. No row or property is compiled without it.
type Sight interface {
	Sees(t *model.EntityType) bool
	// Rows says which entities of a type that is seen may be read.
	Rows(t *model.EntityType) Guard
	Property(p *model.Property) Access
}

// Guard compiles a condition on a row, which it sees in full. A nil Guard is always met.
type Guard func(row *Row) string

// Access says on which of the readable entities a property is shown, and on
// which of the others it is masked. With neither, it does not exist.
type Access struct {
	Shown, Masked     bool
	ShownIf, MaskedIf Guard
}

// Everything is the sight of a row rule, which may look at all the data.
type Everything struct{}

// Sees is always true.
func (Everything) Sees(*model.EntityType) bool { return true }

// Rows admits every entity.
func (Everything) Rows(*model.EntityType) Guard { return nil }

// Property shows every property.
func (Everything) Property(*model.Property) Access { return Access{Shown: true} }

// Schema is a model as one caller sees it.
type Schema struct {
	Model *model.Model
	Sight Sight
}

// Types returns the entity types that are seen.
func (s Schema) Types() []*model.EntityType {
	return slices.DeleteFunc(slices.Clone(s.Model.Types), func(t *model.EntityType) bool { return !s.Sight.Sees(t) })
}

// Type finds an entity type. One that is hidden is answered as one that does not exist.
func (s Schema) Type(name string) (*model.EntityType, *abi.Error) {
	if t := s.Model.Type(name, s.Sight.Sees); t != nil {
		return t, nil
	}
	if unquoted := strings.Trim(name, "\"`[] "); unquoted != name {
		return s.Type(unquoted)
	}
	const cure = "list_entity_types shows those that you may see"
	if name == "" {
		return nil, abi.Errorf(abi.CodeInvalid, "the entity type is missing").WithHint(cure)
	}
	var names []string
	for _, t := range s.Types() {
		names = append(names, t.Name)
	}
	return nil, suggest.For(abi.Errorf(abi.CodeNotFound, "no entity type `%s`", name).WithHint(cure), name, names)
}

// Has reports whether a property exists for the caller, if only masked.
func (s Schema) Has(p *model.Property) bool {
	access := s.Sight.Property(p)
	return access.Shown || access.Masked
}

// Shows reports whether the caller may see a property's value on any entity.
func (s Schema) Shows(p *model.Property) bool { return s.Sight.Property(p).Shown }

// Properties returns the properties of a type that exist for the caller.
func (s Schema) Properties(t *model.EntityType) []*model.Property {
	return slices.DeleteFunc(slices.Clone(t.AllProperties()), func(p *model.Property) bool { return !s.Has(p) })
}

// Property finds a property. One that is hidden is answered as one that does not exist.
func (s Schema) Property(t *model.EntityType, name string) (*model.Property, *abi.Error) {
	if p := t.Property(name, s.Has); p != nil {
		return p, nil
	}
	missing := abi.Errorf(abi.CodeInvalid, "no property `%s` on %s", name, t.Name).WithHint("get_entity_type lists its properties")
	return nil, suggest.For(missing, name, model.Names(s.Properties(t)))
}

// Follows reports whether a reference exists for the caller, who must see both its ends.
func (s Schema) Follows(r *model.Reference) bool {
	hidden := func(p *model.Property) bool { return !s.Shows(p) }
	return r != nil && s.Sight.Sees(r.From) && s.Sight.Sees(r.To) &&
		!slices.ContainsFunc(r.Properties, hidden) && !slices.ContainsFunc(r.Targets, hidden)
}
