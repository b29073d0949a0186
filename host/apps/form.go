package apps

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// mostDefaultGrids bounds the grids of a form that has no controls of its own.
const mostDefaultGrids = 12

// FormRequest is the arguments of get_form: a form's name, or a type whose first form is wanted.
type FormRequest struct {
	Request

	Type string `json:"type,omitempty"`
}

// Form is get_form.
func (s *Service) Form(ctx context.Context, agent entities.Agent, args *FormRequest) (*Screen, error) {
	return look(ctx, s, agent, args.Language, func(s *sight) (*Screen, error) {
		if args.Name == "" {
			t, missing := s.Type(args.Type)
			if missing != nil {
				return nil, missing
			}
			return s.form(t, s.firstForm(t)), nil
		}
		form := first(s.design.Forms, func(f *model.Form) bool { return f.Name == args.Name && s.seen(f.EntityType) != nil })
		if form == nil {
			return nil, abi.Errorf(abi.CodeNotFound, "no form `%.200s`", args.Name).WithHint("it may not exist, or may not be visible to you")
		}
		return s.form(s.seen(form.EntityType), form), nil
	})
}

// firstForm returns the form in which a type's entities open. If the design has none, it has no name.
// Of forms in the same position, one that has been laid out comes before one that has not.
func (s *sight) firstForm(t *model.EntityType) *model.Form {
	forms := slices.DeleteFunc(slices.Clone(s.design.Forms), func(f *model.Form) bool { return f.EntityType != t.Name })
	if len(forms) == 0 {
		return &model.Form{EntityType: t.Name}
	}
	return inOrder(forms, func(f *model.Form) int {
		if slices.ContainsFunc(s.design.Controls, func(c *model.Control) bool { return c.Form == f.Name }) {
			return 2 * f.Position
		}
		return 2*f.Position + 1
	})[0]
}

func (s *sight) form(t *model.EntityType, form *model.Form) *Screen {
	own := s.controlsOf(func(c *model.Control) bool { return form.Name != "" && c.Form == form.Name })
	has := func(kind model.ControlType) bool {
		return slices.ContainsFunc(own, func(c *model.Control) bool { return c.Type == kind })
	}
	controls, _ := s.tree(own, "", func(c *model.Control) *Control { return s.formControl(t, c) })
	screen := s.screen(&form.Element, t.Name, controls)
	if !has(model.FieldControl) {
		screen.Controls = append(defaultFields(t, screen.Types[t.Name]), controls...)
		if !has(model.GridControl) {
			screen.Controls = append(screen.Controls, s.defaultGrids(t)...)
		}
	}
	if form.Label == nil && (form.Name == "" || strings.EqualFold(form.Name, t.Name)) {
		screen.Label = screen.Types[t.Name].Label
	}
	return screen
}

func (s *sight) formControl(t *model.EntityType, c *model.Control) *Control {
	switch c.Type {
	case model.FieldControl:
		p := t.Property(c.Property, s.Has)
		if p == nil {
			return nil
		}
		field := s.control(c)
		field.Property = p.Name
		return field
	case model.GridControl:
		return s.grid(t, c)
	case model.ButtonControl:
		return s.button(t, c)
	case model.TextControl:
		return s.control(c)
	}
	return nil
}

func (s *sight) grid(parent *model.EntityType, c *model.Control) *Control {
	grid := s.selecting(c, nil)
	if grid == nil {
		return nil
	}
	way := first(parent.AllReferrers(), func(r *model.Reference) bool {
		return r.From.Name == grid.EntityType && s.Follows(r) && (grid.Property == "" || slices.Contains(model.Names(r.Properties), grid.Property))
	})
	if way == nil {
		return nil
	}
	grid.Property, grid.Link = way.Properties[len(way.Properties)-1].Name, map[string]string{}
	for i, p := range way.Properties {
		grid.Link[p.Name] = way.Targets[i].Name
	}
	if grid.Label == "" {
		grid.Label = s.label(typeElement(way.From))
		twins := slices.ContainsFunc(parent.AllReferrers(), func(r *model.Reference) bool { return r != way && r.From == way.From && s.Follows(r) })
		if twins || way.From == parent {
			grid.Label += " (" + s.describeProperty(way.Properties[len(way.Properties)-1], rights.Read).Label + ")"
		}
	}
	return grid
}

// button leaves out a button whose arguments name a property that the caller does not see.
func (s *sight) button(t *model.EntityType, c *model.Control) *Control {
	for _, argument := range c.Arguments {
		if name, ok := EntityArgument(argument); ok && name != "_id" && t.Property(name, s.Shows) == nil {
			return nil
		}
	}
	button := s.control(c)
	button.Script, button.Tool, button.Arguments = c.Script, c.Tool, c.Arguments
	if button.Label == "" {
		button.Label = model.Humanize(c.Script + c.Tool)
	}
	return button
}

// EntityArgument returns the NAME of a button's argument that is "$entity.NAME".
func EntityArgument(argument json.RawMessage) (name string, ok bool) {
	if json.Unmarshal(argument, &name) != nil {
		return "", false
	}
	return strings.CutPrefix(name, "$entity.")
}

// defaultFields has a field for each property, but for a key that is only a running number.
func defaultFields(t *model.EntityType, described *Type) (fields []*Control) {
	for i, p := range described.Properties {
		if !p.running(t) || len(described.Properties) == 1 {
			fields = append(fields, &Control{Name: "_field" + strconv.Itoa(i), Type: model.FieldControl, Property: p.Name, Default: true})
		}
	}
	return fields
}

// defaultGrids has a tab with a grid for each way in which other entities refer to a type's.
// A single grid needs no tab.
func (s *sight) defaultGrids(t *model.EntityType) (tabs []*Control) {
	for _, r := range t.AllReferrers() {
		if !s.Follows(r) || len(tabs) == mostDefaultGrids {
			continue
		}
		name := "_grid" + strconv.Itoa(len(tabs))
		grid := s.grid(t, &model.Control{
			Element: model.Element{Name: name}, Type: model.GridControl,
			Selection: model.Selection{EntityType: r.From.Name}, Property: r.Properties[len(r.Properties)-1].Name,
		})
		if grid != nil {
			grid.Default = true
			tabs = append(tabs, &Control{Name: name + "_tab", Type: model.TabControl, Label: grid.Label, Default: true, Children: []*Control{grid}})
		}
	}
	if len(tabs) == 1 {
		return tabs[0].Children
	}
	return tabs
}
