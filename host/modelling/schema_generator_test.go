package modelling_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// chance makes up changes to a model and entities for it. Many are ones that must be refused.
type chance struct{ *rand.Rand }

func pick[T any](c chance, from ...T) T { return from[c.IntN(len(from))] }

var (
	typeNames     = []string{"old", "older", "a", "Žlutý $1", `q"'?`}
	propertyNames = []string{"p", "q", "order", "Two words", `it's "$2"`, "č"}
	// samples are spelt as JSON. Those of texts look like the other types, so that conversions have work to do.
	samples = map[model.PropertyType][]string{
		model.TextType:      {`"1"`, `"2"`, `"0"`, `"1.25"`, `"007"`, `"yes"`, `""`, `"red"`, `"2021-01-31"`, `"2021-01-31T10:30:00"`, `"it's {a,\"b\"}\\"`, `"[1]"`, `"žluť"`, `"NULL"`},
		model.RichTextType:  {`"<p>red</p>"`, `"1"`},
		model.IntegerType:   {`0`, `1`, `2`, `3`, `-40`, `123456789012`},
		model.DecimalType:   {`0`, `1`, `2.5`, `-0.1`, `1234.5`},
		model.FloatType:     {`1`, `0.1`, `2.675`, `-1500000.25`},
		model.BooleanType:   {`true`, `false`},
		model.DateType:      {`"2021-01-31"`, `"1999-12-01"`},
		model.DateTimeType:  {`"2021-01-31T00:00:00"`, `"2021-01-31T23:59:59"`},
		model.ChoiceType:    {`"red"`, `"1"`, `"yes"`},
		model.ReferenceType: {`1`, `2`, `3`},
		model.JSONType:      {`{"a":[1,"x"]}`, `[1,2]`, `"red"`, `2`, `true`},
	}
	sampledTypes = []model.PropertyType{
		model.TextType, model.TextType, model.TextType, model.RichTextType, model.IntegerType, model.DecimalType, model.FloatType, model.BooleanType,
		model.DateType, model.DateTimeType, model.ChoiceType, model.ReferenceType, model.JSONType, model.CounterType,
	}
)

func (c chance) oneIn(n int) bool { return c.IntN(n) == 0 }

// unused picks a name that is free, if any is.
func (c chance) unused(names []string, taken func(string) bool) string {
	if free := slices.DeleteFunc(slices.Clone(names), taken); len(free) > 0 {
		return pick(c, free...)
	}
	return names[0]
}

func (c chance) value(d *model.PropertyDesign) string {
	one := pick(c, samples[d.Type]...)
	switch {
	case d.List:
		return pick(c, "["+one+"]", "["+one+","+pick(c, samples[d.Type]...)+"]")
	case d.Multilingual:
		return pick(c, `{"en":`+one+`}`, `{"cs":"židle","en":`+one+`}`)
	}
	return one
}

// cleared comes before a property's settings, so that an update replaces them all.
const cleared = `"list":null,"required":null,"unique":null,"default":null,"multilingual":null,"length":null,"scale":null,"choices":null,"on_delete":null,"format":null,`

func (c chance) shape(types []string) string {
	d := &model.PropertyDesign{Type: pick(c, sampledTypes...)}
	switch d.Type {
	case model.TextType:
		d.Length, d.Multilingual = pick(c, 0, 0, 3, 30), c.oneIn(5)
	case model.DecimalType:
		d.Scale = pick(c, nil, new(1), new(3))
	case model.ChoiceType:
		d.Choices = []model.Choice{{Value: "red"}, {Value: "1"}, {Value: "yes"}}[:2+c.IntN(2)]
	case model.ReferenceType:
		d.References, d.OnDelete = pick(c, types...), pick(c, "", "cascade", "set_null")
	case model.CounterType:
		d.Format = pick(c, "", "N-{00}")
	default:
	}
	if d.Type != model.CounterType {
		d.List, d.Required, d.Unique = c.oneIn(5), c.oneIn(5), c.oneIn(8)
		if c.oneIn(3) {
			d.Default = json.RawMessage(c.value(d))
		}
	}
	if d.Check() != nil {
		return c.shape(types)
	}
	said, _ := json.Marshal(d)
	_, settings, _ := strings.Cut(string(said), `"entity_type":"",`)
	return cleared + strings.TrimSuffix(settings, "}")
}

