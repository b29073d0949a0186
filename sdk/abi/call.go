package abi

import "encoding/json"

// Kind says which list of the manifest a call is for.
type Kind int32

// The kinds, as the first argument of the export cellarer_call.
const (
	KindTool Kind = iota
	KindResource
	KindPrompt
)

// Handle stands for bytes that the host holds until the call ends. The negative
// of a handle stands for a failure, whose bytes are an [Error] in JSON.
type Handle = int32

// The handles that exist when a call begins.
const (
	// HandleNone is the result of a call that has only content.
	HandleNone Handle = iota
	// HandleInput is a tool's or a prompt's arguments, or a [ResourceRequest].
	// While an interpreter describes itself, it is the [Script] to load.
	HandleInput
	// HandleCaller is a [Caller].
	HandleCaller
	// HandleSettings is an object of texts: the plugin's settings.
	HandleSettings
	// HandleAnswers is an [Answers].
	HandleAnswers
)

// Caller is who a call works for.
type Caller struct {
	Database string `json:"database"`
	// User is empty for an anonymous caller.
	User       string            `json:"user"`
	Admin      bool              `json:"admin"`
	Groups     []string          `json:"groups"`
	Attributes map[string]string `json:"attributes"`
}

// ResourceRequest is the input of a resource.
type ResourceRequest struct {
	URI string `json:"uri"`
	// Params holds the values of the template's variables.
	Params map[string]string `json:"params"`
}

// Script is the source of a plugin that an interpreter runs.
type Script struct {
	// Name is the file that errors name.
	Name   string `json:"name"`
	Source string `json:"source"`
}

// Progress is how far a call has come. Total is zero when it is not known.
type Progress struct {
	Done    float64
	Total   float64
	Message string
}

// Questions is what a call needs from the client before it can finish. The
// client then makes the call again, with [Answers].
type Questions struct {
	// Requests is MCP's inputRequests object.
	Requests json.RawMessage `json:"requests,omitempty"`
	// State comes back with the answers. The client can read it.
	State string `json:"state,omitempty"`
}

// Answers is the client's reply to [Questions]. It is empty on a first call.
type Answers struct {
	// Responses is MCP's inputResponses object.
	Responses json.RawMessage `json:"responses,omitempty"`
	State     string          `json:"state,omitempty"`
}
