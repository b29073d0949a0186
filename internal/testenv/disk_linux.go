package testenv

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// InChild reports whether a test is running in a process of its own, and else runs it in one.
func InChild(t *testing.T) bool {
	t.Helper()
	const mark = "CELLARER_TEST_CHILD"
	if os.Getenv(mark) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), mark+"=1")
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

// OnFullDisk runs work while no byte can be written past a place in any file. That
// holds for the whole process, and for the files of `go test` too: see [InChild].
func OnFullDisk(t *testing.T, room uint64, work func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	limit := func(bytes uint64) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: usual.Max}); err != nil {
			t.Fatal(err)
		}
	}
	limit(room)
	defer limit(usual.Cur)
	work()
}
