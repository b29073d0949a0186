package memory

// Linear is the memory of one instance. It is not safe for concurrent use.
type Linear interface {
	// Reallocate grows the memory to size bytes, which must not pass the limit
	// that it was made with, and returns all of it.
	Reallocate(size uint64) []byte
	// Free releases the memory. It may be called twice.
	Free()
	// Spare is how many unused bytes a snapshot can hold at little cost.
	Spare() int
	// Capture returns a snapshot of the memory as it is now.
	Capture() (*Snapshot, error)
	// Attach makes the memory equal to a snapshot of the same size, taken from
	// the same kind of memory. The snapshot must outlive it.
	Attach(*Snapshot) error
	// Restore undoes every write since Attach. The memory must not have grown.
	Restore() error
}

// Allocator makes an empty memory that can grow to limit bytes.
type Allocator func(limit int) (Linear, error)

// Snapshot is the frozen content of a memory, which any number of memories can
// share.
type Snapshot struct {
	data []byte
	backing
}

// Size returns the snapshot's length in bytes.
func (s *Snapshot) Size() int { return len(s.data) }
