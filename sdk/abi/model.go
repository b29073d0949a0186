package abi

import "encoding/json"

// The arguments and results of the gate's operations on the model.

// Item is an element of the model: an app, an entity type, a form and so on.
type Item struct {
	Kind string `json:"kind"`
	// ID, in a create, is a temporary id that starts with $, or the real one, or empty.
	ID string `json:"id,omitempty"`
	// Set is an object of the element's settings.
	Set json.RawMessage `json:"set,omitempty"`
	// URL is where people open a form or a view page. write_model passes over it.
	URL string `json:"url,omitempty"`
}

// GetModel is the arguments of get_model. With none it gives the overview.
type GetModel struct {
	App  string `json:"app,omitempty"`
	Type string `json:"type,omitempty"`
	// View is ddl, groups or history.
	View string `json:"view,omitempty"`
	// UsedBy is an element's id, which may follow its kind and a colon.
	UsedBy string `json:"used_by,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// WriteModel is the arguments of write_model.
type WriteModel struct {
	Create []Item `json:"create,omitempty"`
	Update []Item `json:"update,omitempty"`
	Delete []Item `json:"delete,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
	// Atomic is true if it is nil.
	Atomic        *bool `json:"atomic,omitempty"`
	AllowDataLoss bool  `json:"allow_data_loss,omitempty"`
}

// Rename is the arguments of rename.
type Rename struct {
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	Label    string `json:"label"`
	Language string `json:"language,omitempty"`
}

// ModelWritten is the result of write_model and rename.
type ModelWritten struct {
	// ChangeID is empty after a dry run.
	ChangeID string `json:"change_id,omitempty"`
	Written  int    `json:"written"`
	// IDs maps temporary ids to real ones.
	IDs map[string]string `json:"ids"`
	// URLs are those of the new forms and view pages.
	URLs   []string `json:"urls,omitempty"`
	DryRun bool     `json:"dry_run,omitempty"`
	// DDL is given in a dry run.
	DDL      []string `json:"ddl,omitempty"`
	Affected []Effect `json:"affected,omitempty"`
	// Truncated says that IDs, URLs, DDL or Affected are only the first of more.
	Truncated bool `json:"truncated,omitempty"`
}

// Effect is what a change of the model does beyond what its items say.
type Effect struct {
	Element  string `json:"element"`
	What     string `json:"what"`
	Entities int64  `json:"entities,omitempty"`
	// Loss says that it needs allow_data_loss.
	Loss bool `json:"loses_data,omitempty"`
}
