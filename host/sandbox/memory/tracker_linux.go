package memory

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// span is a range of bytes in a memory.
type span struct{ start, end int }

// tracker finds the pages of a private file mapping that no longer belong to
// the file, because they have been written.
type tracker interface {
	written(memory []byte, into []span) ([]span, error)
}

// Fastest returns the quickest allocator that works on this machine.
func Fastest() Allocator { return fastest() }

var fastest = sync.OnceValue(func() Allocator {
	for _, allocate := range tracked() {
		if restores(allocate) {
			return allocate
		}
	}
	return Portable
})

// tracked returns the allocators that ask the kernel, quickest first. The file
// that they read stays open for as long as one of them is in use.
func tracked() []Allocator {
	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	return []Allocator{
		mappedAllocator(func() tracker { return &scanner{pagemap: pagemap} }),
		mappedAllocator(func() tracker { return &entryReader{pagemap: pagemap} }),
	}
}

// restores tries an allocator out. Old kernels lack the scan, and some
// emulated ones answer every question about pages with zeros.
func restores(allocate Allocator) bool {
	const size = 2 << 16
	memory, err := allocate(size)
	if err != nil {
		return false
	}
	defer memory.Free()
	data := memory.Reallocate(size)
	data[0] = 1
	snapshot, err := memory.Capture()
	if err != nil {
		return false
	}
	defer snapshot.Close()
	if memory.Attach(snapshot) != nil {
		return false
	}
	data[0], data[size-1] = 2, 2
	return memory.Restore() == nil && data[0] == 1 && data[size-1] == 0
}

// scanner uses the PAGEMAP_SCAN request of Linux 6.7 and later.
type scanner struct {
	pagemap *os.File
	regions [64]struct{ start, end, categories uint64 }
}

// scanRequest is struct pm_scan_arg of linux/fs.h.
type scanRequest struct {
	size, flags, start, end, walkEnd, regions, regionCount, maxPages uint64
	inverted, all, any, returned                                     uint64
}

func (s *scanner) written(memory []byte, into []span) ([]span, error) {
	const (
		pagemapScan = 0xc0606610 // _IOWR('f', 16, struct pm_scan_arg)
		isFile      = 1 << 2
		isPresent   = 1 << 3
		isSwapped   = 1 << 4
	)
	base := uint64(uintptr(unsafe.Pointer(&memory[0])))
	request := scanRequest{
		size: uint64(unsafe.Sizeof(scanRequest{})), start: base, end: base + uint64(len(memory)),
		regions: uint64(uintptr(unsafe.Pointer(&s.regions))), regionCount: uint64(len(s.regions)),
		inverted: isFile, all: isFile, any: isPresent | isSwapped,
	}
	for request.start < request.end {
		found, _, errno := unix.Syscall(unix.SYS_IOCTL, s.pagemap.Fd(), pagemapScan, uintptr(unsafe.Pointer(&request)))
		runtime.KeepAlive(s)
		if errno != 0 {
			return nil, errno
		}
		for _, region := range s.regions[:found] {
			into = append(into, span{int(region.start - base), int(region.end - base)})
		}
		request.start = request.walkEnd
	}
	return into, nil
}

// entryReader reads one entry for each page.
type entryReader struct {
	pagemap *os.File
	entries []byte
}

func (r *entryReader) written(memory []byte, into []span) ([]span, error) {
	const (
		entrySize = 8
		isFile    = 1 << 61
		isSwapped = 1 << 62
		isPresent = 1 << 63
	)
	pages := len(memory) / pageSize
	r.entries = slices.Grow(r.entries[:0], pages*entrySize)[:pages*entrySize]
	first := uintptr(unsafe.Pointer(&memory[0])) / uintptr(pageSize)
	if _, err := r.pagemap.ReadAt(r.entries, int64(first)*entrySize); err != nil {
		return nil, err
	}
	for page := range pages {
		entry := binary.NativeEndian.Uint64(r.entries[page*entrySize:])
		if entry&(isPresent|isSwapped) != 0 && entry&isFile == 0 {
			into = append(into, span{page * pageSize, (page + 1) * pageSize})
		}
	}
	return into, nil
}
