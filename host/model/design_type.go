package model

import "encoding/json"

// TypeDesign is what has been said of an entity type.
type TypeDesign struct {
	Element
	Place

	// Title is an expression that names an entity to people.
	Title string `json:"title,omitempty"`
	// Key names the properties of the key, where that is not `id` alone.
	Key []string `json:"key,omitempty"`
	// View says that the source works the entities out from others.
	View bool `json:"view,omitempty"`
}

// PropertyDesign is what has been said of a property. Where it is silent, the source's schema speaks.
type PropertyDesign struct {
	Element

	EntityType string       `json:"entity_type"`
	Type       PropertyType `json:"type,omitempty"`

	Required bool `json:"required,omitempty"`
	Unique   bool `json:"unique,omitempty"`
	// Default is a value, spelt as write_entities takes it.
	Default      json.RawMessage `json:"default,omitempty"`
	List         bool            `json:"list,omitempty"`
	Multilingual bool            `json:"multilingual,omitempty"`

	// Length bounds a text's characters.
	Length int `json:"length,omitempty"`
	// Scale is a decimal's number of places.
	Scale   *int     `json:"scale,omitempty"`
	Choices []Choice `json:"choices,omitempty"`
	// References is the type that a reference leads to.
	References string `json:"references,omitempty"`
	// OnDelete is refuse, cascade or set_null.
	OnDelete string `json:"on_delete,omitempty"`
	// Formula is the expression of a formula.
	Formula string `json:"formula,omitempty"`
	// Format spells a counter's number: "INV-{00000}".
	Format string `json:"format,omitempty"`
}

// ID returns the property's id, which is Type.name.
func (d *PropertyDesign) ID() string { return d.EntityType + "." + d.Name }

// PropertyType is a property's type, as write_model spells it.
type PropertyType string

// The property types.
const (
	TextType      PropertyType = "text"
	RichTextType  PropertyType = "richtext"
	IntegerType   PropertyType = "integer"
	DecimalType   PropertyType = "decimal"
	FloatType     PropertyType = "float"
	BooleanType   PropertyType = "boolean"
	DateType      PropertyType = "date"
	DateTimeType  PropertyType = "datetime"
	ChoiceType    PropertyType = "choice"
	ReferenceType PropertyType = "reference"
	FileType      PropertyType = "file"
	JSONType      PropertyType = "json"
	CounterType   PropertyType = "counter"
	FormulaType   PropertyType = "formula"

	// These three are found in attached databases.
	UUIDType   PropertyType = "uuid"
	BinaryType PropertyType = "binary"
	AnyType    PropertyType = "any"
)

// Choice is one of the values that a choice allows. In JSON, a plain string is one without a label.
type Choice struct {
	Value string `json:"value"`
	Label Label  `json:"label,omitempty"`
}

// UnmarshalJSON reads an object or a string.
func (c *Choice) UnmarshalJSON(data []byte) error {
	if *c = (Choice{}); json.Unmarshal(data, &c.Value) == nil {
		return nil
	}
	type plain Choice
	return json.Unmarshal(data, (*plain)(c))
}
