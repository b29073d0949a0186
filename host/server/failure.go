package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/host/fair"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/sdk/abi"
)

// Failure is the JSON in which every way in reports an error.
type Failure struct {
	Error *abi.Error `json:"error"`
}

// retryAfter is in seconds.
const retryAfter = "5"

var errInternal = abi.Errorf(abi.CodeUnavailable, "the server could not finish the request").
	WithHint("try again; the cause is in the server's log")

// public returns an error that holds an [*abi.Error]. The text of any other may
// name files, hosts or data, so it goes to the log alone.
func (s *Server) public(err error) error {
	switch {
	case errors.As(err, new(*abi.Error)):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return abi.Errorf(abi.CodeTimeout, "the call did not finish within %s", s.opts.CallTimeout).WithHint("ask for less at a time")
	case errors.Is(err, context.Canceled):
		return abi.Errorf(abi.CodeUnavailable, "the call was cancelled")
	}
	s.opts.Logger.Error("request failed", "error", err)
	return errInternal
}

// cause returns the part of err that a caller may see.
func cause(err error) *abi.Error {
	if shown, ok := errors.AsType[*abi.Error](err); ok {
		return shown
	}
	return errInternal
}

func failureJSON(err error) []byte {
	body, _ := json.Append(nil, Failure{cause(err)}, 0) // three strings always encode
	return body
}

// fail answers an HTTP request with an error and the status that suits it.
func (h *HTTP) fail(w http.ResponseWriter, r *http.Request, err error) {
	err = explainSignIn(h.server.public(err), h.visit(r))
	writeJSON(w, h.describeFailure(w.Header(), r, err), failureJSON(err))
}

// AdviseRetry gives an answer that asks for patience a Retry-After, unless it has one.
func AdviseRetry(header http.Header, status int) {
	if (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && header.Get("Retry-After") == "" {
		header.Set("Retry-After", retryAfter)
	}
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has left
}

// statusError is an error whose HTTP status its code cannot tell.
type statusError struct {
	status int
	cause  *abi.Error
}

func (e *statusError) Error() string { return e.cause.Error() }
func (e *statusError) Unwrap() error { return e.cause }

// describeFailure sets the headers that go with err, and returns its status.
func describeFailure(header http.Header, err error) int {
	if refusal, ok := errors.AsType[*identity.Refusal](err); ok {
		return describeRefusal(header, refusal)
	}
	if scope, ok := errors.AsType[*registry.ScopeError](err); ok {
		return describeMissingScope(header, scope.Missing)
	}
	if busy, ok := errors.AsType[*fair.Busy](err); ok {
		AdviseRetry(header, busy.Status()) // no other 503 has one: its call may have been carried out
		return busy.Status()
	}
	if explicit, ok := errors.AsType[*statusError](err); ok {
		return explicit.status
	}
	return statusOf(cause(err).Code)
}

func describeRefusal(header http.Header, refusal *identity.Refusal) int {
	switch refusal.Reason {
	case identity.ReasonNoToken:
		header.Set("WWW-Authenticate", `Bearer realm="cellarer"`)
		return http.StatusUnauthorized
	case identity.ReasonBadToken:
		header.Set("WWW-Authenticate", `Bearer realm="cellarer", error="invalid_token"`)
		return http.StatusUnauthorized
	case identity.ReasonRate, identity.ReasonThrottle:
		header.Set("Retry-After", strconv.Itoa(int(math.Ceil(refusal.Wait.Seconds()))))
		return http.StatusTooManyRequests
	case identity.ReasonScope:
		return describeMissingScope(header, identity.ScopeAPI)
	default:
		return http.StatusForbidden
	}
}

func describeMissingScope(header http.Header, missing identity.Scopes) int {
	header.Set("WWW-Authenticate", `Bearer realm="cellarer", error="insufficient_scope", scope="`+strings.Join(missing.Names(), " ")+`"`)
	return http.StatusForbidden
}

func statusOf(code abi.Code) int {
	switch code {
	case abi.CodeInvalid:
		return http.StatusBadRequest
	case abi.CodeForbidden:
		return http.StatusForbidden
	case abi.CodeNotFound:
		return http.StatusNotFound
	case abi.CodeConflict:
		return http.StatusConflict
	case abi.CodeLimit, abi.CodeScript:
		return http.StatusUnprocessableEntity
	case abi.CodeUnavailable:
		return http.StatusServiceUnavailable
	case abi.CodeTimeout:
		return http.StatusGatewayTimeout
	default:
		return http.StatusInternalServerError
	}
}
