package sandbox

import (
	"context"
	"sync"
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
	free      func()
	globals   []api.MutableGlobal
	functions map[string]api.Function

	size, limit int
	// call is the one that is using the instance, and pays for its growth.
	call *call
	// running stays set if a function did not return normally.
	running   bool
	idleSince time.Time
}

// instantiate makes an instance in which no code has run.
func (im *image) instantiate(ctx context.Context) (*instance, error) {
	s, name := im.module.sandbox, im.module.source.Name
	pages := im.program.compiled.ExportedMemories()[rewrite.MemoryExport].Min()
	if pages == 0 || uint64(pages)*wasmPage > uint64(s.limits.Memory) {
		return nil, abi.Errorf(abi.CodeLimit, "%s must start with between 64 KiB and %d MiB of memory", name, s.limits.Memory>>20)
	}
	linear, err := s.allocator()(s.limits.Memory)
	if err != nil {
		return nil, err
	}
	in := &instance{linear: linear, free: sync.OnceFunc(linear.Free), limit: s.limits.Memory, functions: map[string]api.Function{}}
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return in }))
	in.module, err = im.program.runtime.InstantiateModule(ctx, im.program.compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		in.free()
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

// Reallocate implements [experimental.LinearMemory]. Nil refuses the growth.
func (in *instance) Reallocate(size uint64) []byte {
	if in.call != nil && (size > uint64(in.limit) || !in.call.reserve(int(size)-in.size)) {
		in.call.starved = true
		return nil
	}
	in.size = int(size)
	return in.linear.Reallocate(size)
}

// Free implements [experimental.LinearMemory].
func (in *instance) Free() { in.free() }

func (in *instance) function(name string) api.Function {
	f, ok := in.functions[name]
	if !ok {
		f = in.module.ExportedFunction(name)
		in.functions[name] = f
	}
	return f
}

func (in *instance) setGlobals(values []uint64) {
	for i, global := range in.globals {
		global.Set(values[i])
	}
}

func (in *instance) overflowed() bool {
	return api.DecodeI32(in.module.ExportedGlobal(rewrite.StackExport).Get()) < 0
}

func (in *instance) close() {
	_ = in.module.Close(context.Background()) // fails only for files, of which it has none
}
