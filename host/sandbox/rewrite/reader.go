package rewrite

import (
	"encoding/binary"
	"fmt"
	"math"
)

// reader decodes the binary format. The first failure is kept, shared with
// the readers cut from this one, and makes every later read return zero.
type reader struct {
	data []byte
	err  *error
}

func (r *reader) failf(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf(format, args...)
	}
	r.data = nil
}

func (r *reader) more() bool { return len(r.data) > 0 && *r.err == nil }

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.failf("it is cut short")
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) uint() uint32 {
	value, size := binary.Uvarint(r.data)
	if size <= 0 || size > binary.MaxVarintLen32 || value > math.MaxUint32 {
		r.failf("it holds a malformed number")
		return 0
	}
	r.data = r.data[size:]
	return uint32(value)
}

// signed returns the bytes of a signed number, which is only ever copied.
func (r *reader) signed() []byte {
	for i, b := range r.data[:min(len(r.data), binary.MaxVarintLen64)] {
		if b < 0x80 {
			return r.take(uint32(i + 1))
		}
	}
	r.failf("it holds a malformed number")
	return nil
}

// index reads an index that must lie below count. This is what keeps a module
// from naming the types, globals and functions that the rewrite adds.
func (r *reader) index(what string, count uint32) uint32 {
	index := r.uint()
	if index >= count {
		r.failf("it names %s %d, which does not exist", what, index)
		return 0
	}
	return index
}

// sized reads bytes that are preceded by their length.
func (r *reader) sized() []byte { return r.take(r.uint()) }

func (r *reader) over(data []byte) *reader { return &reader{data: data, err: r.err} }

// each reads a vector, and returns its length.
func (r *reader) each(item func()) uint32 {
	count := r.uint()
	for range count {
		if !r.more() {
			r.failf("it is cut short")
			return 0
		}
		item()
	}
	return count
}

// finish fails unless everything has been read.
func (r *reader) finish() {
	if r.more() {
		r.failf("it has stray bytes")
	}
}

func (r *reader) valueType() byte {
	t := r.byte()
	if !isValueType(t) {
		r.failf("it uses the unknown type %#x", t)
	}
	return t
}

func isValueType(t byte) bool {
	return t >= typeV128 && t <= typeI32 || t == typeFuncref || t == typeExternref
}

func appendUint(out []byte, value uint32) []byte {
	return binary.AppendUvarint(out, uint64(value))
}

// appendSigned appends a value that is not negative as a signed number.
func appendSigned(out []byte, value uint32) []byte {
	for ; value >= 0x40; value >>= 7 {
		out = append(out, byte(value)|0x80)
	}
	return append(out, byte(value))
}

func appendSized[T string | []byte](out []byte, data T) []byte {
	return append(appendUint(out, uint32(len(data))), data...)
}

// vector builds a list that is preceded by its length.
type vector struct {
	count uint32
	items []byte
}

func (v *vector) add(item []byte) {
	v.count++
	v.items = append(v.items, item...)
}

func (v *vector) bytes() []byte { return append(appendUint(nil, v.count), v.items...) }
