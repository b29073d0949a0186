package modelling

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/queries"
	"cellarer/sdk/abi"
)

const (
	deepestControl = 8
	// MaxControls bounds those of one form or view page.
	MaxControls = 1000

	anyControl = "name label description position form view_page parent type width "
	listing    = "query entity_type filter props sort limit "
	summing    = "query entity_type filter group_by measures having sort limit "
)

// controlRule says on what screens a type of control may lie, and which settings it takes beside those of any.
type controlRule struct {
	onForm, onPage bool
	settings       string
}

var controlRules = map[model.ControlType]controlRule{
	model.SectionControl:  {true, true, "read_only"},
	model.TabControl:      {true, true, "read_only"},
	model.TextControl:     {true, true, "text"},
	model.FieldControl:    {true, false, "property read_only"},
	model.GridControl:     {true, false, listing + "property read_only"},
	model.ButtonControl:   {true, false, "script tool arguments"},
	model.TableControl:    {false, true, summing + "props"},
	model.FigureControl:   {false, true, "query entity_type filter measures"},
	model.ChartControl:    {false, true, summing + "chart"},
	model.PivotControl:    {false, true, summing},
	model.CalendarControl: {false, true, listing + "property"},
	model.BoardControl:    {false, true, listing + "property read_only"},
	model.FilterControl:   {false, true, "property param entity_type"},
}

var charts = []string{"bar", "line", "pie"}

func (s *survey) checkControl(c *model.Control) error {
	if err := cmp.Or(s.checkControlPlace(c), checkControlSettings(c)); err != nil {
		return err
	}
	switch c.Type {
	case model.SectionControl, model.TabControl, model.TextControl:
		return nil
	case model.FieldControl:
		_, err := s.needProperty(c, s.formType(c), "the one that it edits")
		return err
	case model.ButtonControl:
		return s.checkButton(c)
	case model.FilterControl:
		return s.checkFilter(c)
	}
	return s.checkSelecting(c)
}

func (s *survey) checkControlPlace(c *model.Control) error {
	rule, known := controlRules[c.Type]
	switch screen := screenOf(c); {
	case !known:
		return oneOf(invalid("", "no control has the `type` '%.40s'", c.Type), string(c.Type), slices.Sorted(maps.Keys(controlRules)))
	case (c.Form == "") == (c.ViewPage == ""):
		return invalid("a type's default form has the type's name", "it needs either `form` or `view_page`")
	case s.parts.Get(screen) == nil:
		return abi.Errorf(abi.CodeNotFound, "no %s", screen)
	case c.Form != "" && !rule.onForm:
		return invalid("a form lists related entities in a grid", "a %s belongs on a view page, not on a form", c.Type)
	case c.ViewPage != "" && !rule.onPage:
		return invalid("a view page lists entities in a table", "a %s belongs on a form, not on a view page", c.Type)
	case len(s.controls[screen]) > MaxControls:
		return abi.Errorf(abi.CodeLimit, "%s would have more than %d controls", screen, MaxControls)
	case c.Width < 0 || c.Width > 12:
		return invalid("it is in twelfths of the page", "`width` must be from 1 to 12")
	}
	for depth, child := 0, c; child.Parent != ""; depth++ {
		parent := model.Find[*model.Control](s.parts, child.Parent)
		switch {
		case parent == nil || parent.Type != model.SectionControl && parent.Type != model.TabControl:
			return invalid("", "the parent `%s` is not a section or a tab", child.Parent)
		case screenOf(parent) != screenOf(c):
			return invalid("", "the parent `%s` lies on %s", parent.Name, screenOf(parent))
		case depth == deepestControl:
			return invalid("", "it lies in itself, or more than %d deep", deepestControl)
		}
		child = parent
	}
	return nil
}

func checkControlSettings(c *model.Control) error {
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(exactjson.Encode(described(c)), &settings); err != nil {
		return err
	}
	own := strings.Fields(controlRules[c.Type].settings)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(own, key) && !slices.Contains(strings.Fields(anyControl), key) {
			return invalid("leave it out, or in an update set it to null; it takes "+strings.Join(append(own, "label", "width"), ", "), "a %s takes no `%s`", c.Type, key)
		}
	}
	return nil
}

func (s *survey) needProperty(c *model.Control, typeName, meaning string) (*model.Property, error) {
	if err := s.needType(typeName); err != nil {
		return nil, err
	}
	if c.Property == "" {
		return nil, invalid("", "a %s needs `property`: %s", c.Type, meaning)
	}
	return s.lookUp(typeName, c.Property)
}

