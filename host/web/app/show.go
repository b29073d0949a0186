package app

import (
	"crypto/rand"
	"html/template"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/web/page"
	"cellarer/host/web/view"
)

type formPage struct {
	Title, Kind, Description string
	// Action is the form's own address, and Back where one goes who gives up on a new entity.
	Action, Back string
	// Once tells a new entity's form from every other.
	Once     string
	Messages []string
	Problem  string
	Faulty   []*field
	// Buttons are those that stand in no section or tab.
	Buttons, Nodes     []*node
	Editable, CanErase bool
	// Belongings is nil for a new entity, and where none can be kept.
	Belongings *belongings
}

// show answers with the form, as it stands after whatever was posted.
func (e *editor) show(status int) (err error) {
	data := &formPage{Kind: e.form.Label, Description: e.form.Description, Action: e.URL.RequestURI(), Messages: e.opened.Messages, Problem: e.problem}
	if e.entity == nil {
		data.Title, data.Kind, data.Once, data.Back = e.T("New: {0}", e.form.Label), "", rand.Text(), e.Next(e.TypePath(e.t.Name))
	} else {
		data.Title, data.CanErase = e.entity.title(), e.entity.CanDelete
		data.Kind = strings.TrimSpace(data.Kind + " " + numberOf(e.entity.id(), data.Title))
		if data.Belongings, err = readBelongings(e.Visit, e.t, e.entity); err != nil {
			return err
		}
	}
	if err := e.draw(e.layout); err != nil {
		return err
	}
	var rest []*node
	for _, n := range e.layout {
		if n.Type == model.ButtonControl {
			data.Buttons = append(data.Buttons, n)
		} else {
			rest = append(rest, n)
		}
	}
	data.Nodes = arrange(rest, false)
	data.Faulty = slices.DeleteFunc(slices.Clone(e.fields), func(f *field) bool { return f.Error == "" })
	data.Editable = e.entity == nil || slices.ContainsFunc(e.fields, func(f *field) bool { return f.Inputs != nil })
	shown := page.View{Template: "form.html", Title: data.Title, Data: data, Status: status}
	if e.WantsJSON() {
		shown.Status = 0 // the script tells a refusal by its being a page, and a browser logs every other status as an error
	}
	return e.Show(Bundle, shown, page.Link{Label: e.t.Label, Path: e.TypePath(e.t.Name)}, page.Link{Label: data.Title})
}

// draw fills in the content of fields, texts and grids.
func (e *editor) draw(nodes []*node) (err error) {
	for _, n := range nodes {
		switch n.Type {
		case model.FieldControl:
			n.HTML, err = e.drawField(n.Field)
		case model.TextControl:
			n.HTML = e.RichText(n.Text)
		case model.GridControl:
			n.HTML, err = e.drawGrid(n)
		default:
			err = e.draw(n.Nodes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) drawGrid(n *node) (html template.HTML, err error) {
	if e.entity == nil {
		return e.HTML(Bundle, "remark", e.T("Save first, and then add to this list."))
	}
	link := map[string]any{}
	for own, target := range n.Link {
		link[own] = decoded(e.entity.Values[target])
	}
	grid := *n.Control
	grid.ReadOnly = n.Locked
	html, err = view.Grid(e.Visit, &grid, link)
	if text, refused := e.Explain(err); refused {
		return e.HTML(Bundle, "remark", page.Sentence(text))
	}
	return html, err
}
