package abi

import "encoding/json"

// RunQuery is the arguments of run_query. Its result is that of
// search_entities or aggregate_entities, or without a Name a [Queries].
type RunQuery struct {
	Name   string         `json:"name,omitempty"`
	Params map[string]any `json:"params,omitempty"`
	// Filter and Query, which is words to find, narrow what the saved query selects.
	Filter string `json:"filter,omitempty"`
	Query  string `json:"query,omitempty"`
	// Sort and Limit replace the saved query's own.
	Sort   []string `json:"sort,omitempty"`
	Limit  *int     `json:"limit,omitempty"`
	Skip   int      `json:"skip,omitempty"`
	Cursor string   `json:"cursor,omitempty"`
	// Count is true if it is nil.
	Count *bool `json:"count,omitempty"`
}

// Queries lists the saved queries that a caller can run.
type Queries struct {
	Queries []SavedQuery `json:"queries"`
	// Truncated says that there are more, from NextSkip on.
	Truncated bool `json:"truncated,omitempty"`
	NextSkip  int  `json:"next_skip,omitempty"`
}

// SavedQuery is what a caller must know to run a query.
type SavedQuery struct {
	Name        string `json:"name"`
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
	EntityType  string `json:"entity_type"`
	// Returns is the list that the result has: entities or rows.
	Returns string           `json:"returns"`
	Params  []QueryParameter `json:"params"`
}

// QueryParameter is a value that a saved query takes.
type QueryParameter struct {
	Name     string          `json:"name"`
	Type     string          `json:"type,omitempty"`
	Label    string          `json:"label,omitempty"`
	Required bool            `json:"required,omitempty"`
	Default  json.RawMessage `json:"default,omitempty"`
}
