package apps

import (
	"context"
	"slices"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// ViewPage is get_view_page.
func (s *Service) ViewPage(ctx context.Context, agent entities.Agent, args *Request) (*Screen, error) {
	return look(ctx, s, agent, args.Language, func(s *sight) (*Screen, error) {
		if page := first(s.design.ViewPages, func(p *model.ViewPage) bool { return p.Name == args.Name }); page != nil {
			if controls, visible := s.pageControls(page); visible {
				return s.screen(&page.Element, "", controls), nil
			}
		}
		return nil, abi.Errorf(abi.CodeNotFound, "no view page `%.200s`", args.Name).WithHint("it may not exist, or may not be visible to you")
	})
}

// pageControls returns a page's controls, and whether the page exists for the
// caller: it must show them some data, or else be all text and they a member.
func (s *sight) pageControls(page *model.ViewPage) (controls []*Control, visible bool) {
	own := s.controlsOf(func(c *model.Control) bool { return c.ViewPage == page.Name })
	var params []model.Parameter
	for _, c := range own {
		if c.Type == model.FilterControl && c.Param != "" {
			params = append(params, model.Parameter{Name: c.Param})
		}
	}
	resolved, data := map[*model.Control]*Control{}, []*Control{}
	for _, c := range own {
		if c.Type != model.FilterControl && c.Type != model.TextControl && !holdsOthers(c.Type) {
			if resolved[c] = s.selecting(c, params); resolved[c] != nil {
				data = append(data, resolved[c])
			}
		}
	}
	controls, lost := s.tree(own, "", func(c *model.Control) *Control {
		switch c.Type {
		case model.TextControl:
			return s.control(c)
		case model.FilterControl:
			return s.filter(c, data)
		}
		return resolved[c]
	})
	return controls, s.seesAll || len(data) > 0 || !lost && controls != nil && !s.caller.Anonymous()
}

// filter resolves a filter that narrows one of the controls in sight.
func (s *sight) filter(c *model.Control, data []*Control) *Control {
	resolved := s.control(c)
	if c.Param != "" && !slices.ContainsFunc(data, func(d *Control) bool { return hasParam(d.Params, c.Param) }) {
		return nil
	}
	if c.Property == "" {
		return resolved
	}
	for _, d := range data {
		t := s.seen(d.EntityType)
		if p := t.Property(c.Property, s.Shows); p != nil && (c.EntityType == "" || s.seen(c.EntityType) == t) {
			resolved.EntityType, resolved.Property = t.Name, p.Name
			return resolved
		}
	}
	return nil
}
