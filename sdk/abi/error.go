package abi

import "fmt"

// Code classifies a failure, so that a caller can react without reading prose.
type Code string

// The failure codes of every tool and gate operation.
const (
	CodeInvalid     Code = "invalid"
	CodeNotFound    Code = "not_found"
	CodeForbidden   Code = "forbidden"
	CodeConflict    Code = "conflict"
	CodeLimit       Code = "limit"
	CodeTimeout     Code = "timeout"
	CodeScript      Code = "script"
	CodePlugin      Code = "plugin"
	CodeUnavailable Code = "unavailable"
)

// Error is a failure that may be shown to the caller. Message names the cause
// and Hint the cure, both written so that a model can mend its call.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Property is the one that the failure is about, if that is known.
	Property string `json:"property,omitempty"`
	// Script and Line say which script has failed, and where. Reason is the
	// message that it refused with, and nothing else, for showing to a person.
	Script string `json:"script,omitempty"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Written, IDs and ChangeID say how far a write got that was not atomic.
	Written  *int           `json:"written,omitempty"`
	IDs      map[string]any `json:"ids,omitempty"`
	ChangeID string         `json:"change_id,omitempty"`
}

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of e with a formatted hint.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}
