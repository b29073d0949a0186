package memory

import (
	"bytes"
	"slices"
)

// comparedBytes divides the size of every memory, which is a multiple of 64 KiB.
const comparedBytes = 4096

// Portable allocates memory on the Go heap, and restores it by comparing it
// with the snapshot.
func Portable(int) (Linear, error) { return &portable{data: []byte{}}, nil }

type portable struct {
	data     []byte
	snapshot *Snapshot
}

func (p *portable) Reallocate(size uint64) []byte {
	p.data = slices.Grow(p.data, int(size)-len(p.data))[:size]
	return p.data
}

func (p *portable) Free() { p.data = nil }

func (*portable) Spare() int { return 1 << 20 }

func (p *portable) Capture() (*Snapshot, error) {
	return &Snapshot{data: bytes.Clone(p.data)}, nil
}

func (p *portable) Attach(snapshot *Snapshot) error {
	p.snapshot = snapshot
	return p.Restore()
}

func (p *portable) Restore() error {
	for at := 0; at < len(p.snapshot.data); at += comparedBytes {
		page, clean := p.data[at:at+comparedBytes], p.snapshot.data[at:at+comparedBytes]
		if !bytes.Equal(page, clean) {
			copy(page, clean)
		}
	}
	return nil
}
