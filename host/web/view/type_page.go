package view

import (
	"cmp"
	"html/template"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

// typeTable returns the table that every entity type has, with no design.
func typeTable(v *screen.Visit) (*table, error) {
	t, err := v.Type(v.Name("type"))
	if err != nil {
		return nil, err
	}
	own := stateOf(v, v.TypePath(t.Name))
	return &table{source: newSource(v, t, model.Selection{}), state: own, label: t.Label, whole: true, adds: true, exports: exportLinks(own)}, nil
}

func (s *server) showType(v *screen.Visit) error {
	t, err := typeTable(v)
	if err != nil {
		return err
	}
	if !t.entityType.CanRead && t.entityType.CanCreate {
		return v.Redirect(v.NewPath(t.entityType.Name, nil))
	}
	data := struct {
		*apps.Type
		Table       template.HTML
		New, Import string
	}{Type: t.entityType}
	if data.CanCreate {
		data.New = v.NewPath(data.Name, nil)
	}
	if mayImport(t.entityType) {
		data.Import = t.state.beneath("import").path
	}
	if data.Table, err = t.draw(); err != nil {
		return err
	}
	v.Use(screen.Bundle)
	return v.Show(Bundle, page.View{Template: "type.html", Title: data.Label, Data: data}, page.Link{Label: data.Label, Path: t.state.path})
}

// Grid returns a form's table of the entities that refer to its own. link holds their referring properties' values.
func Grid(v *screen.Visit, c *apps.Control, link map[string]any) (template.HTML, error) {
	t, err := v.Type(c.EntityType)
	if err != nil {
		return "", err
	}
	p := &viewPage{Visit: v, state: stateOf(v, v.URL.EscapedPath())}
	grid := &table{source: newSource(v, t, c.Selection), state: p.state.of(c.Name), label: cmp.Or(c.Label, t.Label), link: link, adds: !c.ReadOnly}
	if grid.params, err = p.parameters(c); err != nil {
		return "", err
	}
	body, err := grid.draw()
	if err != nil {
		return "", err
	}
	return v.HTML(Bundle, "grid.html", block{ID: p.state.id(c.Name), Body: body})
}
