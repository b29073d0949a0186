package main

import (
	"io/fs"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/testscript"
)

func wantPrivate(ts *testscript.TestScript, _ bool, args []string) {
	if runtime.GOOS == "windows" { // where files inherit the rights of the user's folder
		return
	}
	for _, root := range args {
		ts.Check(filepath.Walk(ts.MkAbs(root), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&fs.ModeSymlink == 0 && info.Mode().Perm()&0o077 != 0 {
				ts.Fatalf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
	}
}
