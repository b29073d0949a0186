package registry

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/gate"
	"cellarer/host/pluginlog"
	"cellarer/host/sandbox"
	"cellarer/host/store"
	"cellarer/host/usage"
	"cellarer/host/vault"
)

// Options are the parts that a registry works with. All but Usage are needed.
type Options struct {
	Catalog *store.Catalog
	Sandbox *sandbox.Sandbox
	Gate    *gate.Gate
	Vault   *vault.Vault
	Log     *pluginlog.Log
	// Usage counts the calls of tools. It may be nil.
	Usage *usage.Log
	// Builtin reads the module of the built-in tools.
	Builtin func(ctx context.Context) ([]byte, error)
	Now     func() time.Time
}

// Registry serves and manages plugins. It is safe for concurrent use.
type Registry struct {
	opts Options

	builtinModule *sandbox.Module
	builtin       atomic.Pointer[release]

	serving store.Cached[*snapshot]
	// latest is the state that was last served. The next reuses its releases.
	latest atomic.Pointer[state]
}

// Open prepares the registry's tables. It loads no module.
func Open(ctx context.Context, opts Options) (*Registry, error) {
	if err := opts.Catalog.Migrate(ctx, "registry", createTables); err != nil {
		return nil, err
	}
	r := &Registry{opts: opts, builtinModule: opts.Sandbox.Module(sandbox.Source{Name: "builtin", Read: opts.Builtin, Builtin: true})}
	r.latest.Store(&state{})
	return r, nil
}

// snapshot is what is served at one catalog version.
type snapshot struct {
	*state

	views sync.Map // audience → *View
}

// refresh reads a new snapshot, and lets go of the modules that it does not serve.
func (r *Registry) refresh(ctx context.Context) (*snapshot, error) {
	next, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	old := r.latest.Load()
	for digest, rel := range next.releases {
		if rel != old.releases[digest] {
			rel.module = r.module(&rel.Release)
		}
	}
	r.latest.Store(next)
	for digest, rel := range old.releases {
		if rel != next.releases[digest] {
			rel.module.Release()
		}
	}
	return &snapshot{state: next}, nil
}

// read returns the state as one moment of the catalog has it.
func (r *Registry) read(ctx context.Context) (s *state, err error) {
	builtin, err := r.builtinRelease(ctx)
	if err != nil {
		return nil, err
	}
	err = r.opts.Catalog.DB.RunInTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, func(ctx context.Context, tx bun.Tx) error {
		s, err = readState(ctx, tx, builtin, r.latest.Load().releases)
		return err
	})
	return s, err
}

func (r *Registry) builtinRelease(ctx context.Context) (*release, error) {
	if rel := r.builtin.Load(); rel != nil {
		return rel, nil
	}
	manifest, err := r.builtinModule.Manifest(ctx)
	if err != nil {
		return nil, fmt.Errorf("loading the built-in tools: %w", err)
	}
	rel := newRelease(Release{Manifest: manifest})
	rel.module = r.builtinModule
	r.builtin.CompareAndSwap(nil, rel)
	return r.builtin.Load(), nil
}

// module returns a handle that reads the release's file on first use.
func (r *Registry) module(rel *Release) *sandbox.Module {
	return r.opts.Sandbox.Module(sandbox.Source{Name: rel.FileName, JavaScript: rel.JavaScript, Read: func(ctx context.Context) ([]byte, error) {
		var row fileRow
		err := r.opts.Catalog.DB.NewSelect().Model(&row).Where("digest = ?", rel.Digest).Scan(ctx)
		if err != nil {
			return nil, fmt.Errorf("reading the plugin %s: %w", rel.Manifest.Name, err)
		}
		return row.Content, nil
	}})
}
