package oauth

import (
	"fmt"
	"net/http"
	"strings"
)

// Error is a refusal in OAuth's own form.
type Error struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

// The codes of an [Error].
const (
	InvalidRequest          = "invalid_request"
	InvalidClient           = "invalid_client"
	InvalidGrant            = "invalid_grant"
	InvalidScope            = "invalid_scope"
	InvalidTarget           = "invalid_target"
	InvalidRedirectURI      = "invalid_redirect_uri"
	InvalidClientMetadata   = "invalid_client_metadata"
	UnsupportedGrantType    = "unsupported_grant_type"
	UnsupportedResponseType = "unsupported_response_type"
	AccessDenied            = "access_denied"
	TooManyRequests         = "too_many_requests"
	TemporarilyUnavailable  = "temporarily_unavailable"
)

// Errorf keeps the description to the characters that RFC 6749 allows in it.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Description: strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			return '?'
		}
		return r
	}, fmt.Sprintf(format, args...))}
}

func (e *Error) Error() string { return e.Code + ": " + e.Description }

// Status is the HTTP status that goes with the error.
func (e *Error) Status() int {
	switch e.Code {
	case InvalidClient:
		return http.StatusUnauthorized
	case TooManyRequests:
		return http.StatusTooManyRequests
	case TemporarilyUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}
