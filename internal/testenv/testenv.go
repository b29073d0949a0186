// Package testenv finds what tests need from outside the repository. A test
// that lacks something skips and says why; in CI it fails instead.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing ends a test that cannot run here.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI skips nothing: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not on PATH", name)
	}
	return path
}

// Root returns the folder that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Data returns the path of a public data set, such as "chinook/chinook.sqlite".
// The sets lie in $CELLARER_TEST_DATA, or in shared/data beside the repository,
// and must not be written to.
func Data(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("CELLARER_TEST_DATA")
	if folder == "" {
		folder = filepath.Join(Root(), "..", "shared", "data")
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the data set %s is absent; set CELLARER_TEST_DATA to the folder that holds it", name)
	}
	return path
}

// Postgres returns the URL of a server on which tests may make databases.
func Postgres(t testing.TB) string {
	t.Helper()
	address := os.Getenv("CELLARER_TEST_POSTGRES")
	if address == "" {
		Missing(t, "set CELLARER_TEST_POSTGRES to a PostgreSQL URL to run this test")
	}
	return address
}
