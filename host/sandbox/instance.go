package sandbox

import (
	"context"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"cellarer/host/sandbox/memory"
	"cellarer/host/sandbox/rewrite"
	"cellarer/sdk/abi"
)

const wasmPage = 64 << 10

// instance is one copy of a module, used by one call at a time.
type instance struct {
	module    api.Module
	memory    api.Memory
	linear    memory.Linear
	globals   []api.MutableGlobal
	functions map[string]api.Function

	// pages is the size of the memory as the module knows it. Spare pages lie
	// beyond, so that a little growth can be undone like any other change.
	pages uint32
	// running stays set if a function did not return normally.
	running   bool
	idleSince time.Time
}

// instantiate makes an instance in which no code has run.
func (im *image) instantiate(ctx context.Context) (*instance, error) {
	s, name := im.module.sandbox, im.module.source.Name
	declared := im.program.compiled.ExportedMemories()[rewrite.MemoryExport]
	pages := declared.Min()
	if most, _ := declared.Max(); most == 0 || uint64(pages)*wasmPage > uint64(s.limits.Memory) {
		return nil, abi.Errorf(abi.CodeLimit, "%s must allow for some memory, and start with at most %d MiB of memory", name, s.limits.Memory>>20)
	}
	linear, err := s.allocator()(s.limits.Memory)
	if err != nil {
		return nil, err
	}
	in := &instance{linear: linear, pages: pages, functions: map[string]api.Function{}}
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return linear }))
	in.module, err = im.program.runtime.InstantiateModule(ctx, im.program.compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		linear.Free()
		return nil, unusable(name, err)
	}
	in.memory = in.module.Memory()
	for {
		global, ok := in.module.ExportedGlobal(rewrite.GlobalExport(len(in.globals))).(api.MutableGlobal)
		if !ok {
			return in, nil
		}
		in.globals = append(in.globals, global)
	}
}

// extend makes sure that the memory really has some pages, unless the module
// has declared that it never will.
func (in *instance) extend(pages uint32) bool {
	have := in.memory.Size() / wasmPage
	if pages <= have {
		return true
	}
	_, ok := in.memory.Grow(pages - have)
	return ok
}

// grow is memory.grow: it returns the pages that there were, or -1.
func (c *call) grow(more uint32) int32 {
	in, before := c.instance, c.instance.pages
	after := uint64(before) + uint64(more)
	if after*wasmPage > uint64(c.module.sandbox.limits.Memory) || !c.reserve(int(more)*wasmPage) || !in.extend(uint32(after)) {
		c.starved = true
		return -1
	}
	in.pages = uint32(after)
	return int32(before)
}

func (in *instance) function(name string) api.Function {
	f, ok := in.functions[name]
	if !ok {
		f = in.module.ExportedFunction(name)
		in.functions[name] = f
	}
	return f
}

// reset gives the instance all of the image's state that is not in its memory.
func (in *instance) reset(im *image) {
	in.pages = im.pages
	for i, global := range in.globals {
		global.Set(im.globals[i])
	}
}

func (in *instance) overflowed() bool {
	return api.DecodeI32(in.module.ExportedGlobal(rewrite.StackExport).Get()) < 0
}

func (in *instance) close() {
	_ = in.module.Close(context.Background()) // fails only for files, of which it has none
}
