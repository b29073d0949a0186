package sandbox

import (
	"cmp"
	"slices"
)

// extismState is what Extism's host keeps for a plugin. Here it lasts one call.
type extismState struct {
	// memory lies outside the module, which reaches it by offsets. Offset zero
	// means none.
	memory []byte
	blocks []extismBlock

	input, output, failure []byte
	// inputOffset is set once the module has asked for its input as a block.
	inputOffset uint64
	variables   map[string][]byte

	status  int
	headers map[string]string
}

type extismBlock struct {
	offset, length uint64
	freed          bool
}

// allocate returns the offset of a new block of zeros.
func (c *call) allocate(length uint64) uint64 {
	if length == 0 {
		return 0
	}
	if length > uint64(c.module.sandbox.limits.Memory) {
		c.abort(c.outOfMemory())
	}
	c.charge(int(length) + handleCost)
	s := &c.extism
	// A byte in front of each block keeps its offset from being zero.
	offset := uint64(len(s.memory)) + 1
	s.memory = append(s.memory, make([]byte, length+1)...)
	s.blocks = append(s.blocks, extismBlock{offset: offset, length: length})
	return offset
}

// share returns the offset of a new block that holds data.
func (c *call) share(data []byte) uint64 {
	offset := c.allocate(uint64(len(data)))
	copy(c.extism.memory[offset:], data)
	return offset
}

// free gives memory back once no later block is in use.
func (c *call) free(offset uint64) {
	s := &c.extism
	if block := s.find(offset); block != nil {
		block.freed = true
	}
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].freed {
		last := s.blocks[len(s.blocks)-1]
		s.blocks, s.memory = s.blocks[:len(s.blocks)-1], s.memory[:last.offset-1]
		c.charge(-int(last.length) - handleCost)
	}
}

func (s *extismState) find(offset uint64) *extismBlock {
	at, ok := slices.BinarySearchFunc(s.blocks, offset, func(b extismBlock, offset uint64) int { return cmp.Compare(b.offset, offset) })
	if !ok || s.blocks[at].freed {
		return nil
	}
	return &s.blocks[at]
}

// block returns the block that begins at an offset, or nothing.
func (s *extismState) block(offset uint64) []byte {
	if b := s.find(offset); b != nil {
		return s.memory[b.offset : b.offset+b.length]
	}
	return nil
}

// part returns some of the input or of the memory outside the module.
func (c *call) part(of []byte, offset, length uint64) []byte {
	if offset > uint64(len(of)) || length > uint64(len(of))-offset {
		c.abort(fault("passed an offset outside its memory"))
	}
	return of[offset : offset+length]
}

// keep replaces bytes that the host holds for the module with a copy of others.
func (c *call) keep(old, data []byte) []byte {
	c.charge(len(data) - len(old))
	return slices.Clone(data)
}
