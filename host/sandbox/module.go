package sandbox

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"cellarer/sdk/abi"
)

// Source says where a plugin's file is.
type Source struct {
	// Name is what errors call the file.
	Name string
	// JavaScript says that the file is a script rather than WebAssembly.
	JavaScript bool
	// Read returns the file, the same every time.
	Read func(context.Context) ([]byte, error)
	// Builtin says that the module is our own. It stays loaded however long it is idle.
	Builtin bool
}

// Request is one call of a tool, a resource or a prompt.
type Request struct {
	Kind abi.Kind
	Name string
	// Input is one JSON object.
	Input []byte
	// Gate answers the module's requests. It must pass ctx on to any call that
	// it makes in turn, and must not change an answer once it has returned it.
	Gate func(ctx context.Context, operation string, args []byte) ([]byte, error)

	// The rest is optional.

	// Database has slots of its own, so that one whose source hangs does not
	// hold up the plugin's calls for the others.
	Database string
	// Admitted lets the call begin without waiting for a slot. It is for one
	// that holds what the running calls may be waiting for, such as a transaction.
	Admitted bool
	// Caller is asked only if the module wants to know.
	Caller   func() abi.Caller
	Settings map[string]string
	Answers  *abi.Answers
	Progress func(abi.Progress)
	// Log takes what the module prints, and the stack trace of a trap.
	Log func(line string)
}

// Result is what a call returned.
type Result struct {
	// JSON is one valid JSON object, or nil.
	JSON    []byte
	Content []abi.Content
	// Questions is set when the call cannot finish without the client's input.
	Questions *abi.Questions
}

// Module is a plugin that is loaded while it is in use. It is safe for
// concurrent use, and shares no pool or queue with another.
type Module struct {
	sandbox *Sandbox
	source  Source
	image   *lazy[*image]
	// slots holds a channel for each database, with one entry for each call
	// that is running.
	slots sync.Map
	// turns has one entry for each long call that is computing. It has room
	// for half of the processors, so that the rest serve other plugins.
	turns chan struct{}
	// taken counts the bytes that running calls have added to their snapshot.
	taken atomic.Int64
}

// Module returns a plugin without reading it.
func (s *Sandbox) Module(source Source) *Module {
	m := &Module{
		sandbox: s,
		source:  source,
		turns:   make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
	}
	m.image = &lazy[*image]{background: s.background, open: m.load}
	return m
}

// Manifest loads the plugin and returns its manifest as [ParseManifest] does.
// The manifest is shared, and must not be changed. A file that cannot run is
// refused with an [abi.Error] that says why.
func (m *Module) Manifest(ctx context.Context) (*abi.Manifest, error) {
	held, err := m.image.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer held.release()
	return held.value.manifest, nil
}

// Call runs one request on a clean instance. A failure of the module is an
// [abi.Error]. An error of the gate that the module passes on is returned as
// it is.
func (m *Module) Call(ctx context.Context, request *Request) (Result, error) {
	held, err := m.image.acquire(ctx)
	if err != nil {
		return Result{}, err
	}
	defer held.release()
	ctx, c := m.begin(ctx, request)
	defer c.end()
	if err := c.admit(ctx); err != nil {
		return Result{}, err
	}
	return held.value.call(ctx, c)
}

func (m *Module) slotsOf(database string) chan struct{} {
	slots, ok := m.slots.Load(database)
	if !ok {
		slots, _ = m.slots.LoadOrStore(database, make(chan struct{}, m.sandbox.limits.Calls))
	}
	return slots.(chan struct{})
}

// Release frees the plugin's memory once the calls in flight have ended. A
// later call loads it again.
func (m *Module) Release() { m.image.retire() }
