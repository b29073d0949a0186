package guest

import (
	"runtime"
	"runtime/debug"
	"unsafe"
)

const (
	// spareHeap is what a call can allocate before the heap must grow.
	spareHeap = 2 << 20
	// Most calls end before the collector would start at this pace, and their
	// garbage goes with the rest of their memory.
	gcPercent = 300
	// gcCeiling quickens that pace as a call nears the host's usual limit.
	gcCeiling = 192 << 20
)

var sink unsafe.Pointer

// warmHeap does before the snapshot what the runtime would otherwise do again
// in every call: grow the heap and the stack, and fetch a span for each size.
func warmHeap() {
	debug.SetGCPercent(-1)
	sink = unsafe.Pointer(unsafe.SliceData(make([]byte, spareHeap)))
	sink = nil
	runtime.GC()
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(gcCeiling)
	growStack(0)
	const largest = 4 << 10
	for size := 8; size <= largest; size += max(8, size/16&^7) {
		sink = unsafe.Pointer(unsafe.SliceData(make([]byte, size)))
		sink = unsafe.Pointer(unsafe.SliceData(make([]*byte, size/8)))
	}
}

//go:noinline
func growStack(at int) byte {
	var frame [24 << 10]byte
	frame[at] = 1
	return frame[at/2]
}
