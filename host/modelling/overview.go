package modelling

import (
	"cellarer/host/model"
	"cellarer/host/store"
)

// Overview is a page of the names of a model's larger elements.
type Overview struct {
	Engine string `json:"engine"`
	// SchemaFixed says that the source is attached read-only.
	SchemaFixed bool      `json:"schema_fixed,omitempty"`
	AppGroups   []Entry   `json:"app_groups"`
	Apps        []Entry   `json:"apps"`
	Problems    []Problem `json:"problems,omitempty"`
	ViewPages   []Entry   `json:"view_pages"`
	Queries     []Entry   `json:"queries"`
	EntityTypes []Entry   `json:"entity_types"`
	Forms       []Entry   `json:"forms"`
	Hint        string    `json:"hint"`
	More
}

// Entry is an element in the overview.
type Entry struct {
	Name     string      `json:"name"`
	Label    model.Label `json:"label,omitempty"`
	AppGroup string      `json:"app_group,omitempty"`
	App      string      `json:"app,omitempty"`
	// EntityType is left out for a form that is named after it.
	EntityType string `json:"entity_type,omitempty"`
	// URL is that of a form, of a view page, or of the table of a type that has no form.
	URL string `json:"url,omitempty"`
}

// Problem is an element that does not work, as after another program has changed the schema.
type Problem struct {
	Kind    model.PartKind `json:"kind"`
	ID      string         `json:"id"`
	Problem string         `json:"problem"`
}

func (v *view) overview(p *pager, record *store.Database) *Overview {
	entries := map[model.PartKind][]Entry{}
	served := formTypes(v.model.Design)
	for _, t := range v.model.Types {
		e := Entry{Name: t.Name, Label: t.Design.Label, App: v.appOf(t.Design)}
		if !served[t.Name] {
			e.URL = address(v.caller, "types", t.Name)
		}
		entries[model.TypeKind] = append(entries[model.TypeKind], e)
	}
	for part := range v.model.Design.Parts() {
		switch part.(type) {
		case *model.AppGroup, *model.App, *model.ViewPage, *model.Query, *model.Form:
			kind := part.PartKey().Kind
			entries[kind] = append(entries[kind], v.entry(part))
		}
	}
	var problems []Problem
	for _, found := range v.problems() {
		problems = append(problems, Problem{found.key.Kind, found.key.ID, found.message()})
	}
	o := &Overview{
		Engine: [...]string{store.SQLite: "sqlite", store.Postgres: "postgres"}[v.model.Dialect], SchemaFixed: !record.Writable,
		Hint: "app or type gives the items in full; app " + NoApp + " gives what is in no app",
	}
	o.AppGroups, o.Apps, o.Problems = take(p, entries[model.AppGroupKind]), take(p, entries[model.AppKind]), take(p, problems)
	o.ViewPages, o.Queries = take(p, entries[model.ViewPageKind]), take(p, entries[model.QueryKind])
	o.EntityTypes, o.Forms = take(p, entries[model.TypeKind]), take(p, entries[model.FormKind])
	o.More = p.more
	return o
}

func (v *view) entry(part model.Part) Entry {
	e := Entry{Name: part.Common().Name, Label: part.Common().Label, URL: urlOf(v.caller, part.PartKey())}
	if app, ok := part.(*model.App); ok {
		e.AppGroup = app.AppGroup
	} else {
		e.App = v.appOf(part)
	}
	if entityType := v.typeOf(part); entityType != e.Name || e.URL == "" {
		e.EntityType = entityType
	}
	return e
}
