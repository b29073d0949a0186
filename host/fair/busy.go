package fair

import (
	"net/http"

	"cellarer/sdk/abi"
)

// Busy refuses work that has not begun, and so may be sent again.
type Busy struct {
	status int
	cause  *abi.Error
}

func (b *Busy) Error() string { return b.cause.Error() }

// Unwrap returns the *abi.Error that a caller is shown.
func (b *Busy) Unwrap() error { return b.cause }

// Status is 429 if the caller's own database asks too much, and 503 if the node's databases do together.
func (b *Busy) Status() int { return b.status }

const nothingDone = "nothing was done; send it again in a few seconds"

var (
	errOwn      = &Busy{http.StatusTooManyRequests, abi.Errorf(abi.CodeLimit, "this database has too many requests under way").WithHint(nothingDone + ", and send fewer at once")}
	errNode     = &Busy{http.StatusServiceUnavailable, abi.Errorf(abi.CodeUnavailable, "the server has too many requests under way").WithHint(nothingDone)}
	errStopping = &Busy{http.StatusServiceUnavailable, abi.Errorf(abi.CodeUnavailable, "the server is stopping").WithHint(nothingDone)}
)
