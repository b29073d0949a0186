package screen

import (
	"cellarer/host/apps"
	"cellarer/host/web/page"
)

// Navigation returns all that the person can open. The gate is asked once in a visit.
func (v *Visit) Navigation() (navigation *apps.Navigation, err error) {
	if v.navigation == nil {
		v.navigation, err = Ask[apps.Navigation](v, "get_navigation", apps.Request{Language: v.Lang})
	}
	return v.navigation, err
}

// Show answers with a page in the app's shell. The first crumb marks the menu's current entry.
func (v *Visit) Show(bundle *page.Bundle, view page.View, crumbs ...page.Link) error {
	navigation, err := v.Navigation()
	if err != nil {
		return err
	}
	current := ""
	if len(crumbs) > 0 {
		current = crumbs[0].Path
	}
	view.Shell = &page.Shell{
		Database: v.Caller.Database, Nav: v.menu(navigation.Entries, current), Crumbs: crumbs,
		Search: &page.Search{Path: v.Path("search"), Label: v.T("Search everything")},
	}
	if v.URL.Path == view.Shell.Search.Path {
		view.Shell.Search.Query = v.Query("q")
	}
	v.Use(Bundle)
	return v.Render(bundle, view)
}

func (v *Visit) menu(entries []*apps.Entry, current string) []page.Group {
	groups := []page.Group{{Links: []page.Link{{Label: v.T("Home"), Path: v.HomePath(), Icon: "home", Current: current == v.HomePath()}}}}
	loose := page.Group{Label: v.T("Data")}
	for _, entry := range entries {
		if link := v.EntryLink(entry, current); link.Links == nil {
			loose.Links = append(loose.Links, link)
		} else {
			groups = append(groups, page.Group{Label: link.Label, Links: link.Links})
		}
	}
	if loose.Links != nil {
		groups = append(groups, loose)
	}
	return groups
}

// EntryLink returns the link for an entry of the navigation, with those for what it holds.
func (v *Visit) EntryLink(entry *apps.Entry, current string) page.Link {
	link := page.Link{Label: entry.Label, Open: true}
	switch entry.Kind {
	case apps.PageEntry:
		link.Path, link.Icon = v.PagePath(entry.Name), "chart"
	case apps.TypeEntry:
		link.Path, link.Icon = v.TypePath(entry.Name), "table"
	case apps.FormEntry:
		link.Path, link.Icon = v.Path("forms", entry.Name), "form"
	default:
		link.Icon = map[apps.EntryKind]string{apps.AppEntry: "app", apps.CategoryEntry: "folder"}[entry.Kind]
		for _, held := range entry.Entries {
			link.Links = append(link.Links, v.EntryLink(held, current))
		}
	}
	link.Current = link.Path != "" && link.Path == current
	return link
}
