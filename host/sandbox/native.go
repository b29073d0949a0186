package sandbox

import (
	"bytes"
	"context"

	"github.com/tetratelabs/wazero/api"

	"cellarer/sdk/abi"
)

// The names of our own calling convention; docs/abi.md describes it.
const (
	cellarerModule = "cellarer"
	describeExport = "cellarer_describe"
	callExport     = "cellarer_call"
)

type native struct{}

func (native) describe(ctx context.Context, c *call) ([]byte, error) {
	handle, err := c.enter(ctx, describeExport)
	if err != nil {
		return nil, err
	}
	b, err := c.returned(abi.Handle(handle))
	return b.data, err
}

func (native) bind(*abi.Manifest) error { return nil }

func (native) invoke(ctx context.Context, c *call, index int) (Result, error) {
	handle, err := c.enter(ctx, callExport, uint64(c.request.Kind), uint64(index))
	if err != nil {
		return Result{}, err
	}
	if abi.Handle(handle) == abi.HandleNone {
		return c.output.result, nil
	}
	b, err := c.returned(abi.Handle(handle))
	if err != nil {
		return Result{}, err
	}
	return c.finish(b)
}

// returned finds the buffer that an export returned, or the error that it
// stands for.
func (c *call) returned(h abi.Handle) (buffer, error) {
	b, ok := c.lookUp(h)
	switch {
	case !ok:
		return b, unknownHandle()
	case b.cause != nil:
		return b, b.cause
	case h < 0:
		if err := c.produce(len(b.data)); err != nil {
			return b, err
		}
		return b, parseError(b.data)
	}
	return b, nil
}

var cellarerImports = map[string]hostFunction{
	"create": {"ii:i", func(_ context.Context, c *call, stack []uint64) {
		stack[0] = api.EncodeI32(c.hold(buffer{data: bytes.Clone(c.view(stack[0], stack[1]))}))
	}},
	"size": {"i:i", func(_ context.Context, c *call, stack []uint64) {
		stack[0] = uint64(len(c.bytes(stack[0])))
	}},
	"read": {"ii:", func(_ context.Context, c *call, stack []uint64) {
		data := c.bytes(stack[0])
		copy(c.view(stack[1], uint64(len(data))), data)
	}},
	"drop": {"i:", func(_ context.Context, c *call, stack []uint64) { c.drop(stack[0]) }},
	"call": {"iii:i", func(ctx context.Context, c *call, stack []uint64) {
		answer, err := c.askGate(ctx, c.view(stack[0], stack[1]), c.bytes(stack[2]))
		if err != nil {
			stack[0] = api.EncodeI32(c.holdError(err))
			return
		}
		stack[0] = api.EncodeI32(c.hold(buffer{data: answer, fromGate: true}))
	}},
	"attach": {"i:", func(_ context.Context, c *call, stack []uint64) { c.attachContent(c.bytes(stack[0])) }},
	"ask":    {"i:", func(_ context.Context, c *call, stack []uint64) { c.ask(c.bytes(stack[0])) }},
	"progress": {"FFii:", func(_ context.Context, c *call, stack []uint64) {
		c.progress(api.DecodeF64(stack[0]), api.DecodeF64(stack[1]), c.view(stack[2], stack[3]))
	}},
	"log": {"ii:", func(_ context.Context, c *call, stack []uint64) { c.log.writeLine(c.view(stack[0], stack[1])) }},
}

func (c *call) askGate(ctx context.Context, operation, args []byte) (answer []byte, err error) {
	const maxOperationBytes = 64
	name := string(operation[:min(len(operation), maxOperationBytes)])
	if len(args) == 0 {
		args = []byte("{}")
	}
	c.wait(func() { answer, err = c.request.Gate(ctx, name, args) })
	return answer, err
}
