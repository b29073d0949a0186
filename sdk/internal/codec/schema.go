package codec

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
)

// schema is the part of JSON Schema that every MCP client accepts.
type schema struct {
	Type                 string          `json:"type,omitempty"`
	Format               string          `json:"format,omitempty"`
	Description          string          `json:"description,omitempty"`
	Enum                 []any           `json:"enum,omitempty"`
	Minimum              json.Number     `json:"minimum,omitempty"`
	Maximum              json.Number     `json:"maximum,omitempty"`
	Items                *schema         `json:"items,omitempty"`
	Properties           json.RawMessage `json:"properties,omitempty"`
	AdditionalProperties *schema         `json:"additionalProperties,omitempty"`
	Required             []string        `json:"required,omitempty"`
}

// Schema returns the JSON Schema of a struct or map, written out in full with
// no references.
func Schema(t reflect.Type) (json.RawMessage, error) {
	s, err := describe(planOf(t), nil)
	if err != nil {
		return nil, err
	}
	if s.Type != "object" {
		return nil, errors.New(t.String() + " is not a struct or a map")
	}
	return Marshal(s)
}

func describe(p *plan, outer []*plan) (*schema, error) {
	switch {
	case slices.Contains(outer, p):
		return nil, errors.New(p.typ.String() + " contains itself, which a flat schema cannot say")
	case p.typ == reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}, nil
	case p.reads == asJSON || p.kind == reflect.Interface:
		return &schema{Description: "Any JSON value."}, nil
	case p.reads == asBase64:
		return &schema{Type: "string", Format: "byte"}, nil
	case p.reads == asNumber:
		return &schema{Type: "number"}, nil
	case p.reads == asText || p.kind == reflect.String:
		return &schema{Type: "string"}, nil
	case p.kind == reflect.Bool:
		return &schema{Type: "boolean"}, nil
	case p.kind <= reflect.Int64:
		return &schema{Type: "integer"}, nil
	case p.kind <= reflect.Uintptr:
		return &schema{Type: "integer", Minimum: "0"}, nil
	case p.kind <= reflect.Float64:
		return &schema{Type: "number"}, nil
	}
	return describeComposite(p, append(outer, p))
}

func describeComposite(p *plan, outer []*plan) (*schema, error) {
	switch p.kind {
	case reflect.Pointer:
		return describe(p.elem, outer)
	case reflect.Slice, reflect.Array:
		items, err := describe(p.elem, outer)
		return &schema{Type: "array", Items: items}, err
	case reflect.Map:
		values, err := describe(p.elem, outer)
		if err != nil || values.Type == "" {
			values = nil
		}
		return &schema{Type: "object", AdditionalProperties: values}, err
	case reflect.Struct:
		return describeFields(p, outer)
	default:
		return nil, errors.New("JSON has no form for a " + p.typ.String())
	}
}

// describeFields writes the properties by hand, to keep the author's order.
func describeFields(p *plan, outer []*plan) (*schema, error) {
	object, properties := &schema{Type: "object"}, encoder{out: []byte("{")}
	for i := range p.fields {
		f := &p.fields[i]
		property, err := describe(f.plan, outer)
		if err != nil {
			return nil, errors.New("`" + f.name + "`: " + err.Error())
		}
		property.annotate(f.tag)
		if !f.omitEmpty && !f.omitZero && f.plan.kind != reflect.Pointer {
			object.Required = append(object.Required, f.name)
		}
		properties.out = append(properties.out, f.key...)
		properties.dynamic(reflect.ValueOf(property))
		properties.out = append(properties.out, ',')
	}
	properties.close('}')
	object.Properties = properties.out
	return object, properties.err
}

// annotate adds what a field's tags say. Those that bound a value bound the
// items of a list.
func (s *schema) annotate(tag reflect.StructTag) {
	if description, ok := tag.Lookup("description"); ok {
		s.Description = description
	}
	if s.Items != nil {
		s = s.Items
	}
	if format, ok := tag.Lookup("format"); ok {
		s.Format = format
	}
	if minimum, ok := tag.Lookup("minimum"); ok {
		s.Minimum = json.Number(minimum)
	}
	s.Maximum = json.Number(tag.Get("maximum"))
	if choices, ok := tag.Lookup("enum"); ok {
		for choice := range strings.SplitSeq(choices, ",") {
			s.Enum = append(s.Enum, s.constant(choice))
		}
	}
}

func (s *schema) constant(text string) any {
	if s.Type == "string" {
		return text
	}
	return json.RawMessage(text)
}
