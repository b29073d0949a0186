package abi

// The arguments and results of the gate's operations that change data.

// Write is the arguments of write_entities.
type Write struct {
	Changes []Change `json:"changes"`
	DryRun  bool     `json:"dry_run,omitempty"`
	// Atomic, History and Scripts are true if they are nil.
	Atomic         *bool  `json:"atomic,omitempty"`
	History        *bool  `json:"history,omitempty"`
	Scripts        *bool  `json:"scripts,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// The operations of a [Change].
const (
	OpCreate = "create"
	OpUpdate = "update"
	OpUpsert = "upsert"
	OpDelete = "delete"
)

// Change is one item of a [Write].
type Change struct {
	Op   string `json:"op"`
	Type string `json:"type"`
	// ID, in a create, may be a temporary id that starts with $.
	ID     any            `json:"id,omitempty"`
	Filter string         `json:"filter,omitempty"`
	Params map[string]any `json:"params,omitempty"`
	// Key lists the properties that an upsert matches on.
	Key []string `json:"key,omitempty"`
	// Values holds literals, and Set expressions.
	Values map[string]any    `json:"values,omitempty"`
	Set    map[string]string `json:"set,omitempty"`
	// Expect is how many entities Filter must match.
	Expect  *int   `json:"expect,omitempty"`
	IfMatch string `json:"if_match,omitempty"`
}

// Delete is the arguments of delete_entities.
type Delete struct {
	Type   string         `json:"type"`
	IDs    []any          `json:"ids,omitempty"`
	Filter string         `json:"filter,omitempty"`
	Params map[string]any `json:"params,omitempty"`
	Expect *int           `json:"expect,omitempty"`
	DryRun bool           `json:"dry_run,omitempty"`
	// Scripts is true if it is nil.
	Scripts        *bool  `json:"scripts,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Undo is the arguments of undo_change.
type Undo struct {
	ChangeID string `json:"change_id"`
	DryRun   bool   `json:"dry_run,omitempty"`
	// Scripts is true if it is nil.
	Scripts *bool `json:"scripts,omitempty"`
}

// Written is the result of write_entities, delete_entities and undo_change.
type Written struct {
	// ChangeID is empty after a dry run, and where no history was kept.
	ChangeID string `json:"change_id,omitempty"`
	Created  int    `json:"created"`
	Updated  int    `json:"updated"`
	Deleted  int    `json:"deleted"`
	// IDs maps temporary ids to real ones.
	IDs map[string]any `json:"ids"`
	// CreatedIDs are the ids of the first entities created, in order.
	CreatedIDs []any `json:"created_ids,omitempty"`
	// Rounded counts the computed values that were rounded to their property's scale.
	Rounded int  `json:"rounded,omitempty"`
	DryRun  bool `json:"dry_run,omitempty"`
	// Matched gives, in a dry run, the `expect` of each change by filter.
	Matched []int `json:"matched,omitempty"`
	// Preview shows, in a dry run, the first entities as they would change.
	Preview []Revision `json:"preview,omitempty"`
	// Repeated says that this is the stored result of an earlier call with the same key.
	Repeated bool `json:"repeated,omitempty"`
}

// Revision is what a change did to one entity. An update has only the
// properties that changed.
type Revision struct {
	Op     string `json:"op"`
	Type   string `json:"type"`
	ID     any    `json:"id"`
	Before any    `json:"before"`
	After  any    `json:"after"`
}

// WriteAttachment is the arguments of write_attachment. It replaces the
// entity's attachment of the same name.
type WriteAttachment struct {
	Type     string  `json:"type"`
	ID       any     `json:"id"`
	Name     string  `json:"name"`
	Content  *string `json:"content_base64,omitempty"`
	Text     *string `json:"text,omitempty"`
	MIMEType string  `json:"mime_type,omitempty"`
	Delete   bool    `json:"delete,omitempty"`
}

// Share is the arguments of share_entity. With only Type and ID, it lists the shares.
type Share struct {
	Type    string `json:"type"`
	ID      any    `json:"id"`
	With    string `json:"with,omitempty"`
	Level   string `json:"level,omitempty"`
	Sharing string `json:"sharing,omitempty"`
}
