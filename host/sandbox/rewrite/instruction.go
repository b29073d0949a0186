package rewrite

// instruction copies one instruction. Opcodes and indices are written anew in
// their shortest form, so that the runtime cannot read them in another way
// than this package did.
func (f *function) instruction(op byte) {
	switch {
	case op >= opFirstNumeric && op <= opLastNumeric:
		f.emit(op)
	case op >= opLocalGet && op <= opLocalTee:
		f.emitIndexed(op, f.in.uint())
	case op >= opI32Const && op <= opF64Const:
		f.emit(op)
		f.emit(literal(f.in, op)...)
	case op >= opFirstAccess && op <= opLastAccess:
		f.emit(op)
		f.memoryOperand()
	case op <= opCallIndirect:
		f.control(op)
	default:
		f.other(op)
	}
}

func (f *function) control(op byte) {
	switch op {
	case opUnreachable, opNop, opElse:
		f.emit(op)
	case opBlock, opIf:
		f.open(op)
	case opLoop:
		f.open(op)
		f.checkpoint()
	case opEnd:
		f.emit(op)
		f.depth--
	case opBr, opBrIf:
		f.emitIndexed(op, f.label())
	case opBrTable:
		f.emitIndexed(op, f.in.over(f.in.data).uint())
		f.in.each(func() { f.emitUint(f.label()) })
		f.emitUint(f.label())
	case opReturn:
		f.emitIndexed(opBr, f.depth-1)
	case opCall:
		f.emitIndexed(op, f.module.function(f.in))
	case opCallIndirect:
		f.emitIndexed(op, f.module.typeIndex(f.in))
		f.emitUint(f.in.uint())
	default:
		f.refuse(op)
	}
}

func (f *function) other(op byte) {
	switch op {
	case opDrop, opSelect, opRefIsNull:
		f.emit(op)
	case opSelectTyped:
		if f.in.uint() != 1 {
			f.refuse(op)
		}
		f.emit(op, 1, f.in.valueType())
	case opGlobalGet, opGlobalSet:
		f.emitIndexed(op, f.in.index("global", f.module.globals))
	case opTableGet:
		f.emitIndexed(op, f.in.uint())
	case opTableSet:
		f.refuseState()
	case opMemorySize:
		f.emit(opI32Const, 0)
		fallthrough
	case opMemoryGrow:
		f.memory()
		f.emitIndexed(opCall, f.module.growFunction())
	case opRefNull:
		f.emit(op, f.in.valueType())
	case opRefFunc:
		f.emitIndexed(op, f.module.function(f.in))
	case opPrefixMisc:
		f.misc(f.in.uint())
	case opPrefixVector:
		f.vector(f.in.uint())
	default:
		f.refuse(op)
	}
}

func (f *function) misc(op uint32) {
	if op == miscMemoryInit || op == miscMemoryCopy || op == miscMemoryFill {
		f.chargeLength()
	}
	f.emitIndexed(opPrefixMisc, op)
	switch {
	case op <= miscLastTruncate:
	case op == miscMemoryInit:
		f.module.namesData = true
		f.emitUint(f.in.uint())
		f.emitUint(f.memory())
	case op == miscMemoryCopy:
		f.emitUint(f.memory())
		f.emitUint(f.memory())
	case op == miscMemoryFill:
		f.emitUint(f.memory())
	case op == miscTableSize:
		f.emitUint(f.in.uint())
	case op <= miscTableFill:
		f.refuseState()
	default:
		f.refuse(opPrefixMisc)
	}
}

func (f *function) vector(op uint32) {
	f.emitIndexed(opPrefixVector, op)
	switch {
	case op <= vectorLastAccess, op == vectorLoad32Zero, op == vectorLoad64Zero:
		f.memoryOperand()
	case op == vectorConst, op == vectorShuffle:
		f.emit(f.in.take(16)...)
	case op >= vectorFirstLane && op <= vectorLastLane:
		f.emit(f.in.byte())
	case op >= vectorFirstLaneAccess && op <= vectorLastLaneAccess:
		f.memoryOperand()
		f.emit(f.in.byte())
	case op > vectorLast:
		f.refuse(opPrefixVector)
	}
}

// open copies the start of a block, with its type: a byte, or a type's index.
func (f *function) open(op byte) {
	f.emit(op)
	f.depth++
	first := f.in.over(f.in.data).byte()
	switch {
	case first == typeEmpty || isValueType(first):
		f.emit(f.in.byte())
	case first&0xc0 == 0x40: // negative, as a signed number
		f.in.failf("it uses the unknown type %#x", first)
	default:
		f.out = appendSigned(f.out, f.module.typeIndex(f.in))
	}
}

func (f *function) label() uint32 { return f.in.index("label", f.depth) }

func (f *function) memory() uint32 { return f.in.index("memory", 1) }

func (f *function) memoryOperand() {
	const alignments = 5 // 1 to 16 bytes; a higher bit announces a further operand
	f.emitUint(f.in.index("alignment", alignments))
	f.emitUint(f.in.uint())
}

func (f *function) refuse(op byte) {
	f.in.failf("it uses the instruction %#x, which is not part of WebAssembly 2.0 (threads, exceptions, tail calls and GC are not supported)", op)
}

func (f *function) refuseState() {
	f.in.failf("it changes a table or drops a segment, which could not be undone after a call")
}
