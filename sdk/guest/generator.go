package guest

import "unsafe"

// generator is the layout of the runtime's internal/chacha8rand.State.
type generator struct {
	buffer      [32]uint64
	seed        [4]uint64
	next, count uint32
}

// findGenerator returns the generator behind draw, if it lies in some memory.
func findGenerator(memory unsafe.Pointer, size int, draw func() uint64) *generator {
	const word = 8
	drawn := draw()
	for offset := 0; offset+int(unsafe.Sizeof(generator{})) <= size; offset += word {
		// Nothing more is drawn until a candidate is all but certain.
		if g := (*generator)(unsafe.Add(memory, offset)); g.gave(drawn) {
			if !g.gave(draw()) {
				return nil
			}
			return g
		}
	}
	return nil
}

// gave reports whether a number is the one that g gave last.
func (g *generator) gave(drawn uint64) bool {
	return g.next >= 1 && g.next <= g.count && g.count <= uint32(len(g.buffer)) && g.buffer[g.next-1] == drawn
}
