package guest

import (
	"math/rand/v2"
	"unsafe"
)

// A snapshot freezes the generator behind math/rand and the seeds of maps, and
// Go has no way to seed it again. So its state is found in memory, once, and
// overwritten before each call. crypto/rand asks the host, and needs none of this.

// generator is the layout of the runtime's internal/chacha8rand.State.
type generator struct {
	buffer      [32]uint64
	seed        [4]uint64
	next, count uint32
}

var runtimeGenerator *generator

//go:wasmimport wasi_snapshot_preview1 random_get
//go:noescape
func randomGet(into unsafe.Pointer, length uint32) uint32

func reseed() {
	randomGet(unsafe.Pointer(runtimeGenerator), uint32(unsafe.Offsetof(runtimeGenerator.next)))
}

// findRandomState looks for the number that was drawn last. If a release of Go
// changes the generator, the plugin fails to start rather than repeat itself.
func findRandomState() {
	const (
		firstData = 4096
		// The runtime's variables lie within this distance of ours.
		reach = 1 << 20
		word  = 8
	)
	ours := unsafe.Pointer(&runtimeGenerator)
	drawn := rand.Uint64()
	for offset := max(-reach, firstData-int(uintptr(ours))); offset < reach; offset += word {
		if at := unsafe.Add(ours, offset); *(*uint64)(at) == drawn {
			for index := range len(runtimeGenerator.buffer) {
				if g := (*generator)(unsafe.Add(at, -index*word)); int(g.next) == index+1 && controls(g) {
					runtimeGenerator = g
					return
				}
			}
		}
	}
	panic("this release of Go is newer than the SDK: its random generator cannot be reseeded")
}

// controls reports whether g holds the numbers that are drawn next.
func controls(g *generator) bool {
	if g.next >= g.count {
		rand.Uint64()
	}
	if g.next >= g.count || int(g.count) > len(g.buffer) {
		return false
	}
	upcoming := g.buffer[g.next]
	return rand.Uint64() == upcoming
}