// outline is the part of a model that changes are made up from.
type outline struct {
	types      []string
	properties []*model.PropertyDesign
	indexes    []string
}

func outlineOf(items []abi.Item) (o outline) {
	for _, item := range items {
		switch model.PartKind(item.Kind) {
		case model.TypeKind:
			o.types = append(o.types, item.ID)
		case model.IndexKind:
			o.indexes = append(o.indexes, item.ID)
		case model.PropertyKind:
			if d := new(model.PropertyDesign); json.Unmarshal(item.Set, d) == nil && d.Name != model.DefaultKey {
				o.properties = append(o.properties, d)
			}
		default:
		}
	}
	return o
}

func (o outline) of(typeName string) []*model.PropertyDesign {
	return slices.DeleteFunc(slices.Clone(o.properties), func(d *model.PropertyDesign) bool { return d.EntityType != typeName })
}

func schemaItem(kind model.PartKind, id, format string, args ...any) []abi.Item {
	return []abi.Item{{Kind: string(kind), ID: id, Set: fmt.Appendf(nil, "{"+format+"}", args...)}}
}

// change adds one change to a call.
func (c chance) change(o outline, call *abi.WriteModel) {
	roll := c.IntN(100)
	if roll < 8 || len(o.properties) == 0 {
		name := c.unused(typeNames, func(name string) bool { return slices.Contains(o.types, name) })
		call.Create = append(call.Create, schemaItem(model.TypeKind, name, `"label":{"cs":"Typ"}`)...)
		for _, p := range propertyNames[:1+c.IntN(3)] {
			call.Create = append(call.Create, schemaItem(model.PropertyKind, name+"."+p, "%s", c.shape(append(o.types, name)))...)
		}
		return
	}
	d := pick(c, o.properties...)
	switch {
	case roll < 25:
		name := c.unused(propertyNames, func(name string) bool {
			return slices.ContainsFunc(o.of(d.EntityType), func(other *model.PropertyDesign) bool { return other.Name == name })
		})
		call.Create = append(call.Create, schemaItem(model.PropertyKind, d.EntityType+"."+name, "%s", c.shape(o.types))...)
	case roll < 65:
		call.Update = append(call.Update, schemaItem(model.PropertyKind, d.ID(), "%s", c.shape(o.types))...)
	case roll < 80:
		call.Update = append(call.Update, schemaItem(model.PropertyKind, d.ID(), `"%s":%t`, pick(c, "required", "unique", "list"), c.oneIn(2))...)
	case roll < 88:
		call.Create = append(call.Create, schemaItem(model.IndexKind, "", `"entity_type":%q,"properties":[%q,%q],"%s":%t`,
			d.EntityType, d.Name, pick(c, "id", pick(c, o.of(d.EntityType)...).Name), pick(c, "unique", "text"), c.oneIn(2))...)
	case roll < 92 && len(o.indexes) > 0:
		call.Delete = append(call.Delete, abi.Item{Kind: string(model.IndexKind), ID: pick(c, o.indexes...)})
	case roll < 98:
		call.Delete = append(call.Delete, abi.Item{Kind: string(model.PropertyKind), ID: d.ID()})
	default:
		call.Delete = append(call.Delete, abi.Item{Kind: string(model.TypeKind), ID: d.EntityType})
	}
}

// entity returns a call of write_entities that makes or changes one.
func (c chance) entity(o outline, typeName string, id int) string {
	values := []string{fmt.Sprintf(`"id":%d`, id)}
	for _, d := range o.of(typeName) {
		if d.Type != model.CounterType && (d.Required || !c.oneIn(4)) {
			values = append(values, fmt.Sprintf("%q:%s", d.Name, c.value(d)))
		}
	}
	return fmt.Sprintf(`{"changes":[{"op":"upsert","type":%q,"key":["id"],"values":{%s}}]}`, typeName, strings.Join(values, ","))
}
