package apps

import (
	"context"
	"slices"

	"cellarer/host/entities"
	"cellarer/host/model"
	"cellarer/host/rights"
)

// EntryKind is what an entry of the navigation stands for.
type EntryKind string

// The first three kinds hold other entries.
const (
	GroupEntry    EntryKind = "app_group"
	AppEntry      EntryKind = "app"
	CategoryEntry EntryKind = "category"
	PageEntry     EntryKind = "view_page"
	TypeEntry     EntryKind = "entity_type"
	// FormEntry leads to a form for a new entity.
	FormEntry EntryKind = "form"
)

// Entry is a part of the navigation.
type Entry struct {
	Kind        EntryKind `json:"kind"`
	Name        string    `json:"name"`
	Label       string    `json:"label"`
	Description string    `json:"description,omitempty"`
	Entries     []*Entry  `json:"entries,omitempty"`

	place    model.Place
	position int
}

// Navigation is all that a caller can open: app groups, then the apps that are
// in none, then what is in no app. Nothing in it is empty.
type Navigation struct {
	Entries []*Entry `json:"entries"`
}

// Navigation is get_navigation.
func (s *Service) Navigation(ctx context.Context, agent entities.Agent, args *Request) (*Navigation, error) {
	return look(ctx, s, agent, args.Language, func(s *sight) (*Navigation, error) {
		loose := s.destinations()
		for _, c := range inOrder(s.design.Categories, func(c *model.Category) int { return c.Position }) {
			category := s.entry(CategoryEntry, &c.Element, model.Place{App: c.App})
			if category.Entries, loose = part(loose, func(e *Entry) bool { return e.place.Category == c.Name }); category.Entries != nil {
				loose = append(loose, category)
			}
		}
		var groups, apps []*Entry
		groupOf := map[*Entry]string{}
		for _, a := range inOrder(s.design.Apps, func(a *model.App) int { return a.Position }) {
			app := s.entry(AppEntry, &a.Element, model.Place{})
			if app.Entries, loose = part(loose, func(e *Entry) bool { return e.place.App == a.Name }); app.Entries != nil {
				apps, groupOf[app] = append(apps, app), a.AppGroup
			}
		}
		for _, g := range inOrder(s.design.AppGroups, func(g *model.AppGroup) int { return g.Position }) {
			group := s.entry(GroupEntry, &g.Element, model.Place{})
			if group.Entries, apps = part(apps, func(app *Entry) bool { return groupOf[app] == g.Name }); group.Entries != nil {
				groups = append(groups, group)
			}
		}
		return &Navigation{slices.Concat(groups, apps, loose)}, nil
	})
}

func (s *sight) entry(kind EntryKind, e *model.Element, place model.Place) *Entry {
	return &Entry{Kind: kind, Name: e.Name, Label: s.label(e), Description: e.Description.In(s.language, ""), place: place, position: e.Position}
}

// destinations returns the view pages, types and forms that the caller can open.
// A form is listed if it has been given a place, unless its type's table leads to it.
func (s *sight) destinations() (entries []*Entry) {
	for _, page := range s.design.ViewPages {
		if _, visible := s.pageControls(page); visible {
			entries = append(entries, s.entry(PageEntry, &page.Element, page.Place))
		}
	}
	for _, t := range s.Types() {
		if s.can(t)&(rights.Read|rights.Create) != 0 {
			entries = append(entries, s.entry(TypeEntry, typeElement(t), t.Design.Place))
		}
	}
	for _, form := range s.design.Forms {
		t := s.seen(form.EntityType)
		if t != nil && s.can(t)&rights.Create != 0 && form.Place != (model.Place{}) && form.Name != t.Name && s.firstForm(t) != form {
			entries = append(entries, s.entry(FormEntry, &form.Element, form.Place))
		}
	}
	return inOrder(entries, func(e *Entry) int { return e.position })
}

func part(entries []*Entry, passes func(*Entry) bool) (passed, rest []*Entry) {
	for _, e := range entries {
		if passes(e) {
			passed = append(passed, e)
		} else {
			rest = append(rest, e)
		}
	}
	return passed, rest
}
