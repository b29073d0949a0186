package model

import "encoding/json"

// Design is all that admins have said of a database beyond its schema and its
// rights. The JSON of each element is the `set` of its item in write_model.
// Elements name one another by their ids: a property's is Type.name, and any
// other's is its name, which never changes. A design that is in use is not modified.
type Design struct {
	AppGroups  []*AppGroup
	Apps       []*App
	Categories []*Category
	// Types and Properties hold only those of which something has been said.
	Types      []*TypeDesign
	Properties []*PropertyDesign
	Forms      []*Form
	ViewPages  []*ViewPage
	Controls   []*Control
	Queries    []*Query
	Scripts    []*Script
	// UserGroups and RightsGroups hold only names and labels: members are the
	// catalog's, and grants the policy's.
	UserGroups   []*UserGroup
	RightsGroups []*RightsGroup
}

// Element is what every part of a design has.
type Element struct {
	Name        string `json:"name"`
	Label       Label  `json:"label,omitempty"`
	Description Label  `json:"description,omitempty"`
	// Position orders an element among its siblings, lowest first.
	Position int `json:"position,omitempty"`
}

// Place says where people find an element.
type Place struct {
	App      string `json:"app,omitempty"`
	Category string `json:"category,omitempty"`
}

// AppGroup gathers apps.
type AppGroup struct{ Element }

// App gathers entity types, forms, view pages and queries.
type App struct {
	Element

	AppGroup string `json:"app_group,omitempty"`
}

// Category is a heading in an app's menu.
type Category struct {
	Element

	App string `json:"app"`
}

// UserGroup is a set of members.
type UserGroup struct{ Element }

// RightsGroup is a set of grants.
type RightsGroup struct{ Element }

// Form is an edit screen for one entity. One without controls has a field for each property.
type Form struct {
	Element
	Place

	EntityType string `json:"entity_type"`
	// History, if it is false, leaves saves through this form unrecorded.
	History *bool `json:"history,omitempty"`
}

// ViewPage is an overview screen.
type ViewPage struct {
	Element
	Place
}

// Selection is a search, or with measures or groups an aggregate. Its members
// are the arguments of search_entities and aggregate_entities.
type Selection struct {
	EntityType string   `json:"entity_type,omitempty"`
	Filter     string   `json:"filter,omitempty"`
	Props      []string `json:"props,omitempty"`
	GroupBy    []string `json:"group_by,omitempty"`
	Measures   []string `json:"measures,omitempty"`
	Having     string   `json:"having,omitempty"`
	Sort       []string `json:"sort,omitempty"`
	Limit      *int     `json:"limit,omitempty"`
}

// Aggregates reports whether the selection gives groups, and not entities.
func (s *Selection) Aggregates() bool { return len(s.Measures)+len(s.GroupBy) > 0 }

// Query is a saved selection.
type Query struct {
	Element
	Selection

	App    string      `json:"app,omitempty"`
	Params []Parameter `json:"params,omitempty"`
}

// Parameter is a `:name` in a query. One that is not given and has no default is null.
type Parameter struct {
	Name string `json:"name"`
	// Type is text, integer, decimal, float, boolean, date or datetime.
	Type     string          `json:"type,omitempty"`
	Label    Label           `json:"label,omitempty"`
	Required bool            `json:"required,omitempty"`
	Default  json.RawMessage `json:"default,omitempty"`
}

// Script is JavaScript that runs on an event of a type's entities, or with no
// event when a button is pressed.
type Script struct {
	Element

	EntityType string `json:"entity_type"`
	// Form limits a script of the two opening events to one form.
	Form   string `json:"form,omitempty"`
	Event  Event  `json:"event,omitempty"`
	Source string `json:"source"`
}

// Event is when a script runs.
type Event string

// The events.
const (
	BeforeOpen   Event = "before_open"
	AfterOpen    Event = "after_open"
	BeforeSave   Event = "before_save"
	AfterSave    Event = "after_save"
	BeforeDelete Event = "before_delete"
	AfterDelete  Event = "after_delete"
)
