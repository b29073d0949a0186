package rewrite

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	// maxDataSegments is what browsers take, and so the most that compilers make.
	maxDataSegments = 100_000
	// longestGap is how many zeros are written out to join two segments.
	longestGap = 256
)

const activeData, passiveData = 0, 1

func (*module) dataCountSection(r *reader) []byte { return appendUint(nil, r.uint()) }

// dataSection joins segments that lie close together. Go's linker starts a new
// one after every few zeros, and each costs every instance time and memory.
func (m *module) dataSection(r *reader) []byte {
	if r.over(r.data).uint() > maxDataSegments {
		r.failf("it has more than %d data segments", maxDataSegments)
	}
	section, joinable := r.data, !m.namesData
	var segments []segment
	r.each(func() {
		var initializer []byte
		if mode := r.uint(); mode == activeData {
			initializer = constant(r)
		} else if mode != passiveData {
			r.failf("it has a data segment of the unsupported kind %d", mode)
		}
		address, ok := addressOf(initializer)
		segments, joinable = append(segments, segment{address, r.sized()}), joinable && ok
	})
	if joinable {
		if joined, ok := join(segments); ok {
			return joined
		}
	}
	return section
}

// addressOf reads an initializer that is an i32, and not negative.
func addressOf(initializer []byte) (uint32, bool) {
	if len(initializer) < 3 || initializer[0] != opI32Const {
		return 0, false
	}
	number := initializer[1 : len(initializer)-1]
	value, size := binary.Uvarint(number)
	return uint32(value), size == len(number) && size <= binary.MaxVarintLen32 && number[size-1]&0x40 == 0 && value < 1<<31
}

type segment struct {
	address uint32
	content []byte
}

// join fails if segments overlap, where their order would matter.
func join(segments []segment) (section []byte, ok bool) {
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var joined []segment
	end := int64(-longestGap - 1)
	for _, next := range segments {
		gap := int64(next.address) - end
		if gap < 0 {
			return nil, false
		}
		if gap > longestGap {
			joined, gap = append(joined, segment{address: next.address}), 0
		}
		last := &joined[len(joined)-1]
		last.content = append(append(last.content, make([]byte, gap)...), next.content...)
		end = int64(next.address) + int64(len(next.content))
	}
	var out vector
	for _, s := range joined {
		out.add(appendSized(append(appendSigned([]byte{activeData, opI32Const}, s.address), opEnd), s.content))
	}
	return out.bytes(), true
}
