package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
)

// heapHeadroom is how much more garbage may gather between two collections.
// The live heap is a few megabytes, so that under load the collector would
// otherwise run a hundred times a second.
const heapHeadroom = 24 << 20

// tuneRuntime readies the process for a long life, and profiles it if a file is named.
func tuneRuntime(cpuProfile string) (stop func() error, _ error) {
	// The ballast counts as live heap, but is never touched and so takes no memory.
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapHeadroom)
	}
	debug.FreeOSMemory() // what compiling the built-in tools has left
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
