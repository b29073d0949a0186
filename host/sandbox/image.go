package sandbox

import (
	"context"
	"slices"
	"sync"
	"time"

	"cellarer/host/sandbox/memory"
	"cellarer/sdk/abi"
)

// image is a loaded plugin: its program, the state that every call starts
// from, and the instances that are ready in that state.
type image struct {
	module         *Module
	program        *program
	releaseProgram func()
	convention     convention
	manifest       *abi.Manifest
	entries        map[entryName]int

	snapshot *memory.Snapshot
	globals  []uint64
	pages    uint32

	mu sync.Mutex
	// idle is a stack, so that a light load keeps reusing one warm instance
	// and the others grow old.
	idle []*instance
}

type entryName struct {
	kind abi.Kind
	name string
}

func (im *image) index() {
	im.entries = map[entryName]int{}
	for i, tool := range im.manifest.Tools {
		im.entries[entryName{abi.KindTool, tool.Name}] = i
	}
	for i, resource := range im.manifest.Resources {
		im.entries[entryName{abi.KindResource, resource.Name}] = i
	}
	for i, prompt := range im.manifest.Prompts {
		im.entries[entryName{abi.KindPrompt, prompt.Name}] = i
	}
}

// capture makes the state of an instance the one that every call starts from.
func (im *image) capture(from *instance) (err error) {
	for _, global := range from.globals {
		im.globals = append(im.globals, global.Get())
	}
	im.pages = from.pages
	declared, _ := from.memory.Definition().Max()
	from.extend(min(from.pages+uint32(from.linear.Spare()/wasmPage), declared, uint32(im.module.sandbox.limits.Memory/wasmPage)))
	if im.snapshot, err = from.linear.Capture(); err != nil {
		return err
	}
	return from.linear.Attach(im.snapshot)
}

func (im *image) call(ctx context.Context, c *call) (Result, error) {
	index, ok := im.entries[entryName{c.request.Kind, c.request.Name}]
	if !ok {
		return Result{}, abi.Errorf(abi.CodeNotFound, "the plugin `%s` does not offer `%s`", im.manifest.Name, c.request.Name)
	}
	in, err := im.take(ctx)
	if err != nil {
		return Result{}, err
	}
	defer im.put(in)
	c.attach(in)
	return im.convention.invoke(ctx, c, index)
}

// take returns an instance in the state of the snapshot.
func (im *image) take(ctx context.Context) (*instance, error) {
	if in := im.pop(); in != nil {
		return in, nil
	}
	in, err := im.instantiate(ctx)
	if err != nil {
		return nil, err
	}
	in.extend(uint32(im.snapshot.Size() / wasmPage))
	in.reset(im)
	if err := in.linear.Attach(im.snapshot); err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (im *image) pop() *instance {
	im.mu.Lock()
	defer im.mu.Unlock()
	if len(im.idle) == 0 {
		return nil
	}
	last := len(im.idle) - 1
	in := im.idle[last]
	im.idle = slices.Delete(im.idle, last, last+1)
	return in
}

// put restores an instance for the next call. One that was interrupted, or
// whose memory has outgrown the spare pages, is thrown away.
func (im *image) put(in *instance) {
	if in.running || int(in.memory.Size()) != im.snapshot.Size() || in.linear.Restore() != nil {
		in.close()
		return
	}
	in.reset(im)
	im.mu.Lock()
	defer im.mu.Unlock()
	in.idleSince = time.Now()
	im.idle = append(im.idle, in)
}

// trim closes the instances that have been idle since before the cutoff, but
// for one, which spares the next caller the wait.
func (im *image) trim(cutoff time.Time) {
	im.mu.Lock()
	defer im.mu.Unlock()
	for len(im.idle) > 1 && im.idle[0].idleSince.Before(cutoff) {
		im.idle[0].close()
		im.idle = slices.Delete(im.idle, 0, 1)
	}
}

func (im *image) close() {
	im.discard()
	im.module.sandbox.forget(im)
}

func (im *image) discard() {
	for _, in := range im.idle {
		in.close()
	}
	if im.snapshot != nil {
		im.snapshot.Close()
	}
	im.releaseProgram()
}
