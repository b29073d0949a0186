package entities

import (
	"math"
	"slices"

	"cellarer/host/model"
	"cellarer/host/value"
)

// image is some or all of a row's values, exactly as the source holds them.
type image []field

type field struct {
	property *model.Property
	value    value.Value
}

// storedProperties are a type's properties, and its rowid where that locates it.
func storedProperties(t *model.EntityType) []*model.Property {
	if len(t.Locator) == 1 && t.Locator[0].Name == model.RowID {
		return slices.Concat(t.Properties, t.Locator)
	}
	return t.Properties
}

// locatorOf returns what finds a row again. A table with no key has only its values.
func locatorOf(t *model.EntityType) []*model.Property {
	if len(t.Locator) == 0 {
		return t.Properties
	}
	return t.Locator
}

func (im image) get(p *model.Property) (value.Value, bool) {
	if p.Position < len(im) && im[p.Position].property == p {
		return im[p.Position].value, true
	}
	for _, f := range im {
		if f.property == p {
			return f.value, true
		}
	}
	return value.Value{}, false
}

// only returns the values of these properties, with null for one that is missing.
func (im image) only(properties []*model.Property) image {
	part := make(image, len(properties))
	for i, p := range properties {
		part[i].property = p
		part[i].value, _ = im.get(p)
	}
	return part
}

func (im image) properties() []*model.Property {
	properties := make([]*model.Property, len(im))
	for i, f := range im {
		properties[i] = f.property
	}
	return properties
}

func (im image) values() []value.Value {
	values := make([]value.Value, len(im))
	for i, f := range im {
		values[i] = f.value
	}
	return values
}

// size counts the bytes of texts and binary values.
func (im image) size() (size int) {
	for _, f := range im {
		size += len(f.value.Text)
	}
	return size
}

// differing returns the properties of im whose values other does not have.
func (im image) differing(other image) (properties []*model.Property) {
	for _, f := range im {
		if have, _ := other.get(f.property); !same(have, f.value) {
			properties = append(properties, f.property)
		}
	}
	return properties
}

// same tells -0 from 0, and takes one NaN for another.
func same(a, b value.Value) bool {
	return a == b && math.Signbit(a.Real) == math.Signbit(b.Real) || math.IsNaN(a.Real) && math.IsNaN(b.Real)
}

func (im image) without(properties []*model.Property) image {
	return slices.DeleteFunc(slices.Clone(im), func(f field) bool { return slices.Contains(properties, f.property) })
}

func (im image) named(name string) value.Value {
	for _, f := range im {
		if f.property.Name == name {
			return f.value
		}
	}
	return value.Value{}
}
