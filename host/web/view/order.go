package view

import (
	"slices"
	"strconv"

	"cellarer/host/expr"
	"cellarer/host/model"
)

// orderBy returns the sort item that orders a column as a reader expects: references by their titles, and choices as they are offered.
func (s *source) orderBy(c *column) string {
	switch {
	case c.measure:
		return expr.Spell(c.key)
	case c.isList():
	case c.is(model.ReferenceType) && s.Aggregates():
		return "min(label(" + c.source + ", '" + s.Lang + "'))"
	case c.is(model.ReferenceType):
		return "label(" + c.source + ", '" + s.Lang + "')"
	case c.is(model.ChoiceType) && len(c.property.Choices) > 0 && len(c.property.Choices) <= mostOrderedChoices:
		order := "case " + c.source
		for i, choice := range c.property.Choices {
			order += " when " + s.bind(choice.Value) + " then " + strconv.Itoa(i)
		}
		return order + " end"
	}
	return c.in(s.Lang)
}

// mostOrderedChoices keeps a sort within an expression's limits. More are sorted by their values.
const mostOrderedChoices = 30

// sortNaturally orders groups by their keys, unless the design has given an order.
func (s *source) sortNaturally(keys ...*column) {
	if len(s.Sort) == 0 {
		for _, key := range slices.DeleteFunc(slices.Clone(keys), (*column).isList) {
			s.Sort = append(s.Sort, s.orderBy(key))
		}
	}
}

// sortedBy returns the column that a sort item means, if it is one of them.
func sortedBy(e *expr.Expression, columns []*column) *column {
	position, _ := e.Position()
	for i, c := range columns {
		if position == i+1 || e.Calls(c.name) || e.Unnamed() == c.source {
			return c
		}
	}
	return nil
}

// unnamed returns sort items that keep their meaning when the columns get other names or places.
func unnamed(items []string, columns []*column) []string {
	items = slices.Clone(items)
	for i, item := range items {
		if e, err := expr.ParseSort("sort", item); err == nil {
			if c := sortedBy(e, columns); c != nil {
				items[i] = c.source + direction(e)
			}
		}
	}
	return items
}

// direction is how a sort item ends.
func direction(e *expr.Expression) (ending string) {
	if e.Descending {
		ending = " desc"
	}
	if e.NullsFirst {
		ending += " nulls first"
	}
	return ending
}
