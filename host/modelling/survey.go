package modelling

import (
	"cmp"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/rights"
)

// survey is a model and a policy, arranged for looking things up.
type survey struct {
	model  *model.Model
	policy *rights.Policy
	parts  *model.Draft
	// controls are those of each form and view page.
	controls map[model.PartKey][]*model.Control
}

func newSurvey(m *model.Model, policy *rights.Policy) *survey {
	s := &survey{model: m, policy: policy, parts: m.Design.Draft(), controls: map[model.PartKey][]*model.Control{}}
	for _, c := range m.Design.Controls {
		s.controls[screenOf(c)] = append(s.controls[screenOf(c)], c)
	}
	return s
}

// entityType finds a type by the very name that was stored.
func (s *survey) entityType(name string) *model.EntityType {
	return s.model.Type(name, func(t *model.EntityType) bool { return t.Name == name })
}

// property returns nil if the type or the property is gone.
func (s *survey) property(typeName, name string) *model.Property {
	if t := s.entityType(typeName); t != nil {
		return t.Property(name, nil)
	}
	return nil
}

func (s *survey) formType(c *model.Control) string {
	if form := model.Find[*model.Form](s.parts, c.Form); form != nil {
		return form.EntityType
	}
	return ""
}

func selects(t model.ControlType) bool {
	return slices.Contains([]model.ControlType{
		model.GridControl, model.TableControl, model.FigureControl, model.ChartControl, model.PivotControl, model.CalendarControl, model.BoardControl,
	}, t)
}

// selection returns what a control shows, and the parameters that it may use.
func (s *survey) selection(c *model.Control) (*model.Selection, []model.Parameter) {
	selection, params := c.Selection, []model.Parameter(nil)
	if query := model.Find[*model.Query](s.parts, c.Query); query != nil {
		selection, params = apps.Merged(query.Selection, c.Selection), slices.Clone(query.Params)
	}
	for _, filter := range s.controls[screenOf(c)] {
		declared := slices.ContainsFunc(params, func(p model.Parameter) bool { return p.Name == filter.Param })
		if filter.Param != "" && !declared && apps.Mentions(&selection, filter.Param) {
			params = append(params, model.Parameter{Name: filter.Param})
		}
	}
	return &selection, params
}

// propertiesOf returns what a control's `property` stands for. A filter narrows
// each of the page's types that has one of that name.
func (s *survey) propertiesOf(c *model.Control) (properties []*model.Property) {
	for _, typeName := range s.typesOfProperty(c) {
		if p := s.property(typeName, c.Property); p != nil {
			properties = append(properties, p)
		}
	}
	return properties
}

func (s *survey) typesOfProperty(c *model.Control) (names []string) {
	switch c.Type {
	case model.FieldControl:
		return []string{s.formType(c)}
	case model.FilterControl:
		for _, other := range s.controls[screenOf(c)] {
			if !selects(other.Type) {
				continue
			}
			selection, _ := s.selection(other)
			if name := selection.EntityType; name == cmp.Or(c.EntityType, name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return names
	}
	selection, _ := s.selection(c)
	return []string{selection.EntityType}
}

// ways returns the references by which a grid's entities may belong to the form's.
func (s *survey) ways(grid *model.Control) []*model.Reference {
	parent := s.entityType(s.formType(grid))
	if parent == nil {
		return nil
	}
	selection, _ := s.selection(grid)
	return slices.DeleteFunc(parent.AllReferrers(), func(r *model.Reference) bool {
		named := slices.ContainsFunc(r.Properties, func(p *model.Property) bool { return strings.EqualFold(p.Name, grid.Property) })
		return r.From.Name != selection.EntityType || grid.Property != "" && !named
	})
}
