package scripts

import (
	"context"
	"iter"
	"time"

	"cellarer/host/sandbox"
)

// An instance is restored to its snapshot at these bounds: before its garbage
// outgrows its spare memory, and long before the sandbox's limit on a call's time.
const (
	mostRuns    = 200
	longestLife = time.Second
)

// instance is one call of the harness, which runs script after script for one
// request. That spares a bulk write the sandbox's restore for each entity. It
// is a coroutine, which runs only while its user waits for it.
type instance struct {
	next   func() (request, bool)
	stop   func()
	cancel context.CancelFunc
	// answer and refusal are the reply to the harness's last request.
	answer  []byte
	refusal error
	// ended says that the call is over, or has been cancelled. failure says why.
	ended   bool
	failure error

	runs  int
	began time.Time
}

// request is what the harness asks of the gate.
type request struct {
	operation string
	args      []byte
}

func newInstance(module *sandbox.Module, call sandbox.Request) *instance {
	ctx, cancel := context.WithCancel(context.Background())
	in := &instance{cancel: cancel, began: time.Now()}
	in.next, in.stop = iter.Pull(func(yield func(request) bool) {
		call.Name, call.Input = "serve", []byte("{}")
		call.Gate = func(_ context.Context, operation string, args []byte) ([]byte, error) {
			if yield(request{operation, args}) {
				return in.answer, in.refusal
			}
			if operation != nextOperation {
				cancel()
			}
			return []byte("{}"), nil // which has no script, and so ends the harness
		}
		_, in.failure = module.Call(ctx, &call)
	})
	return in
}

// reply answers the harness, and returns its next request, unless it has failed.
func (in *instance) reply(answer []byte, refusal error) (request, bool) {
	in.answer, in.refusal = answer, refusal
	return in.next()
}

func (in *instance) spent() bool {
	return in.ended || in.runs >= mostRuns || time.Since(in.began) > longestLife
}

func (in *instance) close() {
	in.stop()
	in.cancel()
}
