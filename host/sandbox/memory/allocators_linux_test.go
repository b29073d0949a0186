package memory

import (
	"fmt"
	"testing"
)

func allocators(t *testing.T) map[string]Allocator {
	t.Helper()
	working := map[string]Allocator{"portable": Portable}
	for i, allocate := range tracked() {
		if name := fmt.Sprint("tracked ", i); restores(allocate) {
			working[name] = allocate
		} else {
			t.Logf("this kernel does not support %s", name)
		}
	}
	return working
}

type blind struct{}

func (blind) written([]byte, []span) ([]span, error) { return nil, nil }

func TestAKernelThatReportsNoWritesIsNotTrusted(t *testing.T) {
	if restores(mappedAllocator(func() tracker { return blind{} })) {
		t.Error("a tracker that finds nothing passes the trial")
	}
}
