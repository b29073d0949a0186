package guest

import (
	"math/rand/v2"
	"testing"
	"unsafe"
)

// rand.ChaCha8 begins with the same state that the runtime has.
func TestTheGeneratorIsFoundWhereverItStands(t *testing.T) {
	var memory struct {
		_      [40]uint64
		source rand.ChaCha8
		_      [40]uint64
	}
	for position := range 300 {
		memory.source.Seed([32]byte{1})
		for range position {
			memory.source.Uint64()
		}
		found := findGenerator(unsafe.Pointer(&memory), int(unsafe.Sizeof(memory)), memory.source.Uint64)
		if unsafe.Pointer(found) != unsafe.Pointer(&memory.source) {
			t.Fatalf("after %d numbers it is found at %p, not %p", position, found, &memory.source)
		}
	}
	if findGenerator(unsafe.Pointer(&memory), int(unsafe.Sizeof(memory)), rand.Uint64) != nil {
		t.Error("another generator is taken for it")
	}
}
