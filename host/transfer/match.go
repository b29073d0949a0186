package transfer

import (
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// match gives each column its property of an existing type. It runs before the
// survey, which then knows what to look for.
func (t *table) match(existing *model.EntityType) error {
	if len(t.options.ColumnTypes) > 0 {
		return abi.Errorf(abi.CodeInvalid, "%s exists, and its properties have their types", existing.Name).WithHint("leave out --column-type, or name a new --type")
	}
	var matched []*column
	for _, c := range t.columns {
		i := findProperty(c.property, existing.Properties)
		switch {
		case i < 0 && t.headers[c.index] == "":
			// A margin, unless the survey finds something in it.
			c.kind = model.Text
		case i < 0:
			return unknownProperty(c, existing)
		case existing.Properties[i].Computed:
			t.note("`%s` is left out, as the database computes it", c.header)
			continue
		case existing.Properties[i].Design.Type == model.CounterType && !t.options.keepsCounters && findName(existing.Properties[i].Name, t.options.Key) < 0:
			t.note("`%s` is left out, as it is a counter and only an admin may bring its numbers", c.header)
			continue
		default:
			p := existing.Properties[i]
			c.refers = p.Reference != nil
			if c.property, c.kind, c.design = p.Name, p.Type.Kind, p.Design; p.Type.List {
				c.kind = model.JSON
			}
		}
		matched = append(matched, c)
	}
	t.columns = matched
	return nil
}

// findProperty returns the place of the property that a header means, by its
// name or else by a label in any language; or -1.
func findProperty(header string, properties []*model.Property) int {
	if i := findName(header, model.Names(properties)); i >= 0 {
		return i
	}
	return findLabelled(header, len(properties), func(i int) model.Label { return properties[i].Design.Label })
}

// findLabelled returns the place of the only one of n things that has text as a label, or -1.
func findLabelled(text string, n int, labelOf func(i int) model.Label) int {
	found := -1
	for i := range n {
		for _, label := range labelOf(i) {
			if found == i || findName(text, []string{label}) < 0 {
				continue
			}
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// checkMatched refuses a nameless column that turned out to hold something.
func (t *table) checkMatched(existing *model.EntityType) error {
	for _, c := range t.columns {
		if !slices.Contains(model.Names(existing.Properties), c.property) {
			return unknownProperty(c, existing)
		}
	}
	return nil
}

func unknownProperty(c *column, existing *model.EntityType) *abi.Error {
	fault := abi.Errorf(abi.CodeInvalid, "no property `%s` on %s", c.property, existing.Name)
	if meant, ok := suggest.Closest(c.property, model.Names(existing.Properties)); ok {
		return fault.WithHint("did you mean `%s`? Pass --map %q, or --map %q to leave the column out", meant, c.header+"="+meant, c.header+"=")
	}
	return fault.WithHint("pass --map %q to name its property, or --map %q to leave the column out", c.header+"=PROPERTY", c.header+"=")
}

func (t *table) properties() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.property
	}
	return names
}

// key returns the properties by which rows find their entities: those of the
// option, or else the type's key or a unique set, if the file has all of it.
func (t *table) key(existing *model.EntityType) ([]string, error) {
	have := t.properties()
	var key []string
	for _, name := range t.options.Key {
		i := findName(name, have)
		if i < 0 {
			fault := abi.Errorf(abi.CodeInvalid, "--key: no column is imported as `%s`", name).WithHint("choose among `%s`", strings.Join(have, "`, `"))
			return nil, suggest.For(fault, name, have)
		}
		key = append(key, have[i])
	}
	if key != nil || existing == nil {
		return key, nil
	}
	for _, set := range append([][]*model.Property{existing.Key}, existing.Unique...) {
		if key = model.Names(set); len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(have, name) }) {
			return key, nil
		}
	}
	t.note("the file holds no key of %s, so every row becomes a new entity (--key)", existing.Name)
	return nil, nil
}
