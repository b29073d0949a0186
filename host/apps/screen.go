package apps

import (
	"encoding/json"
	"iter"
	"slices"

	"cellarer/host/model"
)

// Screen is a form or a view page as a caller sees it.
type Screen struct {
	// Name is empty for a type's default form.
	Name        string `json:"name,omitempty"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	// EntityType is what a form edits.
	EntityType string     `json:"entity_type,omitempty"`
	Controls   []*Control `json:"controls"`
	// Types has the form's type and those of the controls.
	Types map[string]*Type `json:"types"`
}

// Control is a [model.Control] as a caller sees it.
type Control struct {
	Name string `json:"name"`
	// Label is empty if the design gives none.
	Label       string            `json:"label,omitempty"`
	Description string            `json:"description,omitempty"`
	Type        model.ControlType `json:"type"`
	Width       int               `json:"width,omitempty"`
	// Default says that the design does not have the control.
	Default bool `json:"default,omitempty"`
	// Selection is the control's own, or that of its saved Query.
	model.Selection

	Query string `json:"query,omitempty"`
	// Params are the query's, and those that the page's filters set.
	Params   []model.Parameter `json:"params,omitempty"`
	Property string            `json:"property,omitempty"`
	Param    string            `json:"param,omitempty"`
	ReadOnly bool              `json:"read_only,omitempty"`
	Chart    string            `json:"chart,omitempty"`
	Text     string            `json:"text,omitempty"`
	// Link maps the properties by which a grid's entities refer to the form's to those that they refer to.
	Link map[string]string `json:"link,omitempty"`

	Script    string                     `json:"script,omitempty"`
	Tool      string                     `json:"tool,omitempty"`
	Arguments map[string]json.RawMessage `json:"arguments,omitempty"`

	Children []*Control `json:"children,omitempty"`
}

// All yields controls and all that they hold, each before its children.
func All(controls []*Control) iter.Seq[*Control] {
	return func(yield func(*Control) bool) { walk(controls, yield) }
}

func walk(controls []*Control, yield func(*Control) bool) bool {
	return !slices.ContainsFunc(controls, func(c *Control) bool { return !yield(c) || !walk(c.Children, yield) })
}

func holdsOthers(t model.ControlType) bool { return t == model.SectionControl || t == model.TabControl }

// controlsOf returns the design's controls that pass, in order.
func (s *sight) controlsOf(belongs func(*model.Control) bool) []*model.Control {
	own := slices.DeleteFunc(slices.Clone(s.design.Controls), func(c *model.Control) bool { return !belongs(c) })
	return inOrder(own, func(c *model.Control) int { return c.Position })
}

// control returns what can be told of a control without looking at the model.
func (s *sight) control(c *model.Control) *Control {
	return &Control{
		Name: c.Name, Label: c.Label.In(s.language, ""), Description: c.Description.In(s.language, ""), Type: c.Type, Width: c.Width,
		Property: c.Property, Param: c.Param, ReadOnly: c.ReadOnly, Chart: c.Chart, Text: c.Text.In(s.language, ""),
	}
}

// tree arranges the controls under a parent. resolve gives nil for one that the
// caller may not see, and a section or a tab that is left with nothing but text goes too.
func (s *sight) tree(controls []*model.Control, parent string, resolve func(*model.Control) *Control) (kept []*Control, lost bool) {
	for _, c := range controls {
		if c.Parent != parent {
			continue
		}
		var resolved *Control
		if !holdsOthers(c.Type) {
			resolved = resolve(c)
		} else if children, lostSome := s.tree(controls, c.Name, resolve); showsData(children) || !lostSome && children != nil {
			resolved = s.control(c)
			resolved.Children = children
		}
		if lost = lost || resolved == nil; resolved != nil {
			kept = append(kept, resolved)
		}
	}
	return kept, lost
}

func showsData(controls []*Control) bool {
	return !walk(controls, func(c *Control) bool { return holdsOthers(c.Type) || c.Type == model.TextControl })
}

// screen completes a screen with the types that its controls show.
func (s *sight) screen(e *model.Element, entityType string, controls []*Control) *Screen {
	screen := &Screen{
		Name: e.Name, Label: s.label(e), Description: e.Description.In(s.language, ""),
		EntityType: entityType, Controls: controls, Types: map[string]*Type{},
	}
	add := func(name string) {
		if t := s.seen(name); t != nil && screen.Types[name] == nil {
			screen.Types[name] = s.describe(t)
		}
	}
	add(entityType)
	for c := range All(controls) {
		add(c.EntityType)
	}
	return screen
}
