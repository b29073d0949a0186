package model

import (
	"cmp"

	"cellarer/host/store"
	"cellarer/host/value"
)

// storedKinds are what the column of each type holds. That of a reference holds what its target's key does.
var storedKinds = map[PropertyType]Kind{
	TextType: Text, RichTextType: Text, ChoiceType: Text, IntegerType: Integer, CounterType: Integer, DecimalType: Decimal,
	FloatType: Float, BooleanType: Boolean, DateType: Date, DateTimeType: DateTime, FileType: JSON, JSONType: JSON,
	UUIDType: UUID, BinaryType: Binary, AnyType: Any,
}

// kind is what the design's column holds, or each item of it.
func (d *PropertyDesign) kind() Kind {
	switch {
	case d.Multilingual:
		return JSON
	case d.Type == CounterType && d.Format != "":
		return Text
	}
	return storedKinds[d.Type]
}

// Column returns the column that holds a checked design, as a property of no
// type, or nil for a formula. key is the key of the type that a reference leads to.
//
// A list is an array in PostgreSQL and a JSON array in SQLite. A multilingual
// text is a JSON object of texts by language, and a file one that names its attachment.
func (d *PropertyDesign) Column(dialect store.Dialect, key *Property) *Property {
	if d.Type == FormulaType {
		return nil
	}
	stored := Type{Kind: d.kind()}
	switch {
	case d.Type == ReferenceType:
		stored = key.Type
	case d.Type == DecimalType:
		stored.Scale = *cmp.Or(d.Scale, new(value.FreeScale))
	case d.Type == AnyType && dialect == store.Postgres:
		stored.Kind = Text
	}
	p := Define(dialect, d.EntityType, nil, Definition{Name: d.Name, Type: stored}).Properties[0]
	if d.List {
		p.Native, p.Type.List = [...]string{"JSON", p.Native + "[]"}[dialect], true
	}
	p.Required = d.Required
	p.adopt(d)
	return p
}

// adopt takes on the limits of a design that fits the column.
func (p *Property) adopt(d *PropertyDesign) {
	p.Design = d
	if d.Length > 0 && (p.Length == 0 || d.Length < p.Length) {
		p.Length = d.Length
	}
	if len(d.Choices) > 0 {
		p.Choices = make([]string, len(d.Choices))
		for i, choice := range d.Choices {
			p.Choices[i] = choice.Value
		}
	}
}

// PropertyType returns the type that the design gives the property, or else the one that its column suggests.
func (p *Property) PropertyType() PropertyType {
	if p.Design.Type == ReferenceType || p.Reference != nil && (p.Design.Type == "" || !p.Reference.Inferred) {
		return ReferenceType
	}
	return p.PlainType()
}

// PlainType is [Property.PropertyType] for one who may not know that the property is a reference.
func (p *Property) PlainType() PropertyType {
	switch {
	case p.Design.Type != "" && p.Design.Type != ReferenceType:
		return p.Design.Type
	case p.Choices != nil:
		return ChoiceType
	}
	return PropertyType(p.Type.Kind.String())
}

// IsText reports whether the property's values, or its items, may be words.
func (p *Property) IsText() bool {
	return p.Type.Kind == Text || p.Type.Kind == Any || p.Design.Multilingual
}

// IsFormula reports whether the property is worked out when it is read.
func (p *Property) IsFormula() bool { return p.Design.Type == FormulaType }
