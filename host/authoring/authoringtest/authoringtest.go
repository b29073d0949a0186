// Package authoringtest compiles Go plugins for tests.
package authoringtest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"cellarer/host/authoring/gobuild"
)

var builds sync.Map

// Build returns the module that the main package in dir compiles to. A test
// binary builds each once; the bytes are shared, and must not be changed.
func Build(tb testing.TB, dir string) []byte {
	tb.Helper()
	build, _ := builds.LoadOrStore(dir, sync.OnceValues(func() ([]byte, error) {
		return gobuild.Module(context.Background(), dir)
	}))
	wasm, err := build.(func() ([]byte, error))()
	if err != nil {
		tb.Fatal(err)
	}
	return slices.Clip(wasm)
}
