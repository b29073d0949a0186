package guest

import (
	"math/rand/v2"
	"unsafe"
)

// A snapshot freezes the generator behind math/rand and the seeds of maps, and
// Go has no way to seed it again. So its state is found in memory, once, and
// overwritten before each call. crypto/rand asks the host, and needs none of this.

var runtimeGenerator *generator

//go:wasmimport wasi_snapshot_preview1 random_get
//go:noescape
func randomGet(into unsafe.Pointer, length uint32) uint32

func reseed() {
	randomGet(unsafe.Pointer(runtimeGenerator), uint32(unsafe.Offsetof(runtimeGenerator.next)))
}

// findRandomState searches the variables around ours. If a release of Go
// changes the generator, the plugin fails to start rather than repeat itself.
func findRandomState() {
	const firstVariable, reach = 4096, 1 << 20
	ours := unsafe.Pointer(&runtimeGenerator)
	before := min(reach, int(uintptr(ours))-firstVariable)
	if runtimeGenerator = findGenerator(unsafe.Add(ours, -before), before+reach, rand.Uint64); runtimeGenerator == nil {
		panic("this release of Go is newer than the SDK: its random generator cannot be reseeded")
	}
}