func (s *survey) lookUp(typeName, name string) (*model.Property, error) {
	p, err := expr.Schema{Model: s.model, Sight: expr.Everything{}}.Property(s.entityType(typeName), name)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (s *survey) checkButton(c *model.Control) error {
	typeName := s.formType(c)
	switch script := model.Find[*model.Script](s.parts, c.Script); {
	case (c.Script == "") == (c.Tool == ""):
		return invalid("", "a button needs either `script` or `tool`")
	case s.needType(typeName) != nil:
		return s.needType(typeName)
	case c.Script == "":
	case script == nil:
		return abi.Errorf(abi.CodeNotFound, "no script `%s`", c.Script)
	case script.Event != "":
		return invalid("a button's script has no event", "the script `%s` runs on %s", script.Name, script.Event)
	case script.EntityType != typeName:
		return invalid("", "the script `%s` is for %s, but the form edits %s", script.Name, script.EntityType, typeName)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Arguments)) {
		if name, ok := apps.EntityArgument(c.Arguments[key]); ok && name != expr.IDName {
			if _, err := s.lookUp(typeName, name); err != nil {
				return within("arguments", err)
			}
		}
	}
	return nil
}

func (s *survey) checkFilter(c *model.Control) error {
	if (c.Property == "") == (c.Param == "") {
		return invalid("", "a filter needs either `property`, which it narrows, or `param`, which it sets")
	}
	for _, other := range s.controls[screenOf(c)] {
		if c.Param != "" && selects(other.Type) {
			if _, params := s.selection(other); slices.ContainsFunc(params, func(p model.Parameter) bool { return p.Name == c.Param }) {
				return nil
			}
		}
	}
	switch types := s.typesOfProperty(c); {
	case c.Param != "":
		return invalid("name it with no colon, and use it as :NAME in a query or a control's filter", "no control of the page has the parameter `%.80s`", c.Param)
	case len(s.propertiesOf(c)) > 0:
		return nil
	case len(types) == 0:
		return invalid("add a table, a chart or the like in the same call", "the page shows nothing that the filter could narrow")
	default:
		_, err := s.needProperty(c, types[0], "")
		return err
	}
}

func (s *survey) checkSelecting(c *model.Control) error {
	selection, params := s.selection(c)
	switch {
	case c.Query != "" && model.Find[*model.Query](s.parts, c.Query) == nil:
		return abi.Errorf(abi.CodeNotFound, "no query `%s`", c.Query)
	case selection.EntityType == "":
		return invalid("", "a %s needs `entity_type`, or a saved `query`", c.Type)
	case c.EntityType != "" && c.EntityType != selection.EntityType:
		return invalid("leave `entity_type` out", "the query `%s` is on %s, not on %s", c.Query, selection.EntityType, c.EntityType)
	}
	if err := queries.CheckSelection(s.model, selection, params); err != nil {
		return err
	}
	groups, measures := len(selection.GroupBy), len(selection.Measures)
	const example = `as in "group_by": ["stage"], "measures": ["sum(amount) as total"]`
	switch listsEntities := strings.HasPrefix(controlRules[c.Type].settings, listing); {
	case listsEntities && selection.Aggregates():
		return invalid("use a query without group_by and measures", "a %s shows entities, not groups", c.Type)
	case c.Type == model.FigureControl && (groups > 0 || measures == 0):
		return invalid(`as in "measures": ["count(*) as deals"]`, "a figure needs `measures`, and no `group_by`")
	case c.Type == model.ChartControl && (groups < 1 || groups > 2):
		return invalid(example, "a chart needs one `group_by`, or two for several series")
	case c.Type == model.ChartControl && c.Chart != "" && !slices.Contains(charts, c.Chart):
		return oneOf(invalid("", "no `chart` '%.40s'", c.Chart), c.Chart, charts)
	case c.Type == model.PivotControl && groups != 2:
		return invalid("", "a pivot needs two `group_by`: its rows, then its columns")
	case listsEntities:
		return s.checkArrangement(c, selection.EntityType)
	}
	return nil
}

// checkArrangement checks the property by which a grid, a calendar or a board arranges its entities.
func (s *survey) checkArrangement(c *model.Control, typeName string) error {
	if c.Type == model.GridControl {
		switch ways := s.ways(c); {
		case len(ways) == 0 && c.Property != "":
			return invalid("", "%s has no reference `%s` to %s", typeName, c.Property, s.formType(c))
		case len(ways) == 0:
			return invalid("a grid lists the entities that refer to the form's", "%s has no reference to %s", typeName, s.formType(c))
		case len(ways) > 1 && c.Property == "":
			return invalid("say which with `property`", "%s refers to %s by both `%s` and `%s`", typeName, s.formType(c), ways[0].Properties[0].Name, ways[1].Properties[0].Name)
		}
		return nil
	}
	meaning := "the choice or reference whose values are its columns"
	if c.Type == model.CalendarControl {
		meaning = "a date or a datetime"
	}
	p, err := s.needProperty(c, typeName, meaning)
	if err == nil && (p.Type.List || c.Type == model.CalendarControl && !p.Type.Kind.IsTime()) {
		return invalid("", "a %s's `property` must be %s, which `%s` is not", c.Type, meaning, p.Name)
	}
	return err
}
