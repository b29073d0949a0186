package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"cellarer/sdk/abi"
)

// call is all the state that the host keeps for one request.
type call struct {
	module   *Module
	request  *Request
	instance *instance
	cancel   context.CancelFunc
	depth    int

	handles handles
	output  output
	log     logWriter
	extism  extismState
	stack   [2]uint64

	// resumed is when the call began, or last stopped waiting.
	resumed time.Time
	// slot is the channel in which the call has an entry, if any.
	slot    chan struct{}
	hasTurn bool
	// taken is this call's part of Module.taken.
	taken int
	// starved says that the module was refused memory.
	starved bool
	// outside says that code of the host's caller is running.
	outside bool
	// failure is why the host ended the call.
	failure error
}

type callKey struct{}

// callOf returns the innermost call that ctx belongs to, or nil.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (m *Module) begin(ctx context.Context, request *Request) (context.Context, *call) {
	c := &call{module: m, request: request, log: logWriter{emit: request.Log}}
	if outer := callOf(ctx); outer != nil {
		c.depth = outer.depth + 1
	}
	ctx, c.cancel = context.WithTimeout(ctx, m.sandbox.limits.Time)
	return context.WithValue(ctx, callKey{}, c), c
}

// admit waits until the plugin has room for the call. A call inside another
// never waits: the outer calls could hold every slot, each waiting for it.
func (c *call) admit(ctx context.Context) error {
	if c.depth >= maxDepth {
		return abi.Errorf(abi.CodeLimit, "calls are nested more than %d deep", maxDepth).
			WithHint("look for a plugin or script that sets itself off")
	}
	if c.depth > 0 || c.request.Admitted {
		return nil
	}
	slots := c.module.slotsOf(c.request.Database)
	select {
	case slots <- struct{}{}:
		c.slot = slots
		return nil
	case <-ctx.Done():
		return interrupted(ctx)
	}
}

func (c *call) attach(in *instance) {
	c.instance, c.resumed = in, time.Now()
}

func (c *call) end() {
	c.giveTurn()
	if c.slot != nil {
		<-c.slot
	}
	c.module.taken.Add(int64(-c.taken))
	c.cancel()
	c.log.flush()
}

// enter runs an exported function and returns its result, if it has one.
func (c *call) enter(ctx context.Context, name string, params ...uint64) (uint64, error) {
	copy(c.stack[:], params)
	c.instance.running = true
	if err := c.instance.function(name).CallWithStack(ctx, c.stack[:]); err != nil {
		return 0, c.explain(err)
	}
	c.instance.running = false
	return c.stack[0], nil
}

// explain logs a trap for the author, and returns what the caller is told.
func (c *call) explain(trap error) error {
	if c.outside {
		return fmt.Errorf("serving a plugin's request: %w", trap)
	}
	if errors.Is(c.failure, errFinished) {
		return errFinished
	}
	c.log.trace(trap.Error())
	switch {
	case c.starved:
		return c.outOfMemory()
	case c.failure != nil:
		return c.failure
	case c.instance.overflowed():
		return abi.Errorf(abi.CodeLimit, "the plugin recursed too deeply").WithHint(seeLog)
	}
	cause, _, _ := strings.Cut(trap.Error(), "\n")
	return fault("crashed (%s)", strings.TrimPrefix(cause, "wasm error: "))
}

// errFinished ends a module that exits with success, which only a command that
// was built for Extism may do.
var errFinished = fault("exited with status 0")

const seeLog = "its author can find the stack trace in the plugin's log"

// fault is a failure that only the plugin's author can mend.
func fault(format string, args ...any) *abi.Error {
	return abi.Errorf(abi.CodePlugin, "the plugin "+format, args...).WithHint(seeLog)
}

func (c *call) outOfMemory() *abi.Error {
	limit := c.module.sandbox.limits.Memory >> 20
	return abi.Errorf(abi.CodeLimit, "the plugin ran out of memory: a call may use %d MiB, and all its calls together %d MiB", limit, limit*growthShares).
		WithHint("ask for less at a time")
}

// interrupted says why ctx is done.
func interrupted(ctx context.Context) *abi.Error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return abi.Errorf(abi.CodeTimeout, "the call did not finish within its time limit").WithHint("ask for less at a time")
	}
	return abi.Errorf(abi.CodeUnavailable, "the call was cancelled")
}

// abort ends the call from inside a host function. The runtime recovers.
func (c *call) abort(failure error) {
	c.failure = failure
	panic(visible(failure)) // which is what the plugin's log shows
}

// yield ends a call whose time is up, and makes a long one share the
// processors. The module reaches it at least once for each ration of fuel.
func (c *call) yield(ctx context.Context) {
	if ctx.Err() != nil {
		c.abort(interrupted(ctx))
	}
	if time.Since(c.resumed) < freeRun {
		return
	}
	c.giveTurn()
	runtime.Gosched()
	select {
	case c.module.turns <- struct{}{}:
		c.hasTurn, c.resumed = true, time.Now()
	case <-ctx.Done():
		c.abort(interrupted(ctx))
	}
}

func (c *call) giveTurn() {
	if c.hasTurn {
		c.hasTurn = false
		<-c.module.turns
	}
}

// wait runs something that may block. The time that it takes does not count
// as computing, and other calls of the plugin have the turn meanwhile.
func (c *call) wait(block func()) {
	c.giveTurn()
	began := time.Now()
	c.outside = true
	block()
	c.outside = false
	c.resumed = c.resumed.Add(time.Since(began))
}

// reserve takes bytes from what the plugin's calls share; negative gives back.
func (c *call) reserve(bytes int) bool {
	if c.module.taken.Add(int64(bytes)) > int64(c.module.sandbox.limits.Memory)*growthShares && bytes > 0 {
		c.module.taken.Add(int64(-bytes))
		return false
	}
	c.taken += bytes
	return true
}

// view returns a part of the module's memory, valid until the module runs again.
func (c *call) view(pointer, length uint64) []byte {
	data, ok := c.instance.memory.Read(uint32(pointer), uint32(length))
	if !ok {
		c.abort(fault("passed an address outside its memory"))
	}
	return data
}
