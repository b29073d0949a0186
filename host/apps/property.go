package apps

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
)

// Property is a property as a caller knows it.
type Property struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	// Type is, for a formula, that of its result.
	Type model.PropertyType `json:"type"`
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
	// Zoned says that a date-time is an instant, and Computed that nobody sets the value.
	Zoned    bool `json:"zoned,omitempty"`
	Computed bool `json:"computed,omitempty"`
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

func (s *sight) describeProperty(p *model.Property, can rights.Actions) *Property {
	element := p.Design.Element
	element.Name = p.Name
	d := &Property{
		Name: p.Name, Label: s.label(&element), Description: element.Description.In(s.language, p.Description),
		List: p.Type.List, Multilingual: p.Design.Multilingual, Key: slices.Contains(p.Owner.Key, p), Zoned: p.Zoned, Masked: !s.Shows(p),
		Automatic: p.HasDefault || p.Assigned(), Computed: p.Computed || p.Design.Type == model.CounterType,
	}
	if d.Required = p.Required || d.Key; !d.Masked {
		d.Default = plainDefault(p)
	}
	switch d.Type, d.References = s.typeOf(p); d.Type {
	case model.ReferenceType:
		if element.Label == nil { // CustomerId shows a customer, and no id
			d.Label = strings.TrimSuffix(d.Label, " id")
		}
	case model.ChoiceType:
		d.Choices = s.choices(p)
	case model.TextType:
		d.Length = p.Length
	case model.DecimalType:
		if p.Type.Scale != value.FreeScale {
			d.Scale = &p.Type.Scale
		}
	}
	if !d.Computed {
		d.Creatable, d.Updatable = !d.running(p.Owner) && s.sets(can&rights.Create, p), !d.Key && s.sets(can&rights.Update, p)
	}
	return d
}

// running reports whether the property is a key that means nothing, and that nobody has to give.
func (d *Property) running(t *model.EntityType) bool {
	return d.Key && d.Automatic && len(t.Key) == 1 && d.References == "" && d.Type != model.CounterType
}

func (s *sight) sets(action rights.Actions, p *model.Property) bool {
	_, barred := s.view.Allows(action, p.Owner, []*model.Property{p})
	return barred == nil
}

// typeOf makes a property a reference only if the caller can follow it to an entity that has its value as `_id`.
func (s *sight) typeOf(p *model.Property) (_ model.PropertyType, references string) {
	switch r, said := p.Reference, p.Design.Type; {
	case s.Follows(r) && len(r.Targets) == 1 && slices.Equal(r.Targets, r.To.Key):
		return model.ReferenceType, r.To.Name
	case p.Items != nil && s.view.Sees(p.Items) && s.Shows(p):
		return model.ReferenceType, p.Items.Name
	case said != "" && said != model.ReferenceType && said != model.FormulaType && said != model.AnyType:
		return said, ""
	case p.Choices != nil:
		return model.ChoiceType, ""
	}
	return model.PropertyType(p.Type.Kind.String()), ""
}

func (s *sight) choices(p *model.Property) (choices []Choice) {
	for _, c := range p.Design.Choices {
		choices = append(choices, Choice{c.Value, c.Label.In(s.language, c.Value)})
	}
	if choices == nil {
		for _, v := range p.Choices {
			choices = append(choices, Choice{v, v})
		}
	}
	return choices
}

// sqlLiteral is a text, a number or a truth value, perhaps with PostgreSQL's cast.
var sqlLiteral = regexp.MustCompile(`(?i)^\(?(?:'((?:[^']|'')*)'|(-?\d+(?:\.\d+)?|true|false))(?:::[\w ."]+)?\)?$`)

// plainDefault returns a property's default if it is the same for every entity, so that a form can show it.
func plainDefault(p *model.Property) json.RawMessage {
	if said := p.Design.Default; said != nil {
		if p.Type.Kind.IsTime() && strings.HasSuffix(string(said), `()"`) {
			return nil
		}
		return said
	}
	literal := sqlLiteral.FindStringSubmatch(p.DeclaredDefault)
	if literal == nil || p.Type.List || p.Type.Kind == model.Binary {
		return nil
	}
	return expr.FormatOf(p).Append(nil, value.Text(strings.ReplaceAll(literal[1], "''", "'")+literal[2]))
}
