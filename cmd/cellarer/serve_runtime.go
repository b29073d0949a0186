package main

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"runtime/pprof"
	"time"
)

// heapHeadroom is how much more garbage may gather between two collections.
// The live heap is small, so under load the collector would otherwise run
// dozens of times a second.
const heapHeadroom = 24 << 20

// tuneRuntime readies the process for a long life, and profiles it if a file is named.
func tuneRuntime(ctx context.Context, cpuProfile string) (stop func() error, _ error) {
	// The ballast counts as live heap, but is never touched and so takes no memory.
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapHeadroom)
	}
	debug.FreeOSMemory() // what compiling the built-in tools has left
	go releaseWhenIdle(ctx)
	if cpuProfile == "" {
		return func() error { runtime.KeepAlive(ballast); return nil }, nil
	}
	file, err := os.Create(cpuProfile)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		runtime.KeepAlive(ballast)
		return file.Close()
	}, nil
}

// releaseWhenIdle gives the garbage of a busy time back to the system when that
// time ends. The runtime would hold it for minutes.
func releaseWhenIdle(ctx context.Context) {
	const quiet = 1 << 20 // bytes allocated between two looks
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var released, last uint64
	for looks := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-looks:
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-last < quiet && now-released > heapHeadroom {
			debug.FreeOSMemory()
			released = now
		}
		last = now
	}
}
