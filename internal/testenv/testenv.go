// Package testenv finds what tests need from outside the repository. A test
// that lacks something skips and says why; in CI it fails instead.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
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

// started is the folder of the package under test, before any test changes to another.
var started, _ = os.Getwd()

// Root returns the folder of the repository.
func Root() string {
	folder := started
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "internal", "testenv")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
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
