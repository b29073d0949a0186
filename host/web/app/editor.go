package app

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// editor is one form, open on one entity for one request.
type editor struct {
	*screen.Visit

	pages *pages
	form  *apps.Screen
	t     *apps.Type
	// entity is nil for a new one.
	entity *entity
	// given are the values that the address and the opening scripts have set.
	given  values
	opened abi.Opened
	fields []*field
	// layout has the controls that the scripts have left.
	layout []*node
	// problem is a refusal that belongs to no field.
	problem string
}

// formOf finds the form that the route names, and makes it the visit's.
func formOf(v *screen.Visit) (*apps.Screen, error) {
	form, err := v.FormOf(v.Name("form"), v.Name("type"))
	if err == nil {
		v.Form = cmp.Or(form.Name, form.EntityType+" (default)")
	}
	return form, err
}

// open reads the route's entity and runs the opening scripts.
func (p *pages) open(v *screen.Visit, form *apps.Screen) (e *editor, err error) {
	e = &editor{Visit: v, pages: p, form: form, t: form.Types[form.EntityType], given: values{}}
	opening := abi.OpenForm{Type: e.t.Name}
	switch {
	case v.Var("id") != "":
		if e.entity, err = readEntity(v, e.t, v.Name("id")); err != nil {
			return nil, err
		}
		opening.ID = e.entity.id()
	case !e.t.CanCreate:
		return nil, abi.Errorf(abi.CodeForbidden, "%s", v.T("You cannot add anything here."))
	default:
		opening.Values = e.prefill()
	}
	if err := v.Do("open_form", opening, &e.opened); screen.HasCode(err, abi.CodeScript) {
		reason, _ := v.Explain(err)
		return nil, abi.Errorf(abi.CodeForbidden, "%s", reason)
	} else if err != nil {
		return nil, err
	}
	maps.Copy(e.given, e.opened.Values)
	e.layout, err = e.resolve(form.Controls, false)
	return e, err
}

// prefill takes a new entity's first values from the address.
func (e *editor) prefill() map[string]any {
	prefill := map[string]any{}
	for key, texts := range e.URL.Query() {
		name, isValue := strings.CutPrefix(key, screen.PrefillPrefix)
		p := e.t.Property(name)
		if !isValue || p == nil || !p.Creatable || texts[0] == "" {
			continue
		}
		raw := quoted(texts[0])
		if isText := p.Type == model.TextType || p.Type == model.RichTextType || p.Type == model.ChoiceType; (p.List || !isText) && json.Valid([]byte(texts[0])) {
			raw = json.RawMessage(texts[0])
		}
		e.given[p.Name], prefill[p.Name] = raw, raw
	}
	return prefill
}

// stored returns a property's value before anything is done to it.
func (e *editor) stored(p *apps.Property) json.RawMessage {
	if e.entity == nil {
		return p.Default
	}
	return e.entity.Values[p.Name]
}

func (e *editor) maySet(p *apps.Property) bool {
	if e.entity == nil {
		return p.Creatable
	}
	return p.Updatable && slices.Contains(e.entity.Updatable, p.Name)
}

// names reports whether a script's list has a control's name, or that of its field's property.
func names(list []string, c *apps.Control) bool {
	return slices.ContainsFunc(list, func(name string) bool {
		return name == c.Name || c.Type == model.FieldControl && strings.EqualFold(name, c.Property)
	})
}

// resolve turns controls into nodes, and gathers the fields. What a locked section holds is locked too.
func (e *editor) resolve(controls []*apps.Control, locked bool) (nodes []*node, err error) {
	for _, c := range controls {
		if names(e.opened.Hidden, c) {
			continue
		}
		n := &node{Control: c, Kind: string(c.Type), Locked: locked || c.ReadOnly || names(e.opened.Locked, c)}
		switch c.Type {
		case model.FieldControl:
			n.Field = e.addField(c, n.Locked)
		case model.SectionControl, model.TabControl:
			if n.Nodes, err = e.resolve(c.Children, n.Locked); err != nil {
				return nil, err
			}
		}
		kept, err := e.keeps(n)
		if err != nil {
			return nil, err
		}
		if kept {
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}

func (e *editor) keeps(n *node) (bool, error) {
	switch n.Type {
	case model.FieldControl:
		return n.Field != nil, nil
	case model.SectionControl, model.TabControl:
		return n.Nodes != nil, nil
	case model.GridControl:
		// A new entity has no children yet, which is worth saying only of a grid that somebody has put there.
		return e.entity != nil || !n.Default, nil
	case model.ButtonControl:
		return e.offers(n.Control)
	}
	return true, nil
}

// path leads to an entity in the form that was asked for.
func (e *editor) path(id any) string {
	if e.Var("form") != "" {
		return e.Path("forms", e.form.Name, screen.Spell(id))
	}
	return e.EntityPath(e.t.Name, id)
}
