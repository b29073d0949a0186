package view

import (
	"cmp"
	"encoding/json"
	"slices"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/queries"
	"cellarer/sdk/abi"
)

// valueKey is where the address holds the value of a parameter's filter.
const valueKey = "value"

// filterBar is filters that stand side by side, and are applied together.
type filterBar struct {
	form

	ID     string
	Fields []field
	// Clear is the address without the bar's filters, if any is set.
	Clear string
}

func (p *viewPage) filterBar(controls []*apps.Control) (*filterBar, error) {
	bar, rest := &filterBar{ID: p.state.of(controls[0].Name).id("apply")}, p.state.rewound()
	for _, c := range controls {
		var f field
		if n, ok := p.narrowing(c); ok {
			var err error
			if f, err = n.field(newSource(p.Visit, p.screen.Types[c.EntityType], model.Selection{})); err != nil {
				return nil, err
			}
			rest = n.clear(rest)
		} else {
			f, rest = p.parameterField(c), rest.without(c.Name+"."+valueKey)
		}
		f.Label = cmp.Or(c.Label, f.Label)
		bar.Fields = append(bar.Fields, f)
	}
	if bar.form = rest.form(); len(rest.query) < len(p.state.rewound().query) {
		bar.Clear = rest.address()
	}
	return bar, nil
}

// narrowing returns what a filter asks of its property, if it has one.
func (p *viewPage) narrowing(filter *apps.Control) (narrowing, bool) {
	t := p.screen.Types[filter.EntityType]
	if t == nil || t.Property(filter.Property) == nil {
		return narrowing{}, false
	}
	return narrowing{p.state.of(filter.Name), propertyColumn(t.Property(filter.Property))}, true
}

func (p *viewPage) parameterField(filter *apps.Control) field {
	declared := model.Parameter{Name: filter.Param}
	for c := range apps.All(p.screen.Controls) {
		for _, param := range c.Params {
			if param.Name == filter.Param && declared.Type == "" {
				declared = param
			}
		}
	}
	own := p.state.of(filter.Name)
	f := field{ID: own.id(valueKey), Name: own.name(valueKey), Label: declared.Label.In(p.Lang, model.Humanize(declared.Name))}
	var usual string
	if json.Unmarshal(declared.Default, &usual) != nil {
		usual = string(declared.Default)
	}
	value := cmp.Or(own.get(valueKey), usual)
	if declared.Type == "boolean" {
		f.Options = options("–", yesOrNo(p.Visit), value)
		return f
	}
	inputType := map[string]string{"integer": "number", "decimal": "number", "float": "number", "date": "date", "datetime": "datetime-local"}[declared.Type]
	f.Inputs = []input{{ID: f.ID, Name: f.Name, Type: cmp.Or(inputType, "search"), Value: value, Required: declared.Required}}
	return f
}

// source returns a control's selection, narrowed by the filters that are in sight.
func (p *viewPage) source(c *apps.Control) (s *source, err error) {
	s = newSource(p.Visit, p.screen.Types[c.EntityType], c.Selection)
	if s.params, err = p.parameters(c); err != nil {
		return nil, err
	}
	for _, filter := range p.filters {
		n, narrows := p.narrowing(filter)
		if way, leads := wayTo(filter.EntityType, s.entityType); narrows && leads {
			if err := n.apply(s, way); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// wayTo returns the path by which a filter on one type narrows another: none for
// the type itself, and else the only reference to it, as from lines to their order.
func wayTo(filtered string, t *apps.Type) (way string, leads bool) {
	if t.Name == filtered {
		return "", true
	}
	references := slices.DeleteFunc(slices.Clone(t.Properties), func(p *apps.Property) bool { return p.References != filtered || p.List || p.Masked })
	if len(references) != 1 {
		return "", false
	}
	return expr.Spell(references[0].Name) + ".", true
}

func (p *viewPage) parameters(c *apps.Control) (map[string]any, error) {
	params := map[string]any{}
	for _, param := range c.Params {
		given, label := "", param.Label.In(p.Lang, model.Humanize(param.Name))
		for _, filter := range p.filters {
			if filter.Param == param.Name {
				given, label = cmp.Or(given, p.state.of(filter.Name).get(valueKey)), cmp.Or(filter.Label, label)
			}
		}
		bound, err := queries.Bind([]model.Parameter{param}, map[string]any{param.Name: given})
		switch {
		case err != nil && given == "":
			return nil, prompt(p.T("Fill in {0} to see this.", label))
		case err != nil:
			return nil, abi.Errorf(abi.CodeInvalid, "%s", p.T("“{0}” is not a value of {1}. Correct the filter, or remove it.", shorten(given), label))
		}
		params[param.Name] = bound[param.Name]
	}
	return params, nil
}

// prompt is no fault, but says what a control waits for.
type prompt string

func (p prompt) Error() string { return string(p) }
