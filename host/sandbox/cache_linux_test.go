package sandbox_test

import (
	"testing"

	"cellarer/host/sandbox"
	"cellarer/internal/testenv"
)

func TestModulesRunWhileTheCachesDiskIsFull(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	for room := uint64(0); room < 10_000; room = 4*room + 3 {
		dir := t.TempDir()
		box := sandbox.New(sandbox.Options{CacheDir: dir})
		box.UsePortableMemory() // the other kind lies in files that need no disk, but would meet the limit
		testenv.OnFullDisk(t, room, func() { wantJSON(t, box.Module(source(forwarding())), request("run", `{}`), `{}`) })
		box.Close()
		wantEqual(t, len(runWithCache(t, dir, forwarding())), 3)
	}
}
