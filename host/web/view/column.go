package view

import (
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/page"
	"cellarer/sdk/abi"
)

// column is an item of a selection, with what is known of its values.
type column struct {
	// name is what the address calls it, and key what a result's rows do.
	name, key, label string
	// source is the expression, without its name.
	source string
	named  bool
	// measure says that it is worked out for a group.
	measure bool
	// function is what the expression calls last, if anything.
	function string
	// property says how to spell the values. It is nil if only they can tell.
	property *apps.Property
	// direct says that the values are the property's own.
	direct bool

	// These are learnt from the rows; see [source.learn].
	numeric bool
	places  int
	titles  map[string]string
}

// headings word a function of a property.
var headings = map[string]string{
	"avg": page.Text("{0}, average"), "min": page.Text("{0}, least"), "max": page.Text("{0}, greatest"), "count": page.Text("{0}, count"),
	"year": page.Text("{0}, year"), "quarter": page.Text("{0}, quarter"), "month": page.Text("{0}, month"), "week": page.Text("{0}, week"),
}

func propertyColumn(p *apps.Property) *column {
	return &column{name: p.Name, key: p.Name, label: p.Label, source: expr.Spell(p.Name), property: p, direct: true}
}

// columns reads items of props, group_by or measures.
func (s *source) columns(items []string) (columns []*column, _ error) {
	for _, item := range items {
		item = strings.TrimSpace(item)
		if item == "*" {
			columns = append(columns, s.allColumns()...)
		} else if p := s.entityType.Property(item); p != nil {
			columns = append(columns, propertyColumn(p))
		} else if e, err := expr.ParseNamed("the control", item); err != nil {
			return nil, err
		} else {
			columns = append(columns, s.computedColumn(e))
		}
	}
	return columns, nil
}

func (s *source) allColumns() (columns []*column) {
	for _, p := range s.entityType.Properties {
		columns = append(columns, propertyColumn(p))
	}
	return columns
}

// groupColumns returns an aggregate's keys and its measures, of which there is at least one.
func (s *source) groupColumns() (keys, measures []*column, err error) {
	if keys, err = s.columns(s.GroupBy); err != nil {
		return nil, nil, err
	}
	if measures, err = s.columns(s.Measures); len(measures) == 0 {
		measures = []*column{s.countColumn()}
	}
	for _, m := range measures {
		m.measure = true
	}
	return keys, measures, err
}

func (s *source) countColumn() *column {
	return &column{name: "count", key: "count", label: s.T("Count"), source: "count(*)", function: "count", measure: true}
}

func (s *source) computedColumn(e *expr.Expression) *column {
	c := &column{name: e.Name, key: e.Name, label: e.Name, source: e.Unnamed()}
	function, path := e.Shape()
	p, label := s.follow(path)
	c.named, c.function, c.direct = c.name != c.source, function, e.IsPath() && p != nil
	switch {
	case p == nil:
	case c.direct, function == "min", function == "max", function == "sum":
		c.property = p
	case function == "day":
		c.property = &apps.Property{Type: model.DateType}
	}
	switch heading, worded := headings[function]; {
	case c.named && (p == nil || !strings.EqualFold(c.name, p.Name)):
		c.label = s.nameLabel(c.name)
	case c.named || p != nil && !worded:
		c.label = label
	case p != nil:
		c.label = s.T(heading, label)
	case function == "count":
		c.label = s.T("Count")
	case function == "label" || c.source == "_label":
		c.label = s.T("Name")
	}
	return c
}

// nameLabel words a name given with `as`. That of a property or of the type borrows its label, and so its translations.
func (s *source) nameLabel(name string) string {
	if p := s.entityType.Property(name); p != nil {
		return p.Label
	}
	if strings.EqualFold(name, s.entityType.Name) {
		return s.entityType.Label
	}
	if strings.Contains(name, " ") {
		return name
	}
	return model.Humanize(name)
}

// follow returns the property at the end of a path, or nil, and words for it.
func (s *source) follow(path []string) (p *apps.Property, label string) {
	t := s.entityType
	for i, name := range path {
		if i > 0 {
			var err error
			if label = p.Label + " · "; p.References == "" {
				return nil, ""
			} else if t, err = s.Type(p.References); err != nil {
				return nil, ""
			}
		}
		if p = t.Property(name); p == nil {
			return nil, ""
		}
		label += p.Label
	}
	return p, label
}

// own returns the column of a control's property.
func (s *source) own(property string) (*column, error) {
	p := s.entityType.Property(property)
	if p == nil {
		return nil, abi.Errorf(abi.CodeInvalid, "%s", s.T("This control needs a property of {0}.", s.entityType.Label))
	}
	return propertyColumn(p), nil
}

func (c *column) is(types ...model.PropertyType) bool {
	return c.property != nil && slices.Contains(types, c.property.Type)
}

func (c *column) offers(value string) bool {
	return slices.ContainsFunc(c.property.Choices, func(choice apps.Choice) bool { return choice.Value == value })
}

func (c *column) isList() bool { return c.property != nil && c.property.List }

// comparable reports whether rows can be filtered and sorted by the column.
func (c *column) comparable() bool {
	return !c.is(model.JSONType, model.FileType, model.BinaryType) && (c.property == nil || !c.property.Masked)
}

// bulky reports whether the values are too large for a table to show unasked.
func (c *column) bulky() bool { return c.is(model.RichTextType, model.JSONType, model.BinaryType) }

// in returns the expression for what a reader of a language sees.
func (c *column) in(language string) string {
	if c.direct && c.property.Multilingual && !c.property.Masked {
		return "text(" + c.source + ", '" + language + "')"
	}
	return c.source
}

// items spells columns as a request takes them.
func items(language string, columns ...*column) []string {
	spelt := make([]string, len(columns))
	for i, c := range columns {
		spelt[i] = c.in(language) + " as " + expr.Spell(c.key)
	}
	return spelt
}
