package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cellarer/docs"
	"cellarer/host/store/storetest"
)

// TestTheRightsManual runs the manual's shell examples, in their order, on Chinook.
func TestTheRightsManual(t *testing.T) {
	t.Parallel()
	page, err := docs.Manual.ReadFile("rights.md")
	if err != nil {
		t.Fatal(err)
	}
	script := "exec cellarer db attach chinook $CHINOOK --writable\n"
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(page, -1) {
		script += regexp.MustCompile(`(?m)^cellarer`).ReplaceAllString(string(block[1]), "exec cellarer")
	}
	script += "exec cellarer rights list chinook\nstdout 'SupportRepId = .user.employee +Email'\n"
	path, chinook := filepath.Join(t.TempDir(), "manual.txtar"), storetest.SQLite.Chinook(t)
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{path}, Setup: func(env *testscript.Env) error {
		env.Setenv("CELLARER_HOME", filepath.Join(env.WorkDir, "home"))
		env.Setenv("CHINOOK", chinook)
		return nil
	}})
}
