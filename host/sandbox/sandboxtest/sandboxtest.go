// Package sandboxtest spares tests from compiling the same modules again.
package sandboxtest

import (
	"os"
	"path/filepath"
	"testing"
)

// CacheDir returns a folder for sandbox.Options.CacheDir that lasts from one
// test run to the next, as Go's own build cache does.
func CacheDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.UserCacheDir()
	if err != nil {
		return tb.TempDir()
	}
	return filepath.Join(dir, "cellarer", "test")
}
