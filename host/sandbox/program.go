package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"cellarer/host/sandbox/rewrite"
	"cellarer/sdk/abi"
)

// program is a compiled module. Each has a runtime of its own, so that closing
// it frees everything, and compiling it holds no lock that another needs.
type program struct {
	runtime  wazero.Runtime
	cache    wazero.CompilationCache
	compiled wazero.CompiledModule
}

// onAllCores is for our own modules only: a panic in one of the compiler's workers would end the process.
func onAllCores(ctx context.Context) context.Context {
	return experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0))
}

// compile reads, rewrites, compiles and links a module.
func (s *Sandbox) compile(ctx context.Context, name string, read func(context.Context) ([]byte, error)) (*program, error) {
	wasm, err := readFile(ctx, name, read)
	if err != nil {
		return nil, err
	}
	entry := s.cache.entry(wasm)
	p := cachedProgram(ctx, entry)
	if p == nil {
		if p, err = s.compileAnew(ctx, wasm, entry.writable()); ctx.Err() != nil && err != nil {
			return nil, errClosed
		} else if err != nil {
			return nil, unusable(name, err)
		}
	}
	if err := p.link(ctx); err != nil {
		p.close()
		return nil, unusable(name, err)
	}
	return p, nil
}

func readFile(ctx context.Context, name string, read func(context.Context) ([]byte, error)) ([]byte, error) {
	file, err := read(ctx)
	if len(file) > MaxModuleBytes {
		return nil, abi.Errorf(abi.CodeLimit, "%s is larger than %d MiB", name, MaxModuleBytes>>20)
	}
	return file, err
}

func unusable(name string, cause error) *abi.Error {
	return abi.Errorf(abi.CodeInvalid, "%s is not a usable plugin: %v", name, cause).
		WithHint("build it with `cellarer plugin build`, or see the manual's page on the ABI")
}

// cachedProgram returns nil if the cache lacks the module or holds it damaged.
func cachedProgram(ctx context.Context, e entry) *program {
	rewritten, ok := e.read()
	if !ok {
		return nil
	}
	p, err := newProgram(ctx, rewritten, e)
	if err != nil {
		e.remove()
	}
	return p
}

func (s *Sandbox) compileAnew(ctx context.Context, wasm []byte, e entry) (*program, error) {
	s.compiles <- struct{}{}
	defer func() { <-s.compiles }()
	rewritten, err := rewrite.Module(wasm)
	if err != nil {
		e.remove()
		return nil, err
	}
	p, err := newProgram(ctx, rewritten, e)
	if err != nil {
		e.remove()
		if _, ofCache := errors.AsType[*fs.PathError](err); ofCache {
			return newProgram(ctx, rewritten, "")
		}
		return nil, err
	}
	if e != "" && e.write(rewritten) == nil {
		s.cache.prune(time.Now())
	}
	return p, nil
}

// newProgram validates and compiles a rewritten module.
func newProgram(ctx context.Context, rewritten []byte, e entry) (_ *program, err error) {
	p := &program{}
	config := wazero.NewRuntimeConfig().WithCustomSections(true).WithDebugInfoEnabled(false)
	if e != "" && e.dropUnsealed() {
		defer e.seal()
		if p.cache, err = wazero.NewCompilationCacheWithDir(string(e)); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(p.cache)
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	if p.compiled, err = p.runtime.CompileModule(ctx, rewritten); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *program) close() {
	// Closing fails only for files, of which a sandboxed module has none.
	_ = p.runtime.Close(context.Background())
	if p.cache != nil {
		_ = p.cache.Close(context.Background())
	}
}

// attachedManifest returns what [WithManifest] added, or nil.
func (p *program) attachedManifest() []byte {
	for _, section := range p.compiled.CustomSections() {
		if section.Name() == rewrite.ManifestSection {
			return section.Data()
		}
	}
	return nil
}
