// Package sandboxtest spares tests from compiling the same modules again.
package sandboxtest

import (
	"testing"

	"cellarer/host/sandbox"
)

// CacheDir returns a folder for sandbox.Options.CacheDir, if possible one that
// lasts from one test run to the next.
func CacheDir(tb testing.TB) string {
	tb.Helper()
	if dir := sandbox.SharedCacheDir(); dir != "" {
		return dir
	}
	return tb.TempDir()
}
