package abi

// The arguments of the gate's operations that read data. They are those of the
// tools of the same names. An id is a number or a string, as `_id` gave it.

// Search is the arguments of search_entities.
type Search struct {
	Type   string         `json:"type,omitempty"`
	Query  string         `json:"query,omitempty"`
	Filter string         `json:"filter,omitempty"`
	Params map[string]any `json:"params,omitempty"`
	Props  []string       `json:"props,omitempty"`
	Sort   []string       `json:"sort,omitempty"`
	// Limit is 20 if it is nil. With 0 there is only the count.
	Limit  *int   `json:"limit,omitempty"`
	Skip   int    `json:"skip,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	// Count is true if it is nil.
	Count *bool `json:"count,omitempty"`
}

// Get is the arguments of get_entity.
type Get struct {
	Type  string   `json:"type"`
	ID    any      `json:"id"`
	Props []string `json:"props,omitempty"`
}

// Aggregate is the arguments of aggregate_entities.
type Aggregate struct {
	Type     string         `json:"type"`
	Query    string         `json:"query,omitempty"`
	Filter   string         `json:"filter,omitempty"`
	Params   map[string]any `json:"params,omitempty"`
	GroupBy  []string       `json:"group_by,omitempty"`
	Measures []string       `json:"measures,omitempty"`
	Having   string         `json:"having,omitempty"`
	Sort     []string       `json:"sort,omitempty"`
	Limit    *int           `json:"limit,omitempty"`
	Skip     int            `json:"skip,omitempty"`
}

// ListTypes is the arguments of list_entity_types.
type ListTypes struct {
	// Query keeps the types that have these words in their name or a property's.
	Query string `json:"query,omitempty"`
	Skip  int    `json:"skip,omitempty"`
}

// GetType is the arguments of get_entity_type.
type GetType struct {
	Name string `json:"name"`
	Skip int    `json:"skip,omitempty"`
}

// GetSchema is the arguments of get_schema, which answers {text}.
type GetSchema struct {
	Page int `json:"page,omitempty"`
}

// ExplainAccess is the arguments of explain_access.
type ExplainAccess struct {
	Type string `json:"type,omitempty"`
	ID   any    `json:"id,omitempty"`
	User string `json:"user,omitempty"`
}

// GetHistory is the arguments of get_history.
type GetHistory struct {
	Type     string `json:"type,omitempty"`
	ID       any    `json:"id,omitempty"`
	Actor    string `json:"actor,omitempty"`
	Since    string `json:"since,omitempty"`
	Until    string `json:"until,omitempty"`
	ChangeID string `json:"change_id,omitempty"`
	Limit    *int   `json:"limit,omitempty"`
	Cursor   string `json:"cursor,omitempty"`
	// NewestFirst turns the order round. Such a cursor is no change feed.
	NewestFirst bool `json:"newest_first,omitempty"`
}

// ReadAttachment is the arguments of read_attachment.
type ReadAttachment struct {
	ID string `json:"id"`
	// Offset is where in a long text to go on, in bytes.
	Offset int `json:"offset,omitempty"`
}

// Attachment is what is known of a file that belongs to an entity.
type Attachment struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	MIMEType string `json:"mime_type"`
	Size     int64  `json:"size"`
	At       string `json:"at"`
	Actor    string `json:"actor"`
}

// AttachmentContent is the result of read_attachment: Text, or else Content.
type AttachmentContent struct {
	Attachment Attachment `json:"attachment"`
	Text       *string    `json:"text,omitempty"`
	// NextOffset is set if Text is not the end of the file.
	NextOffset int    `json:"next_offset,omitempty"`
	Content    []byte `json:"content_base64,omitempty"`
}
