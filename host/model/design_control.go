package model

import "encoding/json"

// Control is a part of a form or of a view page.
type Control struct {
	Element
	// Selection is what a grid, table, figure, chart, pivot, calendar or board
	// shows, unless Query names a saved one. A pivot's first group makes its
	// rows, and its second its columns.
	Selection

	Form     string `json:"form,omitempty"`
	ViewPage string `json:"view_page,omitempty"`
	// Parent is the section or tab that holds the control.
	Parent string      `json:"parent,omitempty"`
	Type   ControlType `json:"type"`
	// Width is in twelfths of the page. Without one, the type decides.
	Width int    `json:"width,omitempty"`
	Query string `json:"query,omitempty"`

	// Property is the name of what a field edits, of a grid's reference to the
	// form's entity, of a calendar's date, of what sorts a board's cards into
	// columns, or of what a filter narrows.
	Property string `json:"property,omitempty"`
	// Param is the query parameter that a filter sets, instead of narrowing a property.
	Param    string `json:"param,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`
	// Chart is bar, line or pie.
	Chart string `json:"chart,omitempty"`
	// Text is the rich text of a text control.
	Text Label `json:"text,omitempty"`

	// Script or Tool is what a button runs.
	Script string `json:"script,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Arguments are the tool's. A string "$entity.NAME" stands for that property's value.
	Arguments map[string]json.RawMessage `json:"arguments,omitempty"`
}

// ControlType is what a control is.
type ControlType string

// The controls of forms, of both kinds of screen, and of view pages.
const (
	FieldControl  ControlType = "field"
	GridControl   ControlType = "grid"
	ButtonControl ControlType = "button"

	SectionControl ControlType = "section"
	TabControl     ControlType = "tab"
	TextControl    ControlType = "text"

	TableControl    ControlType = "table"
	FigureControl   ControlType = "figure"
	ChartControl    ControlType = "chart"
	PivotControl    ControlType = "pivot"
	CalendarControl ControlType = "calendar"
	BoardControl    ControlType = "board"
	FilterControl   ControlType = "filter"
)
