package abi

import "encoding/json"

// Manifest is what a plugin says about itself.
type Manifest struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	// Capabilities is all that the plugin may ever ask of the gate.
	Capabilities Capabilities `json:"capabilities,omitempty"`
	Settings     []Setting    `json:"settings,omitempty"`
	Tools        []Tool       `json:"tools,omitempty"`
	Resources    []Resource   `json:"resources,omitempty"`
	Prompts      []Prompt     `json:"prompts,omitempty"`
}

// Setting is a text value that whoever installs the plugin may choose for each
// database. The module can read it, so it is no place for a secret.
type Setting struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Default     string `json:"default,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// Tool is a function that a plugin offers.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	// Input is the JSON Schema of the arguments. Without one there are none.
	Input json.RawMessage `json:"input,omitempty"`
	// Output is the JSON Schema of the result, if the tool promises one.
	Output json.RawMessage `json:"output,omitempty"`
	// ReadOnly takes the capabilities that write from the tool. The host sets
	// it for a tool whose capabilities can change nothing.
	ReadOnly bool `json:"read_only,omitempty"`
	// Destructive says whether the tool may overwrite or delete. Left out, it
	// is true of every tool that is not read-only.
	Destructive *bool `json:"destructive,omitempty"`
	// Idempotent says that repeating a call changes nothing more.
	Idempotent bool `json:"idempotent,omitempty"`
	// Capabilities is the part of the plugin's that this tool gets; nil is all.
	Capabilities Capabilities `json:"capabilities,omitzero"`
}

// Resource is a document that a plugin offers, at one URI or at all those that
// match an RFC 6570 template. Reading it never writes.
type Resource struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	URI         string `json:"uri,omitempty"`
	URITemplate string `json:"uri_template,omitempty"`
	MIMEType    string `json:"mime_type,omitempty"`
	// Unlisted resources can be read, but are left out of lists.
	Unlisted bool `json:"unlisted,omitempty"`
	// Capabilities is the part of the plugin's that it gets; nil is all.
	Capabilities Capabilities `json:"capabilities,omitzero"`
}

// Prompt is a message template that a plugin offers. Getting it never writes.
type Prompt struct {
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
	// Capabilities is the part of the plugin's that it gets; nil is all.
	Capabilities Capabilities `json:"capabilities,omitzero"`
}

// PromptArgument is a text that a person fills in.
type PromptArgument struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	// Suggestions are offered to clients that complete what a person types.
	Suggestions []string `json:"suggestions,omitempty"`
}
