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

// tuneRuntime readies the process for a long life. An operator's own settings
// of the garbage collector are left alone.
func tuneRuntime(ctx context.Context) {
	debug.FreeOSMemory() // what compiling the built-in tools has left
	go releaseWhenIdle(ctx)
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		keepHeadroom(struct{}{})
	}
}

// keepHeadroom lets some tens of megabytes of garbage gather while the live heap
// is small, where the collector would run dozens of times a second under load.
// A large heap gets Go's default. It runs again after every collection.
func keepHeadroom(struct{}) {
	const headroom = 40 << 20
	percent := 100 * headroom / max(readMetric("/gc/heap/live:bytes"), headroom/8)
	debug.SetGCPercent(int(max(100, percent))) //nolint:gosec // at most 800
	runtime.AddCleanup(new(*byte), keepHeadroom, struct{}{})
}

// releaseWhenIdle gives memory back to the system when a busy time ends, and
// twice more as the pools empty. The runtime would hold it for minutes.
func releaseWhenIdle(ctx context.Context) {
	const busy = 1 << 20 // bytes allocated between two looks
	var last uint64
	for idle, looks := 0, time.Tick(2*time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-looks:
		}
		allocated := readMetric("/gc/heap/allocs:bytes")
		if idle++; allocated-last >= busy {
			idle = 0
		}
		if last = allocated; idle == 1 || idle == 20 || idle == 60 {
			debug.FreeOSMemory()
		}
	}
}

func readMetric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// profileCPU does nothing if no file is named.
func profileCPU(path string) (stop func() error, _ error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}
