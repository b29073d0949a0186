//go:build !linux

package memory

// Fastest returns the quickest allocator that works on this machine.
func Fastest() Allocator { return Portable }

type backing struct{}

// Close releases the snapshot.
func (s *Snapshot) Close() { s.data = nil }
