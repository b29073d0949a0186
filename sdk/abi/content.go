package abi

// ContentType says how a client shows a piece of content.
type ContentType string

// The types of content. A comment names the fields that each uses.
const (
	ContentText  ContentType = "text"  // Text
	ContentImage ContentType = "image" // Data, MIMEType
	ContentAudio ContentType = "audio" // Data, MIMEType
	ContentFile  ContentType = "file"  // URI, MIMEType, and Text or Data
)

// The roles of a prompt's messages.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
)

// Content is a part of a tool's result, of a resource or of a prompt.
type Content struct {
	Type     ContentType `json:"type"`
	Text     string      `json:"text,omitempty"`
	Data     []byte      `json:"data,omitempty"`
	MIMEType string      `json:"mime_type,omitempty"`
	URI      string      `json:"uri,omitempty"`
	// Role is who says it, in a prompt. Empty is [RoleUser].
	Role string `json:"role,omitempty"`
}
