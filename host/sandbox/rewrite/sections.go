package rewrite

import "strings"

// Limits on what is cheap to declare but costly to instantiate.
const (
	maxSignature    = 1000
	maxTables       = 16
	maxTableEntries = 200_000
	maxGlobals      = 1000
)

// stackBudget is the stack that one call may use, in the units of frameCost.
const stackBudget = 16 << 20

// module is what the earlier sections tell the later ones.
type module struct {
	start     []byte
	types     []signature
	imported  uint32   // functions
	functions []uint32 // the type of each function that the module defines
	globals   uint32
	mutable   []uint32
	locals    uint64 // declared so far, in all functions
	// namesData says that code names data segments by their index.
	namesData bool
}

type signature struct {
	params uint32
	// block is the block type that yields the function's results.
	block []byte
}

// The added globals follow the module's own.
func (m *module) fuelGlobal() uint32    { return m.globals }
func (m *module) stackGlobal() uint32   { return m.globals + 1 }
func (m *module) scratchGlobal() uint32 { return m.globals + 2 }

// The added imports follow the module's own.
func (m *module) yieldFunction() uint32 { return m.imported }
func (m *module) growFunction() uint32  { return m.imported + 1 }

const addedImports = 2

// function reads a function's index, and returns it as it is after the rewrite.
func (m *module) function(r *reader) uint32 {
	index := r.index("function", m.imported+uint32(len(m.functions)))
	if index >= m.imported {
		return index + addedImports
	}
	return index
}

func (m *module) typeIndex(r *reader) uint32 { return r.index("type", uint32(len(m.types))) }

// typeSection adds the types of the added imports, and after them a block type
// for each function type with several results.
func (m *module) typeSection(r *reader) []byte {
	var own, added vector
	added.add([]byte{typeFunction, 0, 1, typeI32})
	added.add([]byte{typeFunction, 1, typeI32, 1, typeI32})
	count := r.over(r.data).uint()
	r.each(func() {
		if r.byte() != typeFunction {
			r.failf("it declares a type that is no function's")
		}
		params, results := valueTypes(r), valueTypes(r)
		own.add(appendSized(appendSized([]byte{typeFunction}, params), results))
		block := results
		if len(results) == 0 {
			block = []byte{typeEmpty}
		} else if len(results) > 1 {
			block = appendSigned(nil, count+added.count)
			added.add(appendSized([]byte{typeFunction, 0}, results))
		}
		m.types = append(m.types, signature{params: uint32(len(params)), block: block})
	})
	all := vector{count: own.count + added.count, items: append(own.items, added.items...)}
	return all.bytes()
}

func valueTypes(r *reader) []byte {
	var types []byte
	if r.each(func() { types = append(types, r.valueType()) }) > maxSignature {
		r.failf("a function has more than %d parameters or results", maxSignature)
	}
	return types
}

func (m *module) importSection(r *reader) []byte {
	var imports vector
	add := func(from, name string, typeIndex uint32) {
		imports.add(appendUint(append(appendSized(appendSized(nil, from), name), kindFunction), typeIndex))
	}
	m.imported = r.each(func() {
		from, name := string(r.sized()), string(r.sized())
		if r.byte() != kindFunction {
			r.failf("it imports %q from %q, which is no function", name, from)
		}
		if strings.HasPrefix(from, reservedPrefix) {
			r.failf("it imports from %q, which is reserved", from)
		}
		add(from, name, m.typeIndex(r))
	})
	add(HostModule, YieldImport, uint32(len(m.types)))
	add(HostModule, GrowImport, uint32(len(m.types))+1)
	return imports.bytes()
}

func (m *module) functionSection(r *reader) []byte {
	section := r.data
	r.each(func() { m.functions = append(m.functions, m.typeIndex(r)) })
	return section
}

func (*module) tableSection(r *reader) []byte {
	section := r.data
	var entries uint64
	count := r.each(func() {
		r.valueType()
		entries += uint64(limits(r))
	})
	if count > maxTables || entries > maxTableEntries {
		r.failf("it has more than %d tables or %d table entries", maxTables, maxTableEntries)
	}
	return section
}

