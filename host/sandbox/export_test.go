package sandbox

import (
	"time"

	"cellarer/host/sandbox/memory"
)

// UsePortableMemory makes the sandbox run as it does on systems other than Linux.
func (s *Sandbox) UsePortableMemory() {
	s.allocator = func() memory.Allocator { return memory.Portable }
}

// Sweep releases what would be idle at a time.
func (s *Sandbox) Sweep(now time.Time) { s.sweep(now) }

// Loaded counts the modules that are in memory.
func (s *Sandbox) Loaded() int { return len(s.modules()) }

// Idle counts the module's instances that are ready for a call.
func (m *Module) Idle() (count int) {
	m.image.peek(func(im *image) {
		im.mu.Lock()
		defer im.mu.Unlock()
		count = len(im.idle)
	})
	return count
}
