package guest

import (
	"runtime"
	"runtime/debug"
	"unsafe"
)

// spareHeap is what a call can allocate before the memory must grow, after
// which the host throws the instance away.
const spareHeap = 3 << 20

var sink unsafe.Pointer

// warmHeap does before the snapshot what the runtime would otherwise do again
// in every call: grow the heap and the stack, and fetch a span for each size.
func warmHeap() {
	percent := debug.SetGCPercent(-1)
	sink = unsafe.Pointer(unsafe.SliceData(make([]byte, spareHeap)))
	sink = nil
	runtime.GC()
	debug.SetGCPercent(percent)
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
