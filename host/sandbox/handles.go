package sandbox

import (
	"errors"

	"github.com/segmentio/encoding/json"

	"cellarer/sdk/abi"
)

// handleCost is what a handle is charged beyond its bytes, for good: it bounds
// how many a call can make.
const handleCost = 128

const firstHandle = abi.HandleAnswers + 1

// buffer is what a handle stands for.
type buffer struct {
	data []byte
	// fromGate says that data is known to be a JSON object.
	fromGate bool
	// cause is the gate's error that data describes.
	cause error
}

// handles holds the buffers that a call has made.
type handles struct {
	buffers []buffer
	bytes   int
}

// hold returns a new handle for a buffer.
func (c *call) hold(b buffer) abi.Handle {
	c.charge(len(b.data) + handleCost)
	c.handles.buffers = append(c.handles.buffers, b)
	return firstHandle + abi.Handle(len(c.handles.buffers)-1)
}

// charge accounts for bytes that the host holds for the module.
func (c *call) charge(bytes int) {
	c.handles.bytes += bytes
	if c.handles.bytes > c.module.sandbox.limits.Memory || !c.reserve(bytes) {
		c.abort(c.outOfMemory())
	}
}

// holdError returns a negative handle for an error of the gate.
func (c *call) holdError(err error) abi.Handle {
	return -c.hold(buffer{data: encode(visible(err)), cause: err})
}

// visible returns an error as a module may see it.
func visible(err error) *abi.Error {
	if failure, ok := errors.AsType[*abi.Error](err); ok {
		return failure
	}
	return abi.Errorf(abi.CodeUnavailable, "the server could not answer").WithHint("try again later")
}

// lookUp finds the buffer of a handle, or of its negative.
func (c *call) lookUp(h abi.Handle) (buffer, bool) {
	switch h = max(h, -h); h {
	case abi.HandleNone:
		return buffer{}, true
	case abi.HandleInput:
		return buffer{data: c.request.Input}, true
	case abi.HandleCaller:
		var caller abi.Caller
		if c.request.Caller != nil {
			caller = c.request.Caller()
		}
		return buffer{data: encode(completed(caller))}, true
	case abi.HandleSettings:
		return objectBuffer(c.request.Settings, c.request.Settings == nil), true
	case abi.HandleAnswers:
		return objectBuffer(c.request.Answers, c.request.Answers == nil), true
	}
	if h < firstHandle || int(h-firstHandle) >= len(c.handles.buffers) {
		return buffer{}, false
	}
	return c.handles.buffers[h-firstHandle], true
}

// bytes returns the bytes of a handle that a host function was given.
func (c *call) bytes(handle uint64) []byte {
	b, ok := c.lookUp(abi.Handle(handle))
	if !ok {
		c.abort(unknownHandle())
	}
	return b.data
}

// drop empties a handle that the call made.
func (c *call) drop(handle uint64) {
	size := len(c.bytes(handle))
	if h := max(abi.Handle(handle), -abi.Handle(handle)); h >= firstHandle {
		c.handles.buffers[h-firstHandle] = buffer{}
		c.charge(-size)
	}
}

func unknownHandle() *abi.Error { return fault("used a handle that does not exist") }

// completed spares a module from telling null from empty.
func completed(caller abi.Caller) abi.Caller {
	if caller.Groups == nil {
		caller.Groups = []string{}
	}
	if caller.Attributes == nil {
		caller.Attributes = map[string]string{}
	}
	return caller
}

func objectBuffer(value any, absent bool) buffer {
	if absent {
		return buffer{data: []byte("{}")}
	}
	return buffer{data: encode(value)}
}

// encode writes a value of the wire contract. Those can fail only by holding
// raw JSON that is invalid, which a module then finds empty.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
