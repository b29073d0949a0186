package memory

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A page that was written stays the instance's own, so that the next call
// writes it without a fault, but it must be copied back after every call from
// then on. These bound that work: past either, the pages go back to the kernel.
const (
	maxOwnBytes     = 4 << 20
	restoresPerDrop = 512
)

var pageSize = os.Getpagesize()

// backing is the sealed file behind a snapshot; nil for a portable one.
type backing struct{ file *os.File }

// Close releases the snapshot.
func (s *Snapshot) Close() {
	if s.file != nil {
		_ = unix.Munmap(s.data) // fails only for a range that was never mapped
		_ = s.file.Close()
	}
	s.data, s.file = nil, nil
}

// mapped is a reserved range of addresses whose start is a private mapping of
// the snapshot.
type mapped struct {
	reserved []byte
	size     int
	snapshot *Snapshot
	tracker  tracker
	dirty    []span
	restores int
}

func mappedAllocator(newTracker func() tracker) Allocator {
	return func(limit int) (Linear, error) {
		reserved, err := unix.Mmap(-1, 0, limit, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
		if err != nil {
			return nil, fmt.Errorf("reserving a module's memory: %w", err)
		}
		return &mapped{reserved: reserved, tracker: newTracker()}, nil
	}
}

func (m *mapped) Reallocate(size uint64) []byte {
	m.size = int(size)
	return m.reserved[:size:size]
}

func (m *mapped) Free() {
	_ = unix.Munmap(m.reserved) // fails only the second time
	m.reserved = nil
}

func (*mapped) Spare() int { return 8 << 20 }

func (m *mapped) Capture() (*Snapshot, error) {
	fd, err := unix.MemfdCreate("cellarer-snapshot", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, fmt.Errorf("creating a snapshot: %w", err)
	}
	file := os.NewFile(uintptr(fd), "snapshot")
	data, err := freeze(file, m.reserved[:m.size])
	if err != nil {
		return nil, errors.Join(fmt.Errorf("writing a snapshot: %w", err), file.Close())
	}
	return &Snapshot{data: data, backing: backing{file}}, nil
}

// freeze fills the file, leaving holes where the content is zero, then seals
// and maps it.
func freeze(file *os.File, content []byte) ([]byte, error) {
	if err := file.Truncate(int64(len(content))); err != nil {
		return nil, err
	}
	zero := make([]byte, 64<<10)
	for at := 0; at < len(content); at += len(zero) {
		if chunk := content[at : at+len(zero)]; !bytes.Equal(chunk, zero) {
			if _, err := file.WriteAt(chunk, int64(at)); err != nil {
				return nil, err
			}
		}
	}
	const seals = unix.F_SEAL_WRITE | unix.F_SEAL_GROW | unix.F_SEAL_SHRINK | unix.F_SEAL_SEAL
	if _, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, seals); err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, len(content), unix.PROT_READ, unix.MAP_PRIVATE)
}

func (m *mapped) Attach(snapshot *Snapshot) error {
	m.snapshot = snapshot
	_, err := unix.MmapPtr(int(snapshot.file.Fd()), 0, unsafe.Pointer(&m.reserved[0]), uintptr(len(snapshot.data)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_FIXED)
	if err != nil {
		return fmt.Errorf("mapping a snapshot: %w", err)
	}
	return nil
}

func (m *mapped) Restore() (err error) {
	memory := m.reserved[:len(m.snapshot.data)]
	if m.dirty, err = m.tracker.written(memory, m.dirty[:0]); err != nil {
		return fmt.Errorf("finding written pages: %w", err)
	}
	own := 0
	for _, s := range m.dirty {
		own += s.end - s.start
	}
	if m.restores++; own > maxOwnBytes || m.restores%restoresPerDrop == 0 {
		return unix.Madvise(memory, unix.MADV_DONTNEED)
	}
	for _, s := range m.dirty {
		copy(memory[s.start:s.end], m.snapshot.data[s.start:s.end])
	}
	return nil
}
