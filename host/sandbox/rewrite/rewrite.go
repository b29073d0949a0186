package rewrite

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
)

// Version changes whenever the output does. Caches are keyed by it.
const Version = "3"

// What the rewritten module imports and exports beyond the original.
const (
	// HostModule is where the two added imports come from.
	HostModule = reservedPrefix + "sandbox"
	// YieldImport is called when fuel runs out, and returns new fuel, an i32.
	YieldImport = "yield"
	// GrowImport stands in for memory.grow, and with zero for memory.size, so
	// that the host can take growth back.
	GrowImport = "grow"
	// StartExport is the start function, which no longer runs by itself.
	StartExport = reservedPrefix + "start"
	// MemoryExport is the memory.
	MemoryExport = reservedPrefix + "memory"
	// StackExport is the i32 global that holds the stack left. The module
	// traps when it turns negative.
	StackExport = reservedPrefix + "stack"
	// ManifestSection is the one custom section that is kept as it is.
	ManifestSection = reservedPrefix + "manifest"

	reservedPrefix = "cellarer."
)

// GlobalExport names the nth mutable global, counting from zero.
func GlobalExport(n int) string { return reservedPrefix + "global." + strconv.Itoa(n) }

// Fuel is a ration for the yield import to return. A unit is a byte of code
// that may have run, or four bytes of memory moved.
const Fuel = 1 << 23

const header = "\x00asm\x01\x00\x00\x00"

// step rewrites one kind of section.
type step struct {
	id      byte
	rewrite func(*module, *reader) []byte
	// always makes the section where the original has none.
	always bool
}

// steps is in the order that the format demands.
var steps = []step{
	{sectionType, (*module).typeSection, true},
	{sectionImport, (*module).importSection, true},
	{sectionFunction, (*module).functionSection, true},
	{sectionTable, (*module).tableSection, false},
	{sectionMemory, (*module).memorySection, true},
	{sectionGlobal, (*module).globalSection, true},
	{sectionExport, (*module).exportSection, true},
	{sectionElement, (*module).elementSection, false},
	{sectionDataCount, (*module).dataCountSection, false},
	{sectionCode, (*module).codeSection, true},
	{sectionData, (*module).dataSection, false},
}

// Module returns the rewritten form of a module, or why it is refused.
func Module(wasm []byte) ([]byte, error) {
	var err error
	r := &reader{err: &err}
	var ok bool
	if r.data, ok = bytes.CutPrefix(wasm, []byte(header)); !ok {
		return nil, errors.New("it does not begin as a WebAssembly module does")
	}
	sections, custom := split(r)
	m := &module{start: sections[sectionStart]}
	rewritten := map[byte][]byte{}
	for _, step := range steps {
		data, present := sections[step.id]
		if err != nil || !present && !step.always {
			continue
		}
		if !present {
			data = []byte{0} // an empty vector
		}
		section := r.over(data)
		rewritten[step.id] = step.rewrite(m, section)
		section.finish()
	}
	if err != nil {
		return nil, err
	}
	if !m.namesData { // nothing needs the count, which joining segments makes false
		delete(rewritten, sectionDataCount)
	}
	out := append(make([]byte, 0, len(wasm)+len(wasm)/4), header...)
	for _, step := range steps {
		if section, ok := rewritten[step.id]; ok {
			out = appendSized(append(out, step.id), section)
		}
	}
	if names := m.nameSection(custom["name"]); names != nil {
		out = AppendCustomSection(out, "name", names)
	}
	if manifest, ok := custom[ManifestSection]; ok {
		out = AppendCustomSection(out, ManifestSection, manifest)
	}
	return out, nil
}

// AppendCustomSection adds a custom section to the end of a module. Of several
// with one name, [Module] keeps the last.
func AppendCustomSection(wasm []byte, name string, data []byte) []byte {
	return appendSized(append(wasm, sectionCustom), append(appendSized(nil, name), data...))
}

func split(r *reader) (sections map[byte][]byte, custom map[string][]byte) {
	sections, custom = map[byte][]byte{}, map[string][]byte{}
	for r.more() {
		id, data := r.byte(), r.sized()
		_, repeated := sections[id]
		switch {
		case id == sectionCustom:
			section := r.over(data)
			if name := string(section.sized()); slices.Contains([]string{"name", ManifestSection}, name) {
				custom[name] = section.data
			}
		case id > sectionDataCount:
			r.failf("it has a section of the unknown kind %d", id)
		case repeated:
			r.failf("it has two sections of kind %d", id)
		default:
			sections[id] = data
		}
	}
	return sections, custom
}

// nameSection keeps the names of functions, for stack traces. Names are only
// advice, so malformed ones are dropped.
func (m *module) nameSection(data []byte) []byte {
	const functionNames = 1
	var err error
	r := &reader{data: data, err: &err}
	for r.more() {
		id, part := r.byte(), r.over(r.sized())
		if id != functionNames {
			continue
		}
		var names vector
		part.each(func() {
			index := appendUint(nil, m.function(part))
			names.add(appendSized(index, bytes.ToValidUTF8(part.sized(), nil)))
		})
		if err == nil {
			return appendSized([]byte{functionNames}, names.bytes())
		}
	}
	return nil
}
