package sandbox

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"cellarer/host/sandbox/memory"
)

// Options configures a [Sandbox].
type Options struct {
	// CacheDir keeps compiled modules between runs. It holds machine code, so
	// nobody else may be able to write to it. Empty means no cache.
	CacheDir string
	// JavaScript reads the interpreter that runs JavaScript plugins.
	JavaScript func(context.Context) ([]byte, error)
	Limits     Limits
}

// Sandbox runs modules. It is safe for concurrent use.
type Sandbox struct {
	limits      Limits
	cache       cache
	allocator   func() memory.Allocator
	interpreter *lazy[*program]
	compiles    chan struct{}

	// background runs loads and the sweeper, until the sandbox is closed.
	background *background
	// changed tells the sweeper that a module has been loaded.
	changed chan struct{}

	mu     sync.Mutex
	loaded map[*image]*Module
}

// New returns a sandbox. It does no work until a module is used.
func New(options Options) *Sandbox {
	s := &Sandbox{
		limits:     options.Limits.withDefaults(),
		cache:      cache{dir: options.CacheDir},
		allocator:  memory.Fastest,
		compiles:   make(chan struct{}, maxCompiles),
		background: newBackground(),
		changed:    make(chan struct{}, 1),
		loaded:     map[*image]*Module{},
	}
	s.interpreter = &lazy[*program]{background: s.background, open: func(ctx context.Context) (*program, error) {
		if options.JavaScript == nil {
			return nil, errors.New("the sandbox has no JavaScript interpreter")
		}
		return s.compile(onAllCores(ctx), "the JavaScript interpreter", options.JavaScript)
	}}
	s.background.start(s.sweepUntilDone)
	return s
}

// Close releases every module, each once its calls in flight have ended.
func (s *Sandbox) Close() {
	s.background.stop()
	for _, m := range s.modules() {
		m.Release()
	}
	s.interpreter.retire()
}

func (s *Sandbox) remember(loaded *image, m *Module) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loaded[loaded] = m
	s.noteChange()
}

func (s *Sandbox) forget(closed *image) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.loaded, closed)
	s.noteChange()
}

func (s *Sandbox) noteChange() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Sandbox) modules() []*Module {
	s.mu.Lock()
	defer s.mu.Unlock()
	modules := make([]*Module, 0, len(s.loaded))
	for _, m := range s.loaded {
		modules = append(modules, m)
	}
	return modules
}

func (s *Sandbox) sweepUntilDone(ctx context.Context) {
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	// Compiling leaves much garbage, and machine code is unmapped only by the
	// collector, which an idle server would not run for minutes.
	collect := time.AfterFunc(moduleIdle, debug.FreeOSMemory)
	collect.Stop()
	defer collect.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
			collect.Reset(time.Second)
		case <-ticker.C:
		}
		s.sweep(time.Now())
	}
}

// sweep releases the instances and modules that have been idle for too long,
// and the least recently used modules beyond the limit.
func (s *Sandbox) sweep(now time.Time) {
	type idle struct {
		module *Module
		since  time.Time
	}
	var idlers []idle
	for _, m := range s.modules() {
		m.image.peek(func(loaded *image) { loaded.trim(now.Add(-instanceIdle)) })
		if since, ok := m.image.idleSince(); ok && !m.source.Builtin {
			idlers = append(idlers, idle{m, since})
		}
	}
	slices.SortFunc(idlers, func(a, b idle) int { return b.since.Compare(a.since) })
	for rank, idler := range idlers {
		if rank >= s.limits.Loaded || now.Sub(idler.since) > moduleIdle {
			idler.module.Release()
		}
	}
	if since, ok := s.interpreter.idleSince(); ok && now.Sub(since) > instanceIdle {
		s.interpreter.retire()
		s.noteChange()
	}
}
