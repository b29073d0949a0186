package view

import (
	"cmp"
	"errors"
	"html/template"
	"slices"
	"time"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/usage"
	"cellarer/host/web/chart"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

// viewPage is one visit to a view page.
type viewPage struct {
	*screen.Visit

	server *server
	screen *apps.Screen
	state  state
	// filters are those that are not on a closed tab.
	filters []*apps.Control
}

// block is a part of the page. It has a Body, or is a bar of Filters, or holds other Blocks.
type block struct {
	ID, Label, Description string
	Type                   model.ControlType
	Width                  int
	// stretches says that the design has left the width open.
	stretches bool
	// Level is that of its heading.
	Level   int
	Body    template.HTML
	Filters *filterBar
	Tabs    []link
	Blocks  []block
	// Problem says why there is no body, and Prompt what it waits for.
	Problem, Prompt string
}

type link struct {
	ID, Label, Address string
	Current            bool
}

func (s *server) openPage(v *screen.Visit) (*viewPage, error) {
	found, err := v.ViewPage(v.Name("name"))
	if err != nil {
		return nil, err
	}
	p := &viewPage{Visit: v, server: s, screen: found, state: stateOf(v, v.PagePath(found.Name))}
	p.gatherFilters(found.Controls)
	return p, nil
}

func (p *viewPage) gatherFilters(controls []*apps.Control) {
	for _, run := range runs(controls) {
		switch run[0].Type {
		case model.FilterControl:
			p.filters = append(p.filters, run...)
		case model.TabControl:
			p.gatherFilters(p.openTab(run).Children)
		default:
			p.gatherFilters(run[0].Children)
		}
	}
}

// runs cuts controls into those that are drawn together: tabs or filters that follow one another, and each other by itself.
func runs(controls []*apps.Control) (all [][]*apps.Control) {
	for i, c := range controls {
		if i > 0 && c.Type == controls[i-1].Type && (c.Type == model.TabControl || c.Type == model.FilterControl) {
			all[len(all)-1] = append(all[len(all)-1], c)
		} else {
			all = append(all, []*apps.Control{c})
		}
	}
	return all
}

func (p *viewPage) openTab(tabs []*apps.Control) *apps.Control {
	chosen := p.state.of(tabs[0].Name).get("tab")
	return tabs[max(0, slices.IndexFunc(tabs, func(tab *apps.Control) bool { return tab.Name == chosen }))]
}

// control finds a control of one of the types.
func (p *viewPage) control(name string, types ...model.ControlType) (*apps.Control, error) {
	for c := range apps.All(p.screen.Controls) {
		if c.Name == name && slices.Contains(types, c.Type) {
			return c, nil
		}
	}
	return nil, abi.Errorf(abi.CodeNotFound, "%s", p.T("This page has no such part. It may have been changed: open it again."))
}

func (s *server) showPage(v *screen.Visit) error {
	start := time.Now()
	p, err := s.openPage(v)
	if err != nil {
		return err
	}
	defer s.usage.Note(v.Context(), v.Caller, usage.ViewPage, p.screen.Name, start)
	// A tab that is opened in place may be the first to show these.
	v.Use(chart.Bundle)
	v.Use(screen.Bundle)
	data := struct {
		*apps.Screen
		Blocks []block
	}{p.screen, p.blocks(p.screen.Controls, 2)}
	return v.Show(Bundle, page.View{Template: "page.html", Title: p.screen.Label, Data: data}, page.Link{Label: p.screen.Label, Path: p.state.path})
}

func (p *viewPage) blocks(controls []*apps.Control, level int) (blocks []block) {
	for _, run := range runs(controls) {
		c := run[0]
		b := block{
			ID: p.state.id(c.Name), Label: c.Label, Description: c.Description, Type: c.Type, Level: level,
			Width: cmp.Or(c.Width, usualWidths[c.Type], fullWidth), stretches: c.Width == 0,
		}
		var err error
		switch c.Type {
		case model.FilterControl:
			b.Label, b.Description, b.Width = "", "", fullWidth
			b.Filters, err = p.filterBar(run)
		case model.TabControl:
			open := p.openTab(run)
			b.Label, b.Description, b.Tabs, b.Blocks = "", open.Description, p.tabs(run), p.blocks(open.Children, level)
		case model.SectionControl:
			b.Blocks = p.blocks(c.Children, min(level+min(len(c.Label), 1), 4))
		case model.TextControl:
			b.Body = p.RichText(c.Text)
		default:
			b.Body, err = p.draw(c)
		}
		if waiting, ok := errors.AsType[prompt](err); ok {
			b.Prompt = string(waiting)
		} else if err != nil {
			b.Problem = explain(p.Visit, err)
		}
		blocks = append(blocks, b)
	}
	fillRows(blocks)
	return blocks
}

func (p *viewPage) tabs(tabs []*apps.Control) (links []link) {
	own, open := p.state.of(tabs[0].Name), p.openTab(tabs)
	for _, tab := range tabs {
		links = append(links, link{p.state.of(tab.Name).id("tab"), labelOf(tab), own.with("tab", tab.Name).address(), tab == open})
	}
	return links
}

func labelOf(c *apps.Control) string { return cmp.Or(c.Label, model.Humanize(c.Name)) }

// draw returns a control that shows data.
func (p *viewPage) draw(c *apps.Control) (template.HTML, error) {
	defer p.countQuery(c, time.Now())
	s, err := p.source(c)
	if err != nil {
		return "", err
	}
	own := p.state.of(c.Name)
	switch c.Type {
	case model.FigureControl:
		return drawFigure(s, c)
	case model.ChartControl:
		return drawChart(s, c)
	case model.PivotControl:
		return drawPivot(s, c, own, p.exports(c))
	case model.CalendarControl:
		return drawCalendar(s, c, own, p.server.Now())
	case model.BoardControl:
		return drawBoard(s, c, own)
	}
	t := &table{source: s, state: own, label: cmp.Or(c.Label, s.entityType.Label), adds: !s.Aggregates(), exports: p.exports(c)}
	return t.draw()
}

func (p *viewPage) countQuery(c *apps.Control, start time.Time) {
	if c.Query != "" {
		p.server.usage.Note(p.Context(), p.Caller, usage.Query, c.Query, start)
	}
}

func (p *viewPage) exports(c *apps.Control) []link {
	return exportLinks(p.state.with("control", c.Name))
}

// explain returns what the visitor may know of a control's failure.
func explain(v *screen.Visit, err error) string {
	if text, ok := v.Explain(err); ok {
		return text
	}
	v.LogError(err)
	return v.T("This part cannot be shown now. Try again in a moment.")
}