// memorySection gives a module without a memory an empty one, so that the host
// treats all alike.
func (*module) memorySection(r *reader) []byte {
	section := r.data
	if count := r.each(func() { limits(r) }); count == 0 {
		return []byte{1, 0, 0}
	} else if count > 1 {
		r.failf("it has %d memories", count)
	}
	return section
}

// limits reads the size of a table or memory, and returns its minimum.
func limits(r *reader) uint32 {
	flags, minimum := r.byte(), r.uint()
	if flags > 1 {
		r.failf("it has a shared or 64-bit memory or table")
	}
	if flags == 1 {
		r.uint()
	}
	return minimum
}

func (m *module) globalSection(r *reader) []byte {
	var globals vector
	m.globals = r.each(func() {
		from := r.data
		valueType, mutable := r.valueType(), r.byte() != 0
		if valueType < typeF64 {
			r.failf("it has a global that is no number")
		}
		if mutable {
			m.mutable = append(m.mutable, globals.count)
		}
		constant(r)
		globals.add(from[:len(from)-len(r.data)])
	})
	if len(m.mutable) > maxGlobals {
		r.failf("it has more than %d mutable globals", maxGlobals)
	}
	for _, initial := range []uint32{0, stackBudget, 0} { // fuel, stack, scratch
		m.mutable = append(m.mutable, globals.count)
		globals.add(append(appendSigned([]byte{typeI32, 1, opI32Const}, initial), opEnd))
	}
	return globals.bytes()
}

// constant reads an initializer, which must be a plain number, and returns it.
func constant(r *reader) []byte {
	from := r.data
	if op := r.byte(); op < opI32Const || op > opF64Const {
		r.failf("it has an initializer that is no plain number")
	} else {
		literal(r, op)
	}
	if r.byte() != opEnd {
		r.failf("it has an initializer that is no plain number")
	}
	return from[:len(from)-len(r.data)]
}

// literal reads the operand of one of the four const instructions.
func literal(r *reader, op byte) []byte {
	switch op {
	case opF32Const:
		return r.take(4)
	case opF64Const:
		return r.take(8)
	}
	return r.signed()
}

// exportSection keeps the exported functions, and adds what the host needs.
func (m *module) exportSection(r *reader) []byte {
	var exports vector
	add := func(name string, kind byte, index uint32) {
		exports.add(appendUint(append(appendSized(nil, name), kind), index))
	}
	r.each(func() {
		name := string(r.sized())
		if strings.HasPrefix(name, reservedPrefix) {
			r.failf("it exports %q, which is reserved", name)
		}
		if r.byte() == kindFunction {
			add(name, kindFunction, m.function(r))
		} else {
			r.uint()
		}
	})
	if m.start != nil {
		add(StartExport, kindFunction, m.function(r.over(m.start)))
	}
	add(MemoryExport, kindMemory, 0)
	add(StackExport, kindGlobal, m.stackGlobal())
	for n, index := range m.mutable {
		add(GlobalExport(n), kindGlobal, index)
	}
	return exports.bytes()
}

// elementSection accepts the segments that list functions by index.
func (m *module) elementSection(r *reader) []byte {
	const active, activeInTable, declared = 0, 2, 3
	var segments vector
	r.each(func() {
		mode := r.uint()
		segment := appendUint(nil, mode)
		switch mode {
		case active:
			segment = append(segment, constant(r)...)
		case activeInTable:
			segment = appendUint(segment, r.uint())
			segment = append(append(segment, constant(r)...), r.byte())
		case declared:
			segment = append(segment, r.byte())
		default:
			r.failf("it has an element segment of the unsupported kind %d", mode)
		}
		var functions vector
		functions.count = r.each(func() { functions.items = appendUint(functions.items, m.function(r)) })
		segments.add(append(segment, functions.bytes()...))
	})
	return segments.bytes()
}
