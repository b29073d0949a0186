// Package wasmtest assembles small modules for tests, which need instructions
// that no compiler would write.
package wasmtest

import (
	"encoding/binary"
	"slices"
)

// I32 and I64 are value types.
const (
	I32 = "\x7f"
	I64 = "\x7e"
)

// Function is defined by the module, or imported if From is set.
type Function struct {
	From string
	// Name is the import's name, or the export's; empty exports nothing.
	Name            string
	Params, Results string
	// Locals has one type for each.
	Locals string
	// Code is the instructions, without the final end.
	Code string
}

// Module has one page of memory unless Sections says otherwise.
type Module struct {
	// Functions lists the imports first. Each has the type of its own index.
	Functions []Function
	// Data lies at address zero.
	Data string
	// Sections adds or replaces whole sections, by id.
	Sections map[byte]string
}

// Uint encodes an index or a length.
func Uint(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// Const is the instruction i32.const.
func Const(n int32) string {
	code := []byte{0x41}
	for ; n >= 0x40 || n < -0x40; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return string(append(code, byte(n)&0x7f))
}

// Sized puts its length before a text.
func Sized(text string) string { return Uint(len(text)) + text }

// Vector puts their number before items.
func Vector(items ...string) string {
	out := []byte(Uint(len(items)))
	for _, item := range items {
		out = append(out, item...)
	}
	return string(out)
}

// Bytes returns the binary form.
func (m Module) Bytes() []byte {
	var types, imports, functions, exports, bodies []string
	for i, f := range m.Functions {
		types = append(types, "\x60"+Sized(f.Params)+Sized(f.Results))
		if f.From != "" {
			imports = append(imports, Sized(f.From)+Sized(f.Name)+"\x00"+Uint(i))
			continue
		}
		var locals []string
		for _, t := range []byte(f.Locals) {
			locals = append(locals, string([]byte{1, t}))
		}
		functions, bodies = append(functions, Uint(i)), append(bodies, Sized(Vector(locals...)+f.Code+"\x0b"))
		if f.Name != "" {
			exports = append(exports, Sized(f.Name)+"\x00"+Uint(i))
		}
	}
	sections := map[byte]string{
		1: Vector(types...), 2: Vector(imports...), 3: Vector(functions...), 5: Vector("\x00\x01"),
		7: Vector(exports...), 10: Vector(bodies...), 11: Vector("\x00" + Const(0) + "\x0b" + Sized(m.Data)),
	}
	out := []byte("\x00asm\x01\x00\x00\x00")
	for _, id := range []byte{1, 2, 3, 4, 5, 13, 6, 7, 8, 9, 12, 10, 11, 0} {
		section, ok := m.Sections[id]
		if !ok {
			section, ok = sections[id]
		}
		if ok {
			out = slices.Concat(out, []byte{id}, []byte(Sized(section)))
		}
	}
	return out
}
