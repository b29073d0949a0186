package sandbox

import (
	"context"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/sdk/abi"
)

const (
	extismModule     = "extism:host/env"
	extismUserModule = "extism:host/user"
)

// giving adapts a function of at most one parameter that has a result.
func giving(signature string, run func(c *call, param uint64) uint64) hostFunction {
	return hostFunction{signature, func(_ context.Context, c *call, stack []uint64) { stack[0] = run(c, stack[0]) }}
}

// doing adapts a function without a result.
func doing(signature string, run func(c *call, params []uint64)) hostFunction {
	return hostFunction{signature, func(_ context.Context, c *call, stack []uint64) { run(c, stack) }}
}

var (
	extismLength = giving("I:I", func(c *call, offset uint64) uint64 { return uint64(len(c.extism.block(offset))) })
	extismLog    = doing("I:", func(c *call, p []uint64) {
		c.log.writeLine(c.extism.block(p[0]))
		c.free(p[0])
	})
)

var extismImports = map[string]hostFunction{
	"alloc":         giving("I:I", (*call).allocate),
	"free":          doing("I:", func(c *call, p []uint64) { c.free(p[0]) }),
	"length":        extismLength,
	"length_unsafe": extismLength,
	"memory_bytes":  giving(":I", func(c *call, _ uint64) uint64 { return uint64(len(c.extism.memory)) }),

	"load_u8":   giving("I:i", func(c *call, at uint64) uint64 { return uint64(c.part(c.extism.memory, at, 1)[0]) }),
	"load_u64":  giving("I:I", func(c *call, at uint64) uint64 { return littleEndian.Uint64(c.part(c.extism.memory, at, 8)) }),
	"store_u8":  doing("Ii:", func(c *call, p []uint64) { c.part(c.extism.memory, p[0], 1)[0] = byte(p[1]) }),
	"store_u64": doing("II:", func(c *call, p []uint64) { littleEndian.PutUint64(c.part(c.extism.memory, p[0], 8), p[1]) }),

	"input_length":   giving(":I", func(c *call, _ uint64) uint64 { return uint64(len(c.extism.input)) }),
	"input_load_u8":  giving("I:i", func(c *call, at uint64) uint64 { return uint64(c.part(c.extism.input, at, 1)[0]) }),
	"input_load_u64": giving("I:I", func(c *call, at uint64) uint64 { return littleEndian.Uint64(c.part(c.extism.input, at, 8)) }),
	"input_offset": giving(":I", func(c *call, _ uint64) uint64 {
		if c.extism.inputOffset == 0 {
			c.extism.inputOffset = c.share(c.extism.input)
		}
		return c.extism.inputOffset
	}),
	"output_set": doing("II:", func(c *call, p []uint64) {
		c.extism.output = c.keep(c.extism.output, c.part(c.extism.memory, p[0], p[1]))
	}),
	"error_set": doing("I:", func(c *call, p []uint64) { c.extism.failure = c.keep(c.extism.failure, c.extism.block(p[0])) }),

	"config_get": giving("I:I", func(c *call, key uint64) uint64 {
		return c.share([]byte(c.request.Settings[string(c.extism.block(key))]))
	}),
	"var_get": giving("I:I", func(c *call, key uint64) uint64 { return c.share(c.extism.variables[string(c.extism.block(key))]) }),
	"var_set": doing("II:", setVariable),

	"http_request":     {"II:I", extismHTTP},
	"http_status_code": giving(":i", func(c *call, _ uint64) uint64 { return uint64(c.extism.status) }),
	"http_headers": giving(":I", func(c *call, _ uint64) uint64 {
		return c.share(objectBuffer(c.extism.headers, c.extism.headers == nil).data)
	}),

	"get_log_level": giving(":i", func(*call, uint64) uint64 { return 0 }), // everything
	"log_trace":     extismLog,
	"log_debug":     extismLog,
	"log_info":      extismLog,
	"log_warn":      extismLog,
	"log_error":     extismLog,
}

// extismUserImports is the way to the gate, declared as any of Extism's custom
// host functions is.
var extismUserImports = map[string]hostFunction{
	"cellarer_call": {"II:I", func(ctx context.Context, c *call, stack []uint64) {
		answer, err := c.askGate(ctx, c.extism.block(stack[0]), c.extism.block(stack[1]))
		if err != nil {
			answer = encode(map[string]*abi.Error{"error": visible(err)})
		}
		stack[0] = c.share(answer)
	}},
}

func setVariable(c *call, params []uint64) {
	s := &c.extism
	if s.variables == nil {
		s.variables = map[string][]byte{}
	}
	name := string(s.block(params[0]))
	old, known := s.variables[name]
	if !known {
		c.charge(len(name) + handleCost)
	}
	s.variables[name] = c.keep(old, s.block(params[1]))
}

// extismHTTP sends a request through the gate. As in Extism, one that fails
// ends the call.
func extismHTTP(ctx context.Context, c *call, stack []uint64) {
	var request abi.HTTPRequest
	if !decodeObject(c.extism.block(stack[0]), &request) {
		c.abort(fault("made an HTTP request that is not a JSON object of the right shape"))
	}
	request.Method, request.Data = strings.ToUpper(request.Method), c.extism.block(stack[1])
	var response abi.HTTPResponse
	answer, err := c.askGate(ctx, []byte(abi.OpHTTPRequest), encode(request))
	if err == nil {
		err = json.Unmarshal(answer, &response)
	}
	if err != nil {
		c.abort(err)
	}
	c.extism.status, c.extism.headers = response.Status, response.Headers
	stack[0] = c.share(append(response.Data, response.Body...))
}
