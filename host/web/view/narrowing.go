package view

import (
	"html/template"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/queries"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// The ways to narrow by a column, as the address names them.
const (
	opIs   = "is"
	opHas  = "has"
	opFrom = "from"
	opTo   = "to"
)

var ops = []string{opIs, opHas, opFrom, opTo}

// narrowing is what the address asks of one column.
type narrowing struct {
	state  state
	column *column
}

func (n narrowing) active() bool {
	return slices.ContainsFunc(ops, func(op string) bool { return n.state.get(op) != "" })
}

// clear returns a state without the narrowing.
func (n narrowing) clear(from state) state {
	prefix := from.prefix
	from.prefix = n.state.prefix
	from = from.without(ops...)
	from.prefix = prefix
	return from
}

// apply narrows a source, whose entities reach the column's by way of a path that ends in a dot, or are them.
func (n narrowing) apply(s *source, way string) error {
	c := *n.column
	c.source = way + c.source
	subject, clause := c.in(s.Lang), &s.Filter
	if c.measure {
		subject, clause = expr.Spell(c.key), &s.Having
	}
	for _, op := range ops {
		given := strings.TrimSpace(n.state.get(op))
		if given == "" {
			continue
		}
		value, ok := s.stored(&c).read(op, given)
		if !ok {
			return abi.Errorf(abi.CodeInvalid, "%s", s.T("“{0}” is not a value of {1}. Correct the filter, or remove it.", shorten(given), c.label))
		}
		condition := "(" + subject + ") " + map[string]string{opIs: "=", opFrom: ">=", opTo: "<="}[op] + " "
		if op == opHas || c.isList() {
			*clause = expr.Both(*clause, "contains("+subject+", "+s.bind(value)+")")
		} else {
			*clause = expr.Both(*clause, condition+s.bind(value))
		}
	}
	return nil
}

// stored returns the column whose type a column's values have: of a reference, its target's key.
func (s *source) stored(c *column) *column {
	if c.is(model.ReferenceType) {
		if target, err := s.Type(c.property.References); err == nil && len(target.Key) == 1 && target.Property(target.Key[0]) != nil {
			return propertyColumn(target.Property(target.Key[0]))
		}
	}
	return c
}

// read turns what was typed into a value of the column.
func (c *column) read(op, given string) (any, bool) {
	kind := c.parameterType()
	if op == opHas || kind == "" {
		return given, op == opHas || !c.is(model.ChoiceType) || c.offers(given)
	}
	bound, err := queries.Bind([]model.Parameter{{Name: "value", Type: kind}}, map[string]any{"value": given})
	return bound["value"], err == nil && given != ""
}

// parameterType is the type of a query's parameter that takes the column's values, or empty for text.
func (c *column) parameterType() string {
	switch {
	case c.is(model.IntegerType, model.DecimalType, model.FloatType), c.property == nil && (c.measure || c.numeric || c.function == "year"):
		return "decimal"
	case c.is(model.DateType, model.DateTimeType):
		return "datetime"
	case c.is(model.BooleanType):
		return "boolean"
	}
	return ""
}

// shorten keeps what was typed from filling a message.
func shorten(text string) string { return plaintext.Shorten(text, 60) }

// field is the inputs of a narrowing or of a parameter. It has a Picker, or Options, or Inputs.
type field struct {
	ID, Name, Label string
	Picker          template.HTML
	Options         []option
	Inputs          []input
	// Summary words what is chosen, and Without is the address that drops it.
	Summary, Without string
}

type option struct {
	Value, Label string
	Chosen       bool
}

type input struct {
	ID, Name, Type, Value string
	// Hint tells the two ends of a range apart.
	Hint     string
	Required bool
}

// field returns the narrowing's inputs, which hold what the address says.
func (n narrowing) field(s *source) (f field, err error) {
	c, chosen := n.column, n.state.get(opIs)
	f = field{ID: n.state.id(opIs), Name: n.state.name(opIs), Label: c.label}
	switch kind := c.parameterType(); {
	case c.is(model.ReferenceType):
		named := *c
		if chosen != "" {
			if err := s.readTitles(&named, []screen.Row{{c.key: chosen}}); err != nil {
				return f, err
			}
		}
		c = &named
		f.Picker, err = s.Picker(screen.Picker{ID: f.ID, Name: f.Name, Type: c.property.References, Value: chosen, Label: c.titles[chosen]})
	case c.is(model.ChoiceType):
		f.Options = options(s.T("All"), c.property.Choices, chosen)
	case kind == "boolean":
		f.Options = options(s.T("All"), yesOrNo(s.Visit), chosen)
	case kind == "" || c.isList():
		f.Inputs = []input{n.input(opHas, "search", s.T("contains"))}
	default:
		inputType := map[string]string{"decimal": "number", "datetime": "date"}[kind]
		f.Inputs = []input{n.input(opFrom, inputType, s.T("from")), n.input(opTo, inputType, s.T("to"))}
	}
	f.Summary = n.summary(s, c)
	return f, err
}

func (n narrowing) input(op, inputType, hint string) input {
	return input{ID: n.state.id(op), Name: n.state.name(op), Type: inputType, Value: n.state.get(op), Hint: hint}
}

func (n narrowing) summary(s *source, c *column) string {
	var parts []string
	for _, op := range ops {
		given := n.state.get(op)
		if given == "" {
			continue
		}
		text := given
		if value, ok := c.read(op, given); ok && op != opHas && c.property != nil {
			spelt := *c
			if c.is(model.DateTimeType) {
				spelt.property = &apps.Property{Type: model.DateType}
			} else if c.parameterType() == "decimal" {
				spelt.property = nil
				spelt.fitNumbers([]screen.Row{{c.key: value}})
			}
			text = s.text(&spelt, value)
		}
		parts = append(parts, map[string]string{opHas: s.T("contains") + " ", opFrom: s.T("from") + " ", opTo: s.T("to") + " "}[op]+shorten(text))
	}
	return strings.Join(parts, " ")
}

func yesOrNo(v *screen.Visit) []apps.Choice {
	return []apps.Choice{{Value: "true", Label: v.T("Yes")}, {Value: "false", Label: v.T("No")}}
}

// options lists choices after one that stands for no choice.
func options(none string, choices []apps.Choice, chosen string) []option {
	all := []option{{Label: none}}
	for _, choice := range choices {
		all = append(all, option{choice.Value, choice.Label, choice.Value == chosen})
	}
	return all
}
