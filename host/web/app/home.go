package app

import (
	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

// shelf is a heading of the home page, with the tiles and the lesser shelves beneath it.
type shelf struct {
	Label, Description string
	// Level is that of the heading.
	Level   int
	Tiles   []tile
	Shelves []*shelf
}

type tile struct {
	page.Link

	Description string
}

func serveHome(v *screen.Visit) error {
	navigation, err := v.Navigation()
	if err != nil {
		return err
	}
	all := shelfOf(v, &apps.Entry{Entries: navigation.Entries}, 1)
	if all.Tiles != nil {
		all.Shelves = append(all.Shelves, &shelf{Label: v.T("Data"), Level: 2, Tiles: all.Tiles})
	}
	data := struct {
		Title, Endpoint  string
		Shelves          []*shelf
		Admin, Anonymous bool
	}{model.Humanize(v.Caller.Database), v.Visit.URL + v.HomePath(), all.Shelves, v.Caller.Admin, v.Caller.Anonymous()}
	return v.Show(Bundle, page.View{Template: "home.html", Title: data.Title, Data: data}, page.Link{Label: v.T("Home"), Path: v.HomePath()})
}

func shelfOf(v *screen.Visit, holder *apps.Entry, level int) *shelf {
	s := &shelf{Label: holder.Label, Description: holder.Description, Level: level}
	for _, entry := range holder.Entries {
		if entry.Entries == nil {
			s.Tiles = append(s.Tiles, tileOf(v, entry))
		} else {
			s.Shelves = append(s.Shelves, shelfOf(v, entry, level+1))
		}
	}
	return s
}

func tileOf(v *screen.Visit, entry *apps.Entry) tile {
	return tile{v.EntryLink(entry, ""), plaintext.Shorten(entry.Description, 120)}
}
