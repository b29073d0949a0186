//go:build !linux

package memory

import "testing"

func allocators(*testing.T) map[string]Allocator { return map[string]Allocator{"portable": Fastest()} }
