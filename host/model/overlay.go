package model

import (
	"cmp"
	"fmt"
	"slices"

	"cellarer/host/store"
	"cellarer/host/value"
)

// The designs of what nothing has been said of.
var (
	silentType     = &TypeDesign{}
	silentProperty = &PropertyDesign{}
)

// Misfit is a part of the design that does not fit the schema, as after another program has changed that.
type Misfit struct {
	// Kind is entity_type or property.
	Kind    string `json:"kind"`
	ID      string `json:"id"`
	Problem string `json:"problem"`
}

// overlay lays the design over the schema. Where they disagree the schema is right, since it holds the data.
func (m *Model) overlay() {
	for _, d := range m.Design.Types {
		if t := m.exactType(d.Name); t != nil {
			t.adopt(d)
		} else {
			m.Misfits = append(m.Misfits, Misfit{"entity_type", d.Name, "its table is gone"})
		}
	}
	for _, d := range m.Design.Properties {
		if problem := m.place(d); problem != "" {
			m.Misfits = append(m.Misfits, Misfit{"property", d.ID(), problem})
		}
	}
	for _, t := range m.Types {
		t.listed = slices.Concat(t.Properties, t.Formulas)
		slices.SortStableFunc(t.listed, func(a, b *Property) int { return cmp.Compare(a.Design.Position, b.Design.Position) })
		for _, p := range t.Properties {
			if p.Items != nil {
				p.Items.ListReferrers = append(p.Items.ListReferrers, p)
			}
		}
	}
}

func (t *EntityType) adopt(d *TypeDesign) {
	if t.Design = d; d.Title != "" {
		t.Title = &Property{Name: "_label", Owner: t, Computed: true, Design: &PropertyDesign{Type: FormulaType, Formula: d.Title}}
	}
}

func (m *Model) exactType(name string) *EntityType {
	return m.Type(name, func(t *EntityType) bool { return t.Name == name })
}

// AllProperties returns the columns and the formulas, in the order in which people see them.
func (t *EntityType) AllProperties() []*Property {
	if t.listed == nil {
		return t.Properties
	}
	return t.listed
}

// place gives a design to its property, or says why it cannot.
func (m *Model) place(d *PropertyDesign) (problem string) {
	t := m.exactType(d.EntityType)
	if t == nil {
		return "its table is gone"
	}
	p := t.Property(d.Name, nil)
	switch {
	case d.Type == FormulaType && len(t.Namesakes(d.Name)) > 0:
		return "a column has taken the formula's name"
	case d.Type == FormulaType:
		p = &Property{Name: d.Name, Owner: t, Position: len(t.Properties) + 1 + len(t.Formulas), Computed: true, Design: d, squeezed: squeeze(d.Name)}
		t.Formulas = append(t.Formulas, p)
		if t.named == nil {
			t.named = map[string][]*Property{}
		}
		t.named[FoldName(p.Name)] = []*Property{p}
		return ""
	case p == nil || p.IsFormula():
		return "its column is gone"
	}
	if problem = m.fit(p, d); problem != "" {
		p.Design = &PropertyDesign{Element: d.Element, EntityType: d.EntityType}
	}
	return problem
}

// fit makes a column what its design says, if it can hold that.
func (m *Model) fit(p *Property, d *PropertyDesign) (problem string) {
	if d.Type == "" {
		p.Design = d
		return ""
	}
	if d.Type == FileType && m.Type(d.ID(), nil) != nil { // its attachments are kept under that name
		return fmt.Sprintf("a file property cannot share the name `%s` with an entity type", d.ID())
	}
	var target *EntityType
	var key *Property
	if d.Type == ReferenceType {
		if p.Reference != nil && !d.List {
			p.adopt(d)
			return ""
		}
		if target = m.exactType(d.References); target == nil || len(target.Key) != 1 {
			return fmt.Sprintf("`%s` is gone, or has no key of one property", d.References)
		}
		if key = target.Key[0]; d.List && key.Type.Kind != Integer && key.Type.Kind != Text && key.Type.Kind != UUID {
			return fmt.Sprintf("a list can refer only to a type whose key is an integer, a text or a UUID, and that of `%s` is none", target.Name)
		}
	}
	wanted := d.Column(m.Dialect, key)
	packed := d.List && m.Dialect == store.SQLite
	loose := m.Dialect == store.SQLite && p.Type.Kind == Any // which is all that a STRICT table has for most types
	if !loose && !p.holds(wanted.Type, packed) || slices.Contains(p.Owner.Key, p) && (packed || d.Multilingual || d.Type == FileType) {
		return fmt.Sprintf("its column is %s, where it should be %s", cmp.Or(p.Native, "of no type"), wanted.Native)
	}
	if packed || loose {
		p.Type, p.Length = wanted.Type, wanted.Length
	}
	switch p.adopt(d); {
	case d.Type == FileType:
		p.Owner.Files = append(p.Owner.Files, p)
	case target != nil && d.List:
		p.Items = target
	case target != nil: // the source does not know of it
		p.Reference = &Reference{From: p.Owner, To: target, Properties: []*Property{p}, Targets: target.Key, Inferred: true}
		target.inferredReferrers = append(target.inferredReferrers, p.Reference)
	}
	return ""
}

// holds reports whether the column can hold values of a type, which packed ones are as a JSON array.
func (p *Property) holds(wanted Type, packed bool) bool {
	if packed {
		return p.Type.Kind == JSON
	}
	return p.Type.Kind == wanted.Kind && p.Type.List == wanted.List
}

// Said returns all that the schema and the design say of a property, in the form that would make it again.
// A default that only the source knows is left out.
func (p *Property) Said() *PropertyDesign {
	d := *p.Design
	d.Name, d.EntityType, d.Type = p.Name, p.Owner.Name, p.PropertyType()
	if p.IsFormula() {
		return &d
	}
	if d.Description == nil && p.Description != "" {
		d.Description = Label{DefaultLanguage: p.Description}
	}
	if r := p.Reference; r != nil && p.Design.Type != ReferenceType && (r.Inferred || len(r.Properties) > 1) {
		d.Type = cmp.Or(p.Design.Type, PropertyType(p.Type.Kind.String()))
	} else if r != nil {
		d.References, d.OnDelete = r.To.Name, map[Reaction]string{Cascade: "cascade", SetNull: "set_null"}[r.OnDelete]
	}
	d.List, d.Required = p.Type.List, p.Required && d.Type != CounterType
	d.Unique = d.Type != CounterType && !slices.Equal(p.Owner.Key, []*Property{p}) && p.Owner.IsUnique([]*Property{p})
	switch {
	case d.Type == TextType && !d.Multilingual:
		d.Length = p.Length
	case d.Type == DecimalType && p.Type.Scale != value.FreeScale:
		d.Scale = new(p.Type.Scale)
	case d.Type == ChoiceType && d.Choices == nil:
		for _, choice := range p.Choices {
			d.Choices = append(d.Choices, Choice{Value: choice})
		}
	}
	return &d
}
