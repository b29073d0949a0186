package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cellarer/host/sandbox/sandboxtest"
)

// TestAuthoring runs the transcripts in which a plugin is written outside the
// checkout. They need the go command with its cache, and may download nothing.
func TestAuthoring(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "authoring"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData", "GOCACHE"} {
				env.Setenv(name, os.Getenv(name))
			}
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("CELLARER_HOME", home)
			env.Setenv("GOPROXY", "off")
			err := os.Mkdir(home, 0o700)
			_ = os.Symlink(sandboxtest.CacheDir(t), filepath.Join(home, "cache")) // without it, modules are only compiled again
			return err
		},
	})
}
