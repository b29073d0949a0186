package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"cellarer/host/fair"
	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

const (
	// MaxRequestBytes is the largest request that a member may send.
	MaxRequestBytes = 16 << 20
	// maxAnonymousBytes is smaller: anonymous callers only read.
	maxAnonymousBytes = 256 << 10
	// LargeBytes is the size above which a body is read only in its turn, as a call holds several copies of it.
	LargeBytes = 1 << 20
)

// receive waits for the request's turn, and only then reads its body. Unless it fails, the turn must be ended.
func (h *HTTP) receive(w http.ResponseWriter, r *http.Request, caller *identity.Caller) (body []byte, turn *Turn, err error) {
	limit := int64(MaxRequestBytes)
	if caller.Anonymous() {
		limit = maxAnonymousBytes
	}
	if r.ContentLength > limit {
		return nil, nil, tooLarge(limit)
	}
	turn = &Turn{queues: &h.queues}
	if err = turn.Await(r.Context(), caller); err == nil {
		body, err = turn.read(r, http.MaxBytesReader(w, r.Body, limit), caller.Database)
	}
	if err != nil {
		turn.end()
	}
	if errors.As(err, new(*fair.Busy)) {
		h.server.record(caller, busyAction, string(cause(err).Code))
	}
	return body, turn, err
}

// busyAction stands in the audit log for a request that was shed unread.
const busyAction = "(busy)"

// read finds out on the way whether a body is large, as its length need not be declared.
func (t *Turn) read(r *http.Request, from io.Reader, database string) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(r.ContentLength, LargeBytes)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(from, LargeBytes+1)); err != nil || body.Len() <= LargeBytes {
		return body.Bytes(), readFailure(err)
	}
	if err := t.AwaitLarge(r.Context(), database); err != nil {
		return nil, err
	}
	body.Grow(max(0, int(r.ContentLength)-body.Len()) + bytes.MinRead)
	_, err := body.ReadFrom(from)
	return body.Bytes(), readFailure(err)
}

func readFailure(err error) error {
	if past, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge(past.Limit)
	}
	if err != nil {
		return abi.Errorf(abi.CodeInvalid, "the request's body did not arrive whole").WithHint("send it again")
	}
	return nil
}

func tooLarge(limit int64) error {
	return &statusError{http.StatusRequestEntityTooLarge,
		abi.Errorf(abi.CodeLimit, "the request is larger than %d KiB", limit>>10).WithHint("send it in parts")}
}
