package app

import (
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"cellarer/host/apps"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

const historyPageSize = 25

// history is a page of an entity's changes, the newest first.
type history struct {
	// Path is the entity's, Here the page's, and Older the next page's if there is one.
	Path, Here, Older string
	Entries           []*entry
}

// entry is what one change did to the entity, as get_history gives it and as it is shown.
type entry struct {
	ChangeID string     `json:"change_id"`
	At       time.Time  `json:"at"`
	Actor    string     `json:"actor"`
	Via      string     `json:"via"`
	Undoes   string     `json:"undoes"`
	Op       string     `json:"op"`
	Before   screen.Row `json:"before"`
	After    screen.Row `json:"after"`

	Verb            string       `json:"-"`
	Differences     []difference `json:"-"`
	CanUndo, Undone bool         `json:"-"`
}

type difference struct {
	Label         string
	Before, After template.HTML
}

var verbs = map[string]string{
	abi.OpCreate: page.Text("Created"), abi.OpUpdate: page.Text("Changed"), abi.OpDelete: page.Text("Deleted"),
	"attach": page.Text("File attached"), "detach": page.Text("File removed"), "share": page.Text("Shared"), "unshare": page.Text("Share removed"),
}

// mayUndo says whether the visitor has the right that taking an operation back needs.
func (e *entity) mayUndo(op string) bool {
	if op == abi.OpCreate {
		return e.CanDelete
	}
	return e.CanUpdate
}

func readHistory(v *screen.Visit, t *apps.Type, id string, limit int, cursor string, mayUndo func(op string) bool) (*history, error) {
	read, err := screen.Ask[struct {
		Changes    []*entry `json:"changes"`
		More       bool     `json:"more"`
		NextCursor string   `json:"next_cursor"`
	}](v, "get_history", abi.GetHistory{Type: t.Name, ID: id, Limit: &limit, Cursor: cursor, NewestFirst: true})
	if err != nil {
		return nil, err
	}
	h := &history{Path: v.EntityPath(t.Name, id), Here: v.URL.RequestURI(), Entries: read.Changes}
	if read.More {
		h.Older = h.Path + "/history?" + url.Values{"cursor": {read.NextCursor}}.Encode()
	}
	labels, err := h.labels(v, t)
	if err != nil {
		return nil, err
	}
	undone, offered := map[string]bool{}, map[string]bool{}
	for _, e := range h.Entries {
		e.Verb, e.Differences, e.Undone = v.T(verbs[e.Op]), e.differences(v, t, labels), undone[e.ChangeID]
		own := v.Caller.Admin || strings.EqualFold(e.Actor, v.Caller.User)
		e.CanUndo, offered[e.ChangeID] = own && mayUndo(e.Op) && !e.Undone && !offered[e.ChangeID], true
		undone[e.Undoes] = undone[e.Undoes] || !e.Undone
	}
	return h, nil
}

// labels names the entities that the entries refer to, by type and id, with one search for each type.
func (h *history) labels(v *screen.Visit, t *apps.Type) (labels map[string]map[string]string, err error) {
	ids := map[string][]string{}
	for _, p := range t.Properties {
		for _, e := range h.Entries {
			for _, id := range append(screen.Items(e.Before[p.Name]), screen.Items(e.After[p.Name])...) {
				if p.References != "" && e.isOfValues() {
					ids[p.References] = append(ids[p.References], screen.Spell(id))
				}
			}
		}
	}
	labels = map[string]map[string]string{}
	for entityType, own := range ids {
		if labels[entityType], err = v.Titles(entityType, own); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

func (e *entry) isOfValues() bool {
	return e.Op == abi.OpCreate || e.Op == abi.OpUpdate || e.Op == abi.OpDelete
}

func (e *entry) differences(v *screen.Visit, t *apps.Type, labels map[string]map[string]string) (all []difference) {
	if !e.isOfValues() {
		return []difference{e.belonging(v)}
	}
	for _, p := range t.Properties {
		show := func(given any) (html template.HTML) {
			if p.References == "" {
				return v.Cell(p, given)
			}
			for _, id := range screen.Items(given) {
				html += v.Reference(p.References, id, labels[p.References][screen.Spell(id)]) + " "
			}
			return html
		}
		before, after := e.Before[p.Name], e.After[p.Name]
		if p.Multilingual && e.Op == abi.OpUpdate {
			all = append(all, translations(v, p, before, after)...)
		} else if len(screen.Items(before))+len(screen.Items(after)) > 0 {
			all = append(all, difference{p.Label, show(before), show(after)})
		}
	}
	return all
}

// translations has a difference for each language in which a text has changed.
func translations(v *screen.Visit, p *apps.Property, before, after any) (all []difference) {
	old, _ := before.(map[string]any)
	now, _ := after.(map[string]any)
	for _, language := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))) {
		if screen.Spell(old[language]) != screen.Spell(now[language]) {
			all = append(all, difference{p.Label + " (" + language + ")", v.Cell(p, old[language]), v.Cell(p, now[language])})
		}
	}
	return all
}

// belonging tells of an attachment or a share.
func (e *entry) belonging(v *screen.Visit) difference {
	describe := func(row screen.Row) template.HTML {
		text := screen.Spell(row["name"])
		for _, level := range levels {
			if level.Value == row["level"] {
				text = screen.Spell(row["with"]) + ": " + v.T(level.Label)
			}
		}
		return template.HTML(template.HTMLEscapeString(text))
	}
	return difference{Before: describe(e.Before), After: describe(e.After)}
}

// serveHistory also serves for an entity that has been deleted.
func serveHistory(v *screen.Visit) error {
	t, err := v.Type(v.Name("type"))
	if err != nil {
		return err
	}
	if v.Caller.Anonymous() {
		return needsMember(v)
	}
	id := v.Name("id")
	data := struct {
		*history
		Title, Kind, List string
		Gone              bool
	}{Title: screen.Title(id, ""), Kind: t.Label, List: v.TypePath(t.Name)}
	living, missing := readEntity(v, t, id)
	mayUndo := func(string) bool { return t.CanCreate }
	if data.Gone = screen.HasCode(missing, abi.CodeNotFound); missing == nil {
		data.Title, mayUndo = living.title(), living.mayUndo
	} else if !data.Gone {
		return missing
	}
	if data.history, err = readHistory(v, t, id, historyPageSize, v.Query("cursor"), mayUndo); err != nil {
		return err
	}
	entity := page.Link{Label: data.Title, Path: data.Path}
	if data.Gone {
		if len(data.Entries) == 0 {
			return missing
		}
		for _, e := range data.Entries {
			e.CanUndo = e.CanUndo && e.ChangeID == data.Entries[0].ChangeID
		}
		entity.Path = ""
	}
	return v.Show(Bundle, page.View{Template: "history.html", Title: v.T("History"), Data: data},
		page.Link{Label: t.Label, Path: data.List}, entity, page.Link{Label: v.T("History")})
}
