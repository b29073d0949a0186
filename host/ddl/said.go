package ddl

import (
	"bytes"
	"encoding/json"
	"slices"

	"cellarer/host/model"
)

// Said returns a property in the form that would make it again, on either engine.
func Said(p *model.Property) *model.PropertyDesign {
	d := p.Said()
	switch {
	case p.DeclaredDefault == "" || d.Type == model.CounterType:
		d.Default = nil
	case d.Default == nil:
		d.Default = readDefault(p)
	}
	// SQLite lets a key be null unless it is told not to, but Cellarer does not.
	d.Required = d.Required || slices.Contains(p.Owner.Key, p) && d.Type != model.CounterType
	if d.Required && d.OnDelete == "set_null" { // which can only fail
		d.OnDelete = ""
	}
	return d
}

// SameShape reports whether two designs of a property differ at most in their words for people and their position.
func SameShape(a, b *model.PropertyDesign) bool {
	return bytes.Equal(shape(*a), shape(*b))
}

func shape(d model.PropertyDesign) []byte {
	if d.Element = (model.Element{}); d.OnDelete == "refuse" {
		d.OnDelete = ""
	}
	spelled, _ := json.Marshal(d) // it was read from JSON
	return spelled
}

func sameDefault(a, b *model.PropertyDesign) bool {
	return SameShape(&model.PropertyDesign{Default: a.Default}, &model.PropertyDesign{Default: b.Default})
}
