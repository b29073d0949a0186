package rewrite

// Limits on locals, which take two bytes to declare by the thousand.
const (
	maxFunctionLocals = 50_000
	maxModuleLocals   = 10_000_000
)

func (m *module) codeSection(r *reader) []byte {
	if count := r.over(r.data).uint(); count != uint32(len(m.functions)) {
		r.failf("it declares %d functions and defines %d", len(m.functions), count)
	}
	out := appendUint(make([]byte, 0, len(r.data)+len(r.data)/4), uint32(len(m.functions)))
	f, next := function{module: m}, 0
	r.each(func() {
		f.in, f.out = r.over(r.sized()), f.out[:0]
		f.rewrite(m.types[m.functions[next]])
		out = appendSized(out, f.out)
		next++
	})
	return out
}

// function rewrites one body.
type function struct {
	module *module
	in     *reader
	out    []byte
	// cost is the fuel for running all of the body once, which is the most
	// that can happen between one checkpoint and the next.
	cost uint32
	// depth counts the open blocks, the body itself among them.
	depth uint32
}

// rewrite wraps the body in a block, so that every way out of the function
// passes the code that gives its stack back.
func (f *function) rewrite(signature signature) {
	size := uint32(len(f.in.data))
	frame := frameCost(size, signature.params+f.declareLocals())
	f.cost, f.depth = min(size, Fuel), 1

	f.adjust(f.module.stackGlobal(), opI32Sub, frame)
	f.ifNegative(f.module.stackGlobal())
	f.emit(opUnreachable, opEnd)
	f.checkpoint()
	f.emit(opBlock)
	f.emit(signature.block...)
	for f.depth > 0 && f.in.more() {
		f.instruction(f.in.byte())
	}
	if f.depth > 0 {
		f.in.failf("a function has no end")
	}
	f.in.finish()
	f.adjust(f.module.stackGlobal(), opI32Add, frame)
	f.emit(opEnd)
}

// frameCost estimates the bytes of native stack that a function takes: more
// code can spill more values.
func frameCost(size, locals uint32) uint32 {
	return 128 + 16*locals + min(size, stackBudget/16)
}

func (f *function) declareLocals() uint32 {
	from := f.in.data
	var locals uint64
	f.in.each(func() {
		locals += uint64(f.in.uint())
		f.in.valueType()
	})
	f.module.locals += locals
	if locals > maxFunctionLocals || f.module.locals > maxModuleLocals {
		f.in.failf("it declares too many locals")
	}
	f.emit(from[:len(from)-len(f.in.data)]...)
	return uint32(locals)
}

func (f *function) checkpoint() {
	f.adjust(f.module.fuelGlobal(), opI32Sub, f.cost)
	f.yieldIfEmpty()
}

// chargeLength pays for a bulk operation, whose length is on top of the stack.
func (f *function) chargeLength() {
	fuel, length := f.module.fuelGlobal(), f.module.scratchGlobal()
	f.emitIndexed(opGlobalSet, length)
	f.emitIndexed(opGlobalGet, fuel)
	f.emitIndexed(opGlobalGet, length)
	f.emit(opI32Const, 2, opI32ShrU, opI32Sub)
	f.emitIndexed(opGlobalSet, fuel)
	f.yieldIfEmpty()
	f.emitIndexed(opGlobalGet, length)
}

func (f *function) yieldIfEmpty() {
	f.ifNegative(f.module.fuelGlobal())
	f.emitIndexed(opCall, f.module.yieldFunction())
	f.emitIndexed(opGlobalSet, f.module.fuelGlobal())
	f.emit(opEnd)
}

func (f *function) adjust(global uint32, op byte, amount uint32) {
	f.emitIndexed(opGlobalGet, global)
	f.out = appendSigned(append(f.out, opI32Const), amount)
	f.emit(op)
	f.emitIndexed(opGlobalSet, global)
}

// ifNegative opens a block that runs when the global is below zero.
func (f *function) ifNegative(global uint32) {
	f.emitIndexed(opGlobalGet, global)
	f.emit(opI32Const, 0, opI32LtS, opIf, typeEmpty)
}

func (f *function) emit(code ...byte) { f.out = append(f.out, code...) }

func (f *function) emitUint(value uint32) { f.out = appendUint(f.out, value) }

func (f *function) emitIndexed(op byte, index uint32) {
	f.emit(op)
	f.emitUint(index)
}
