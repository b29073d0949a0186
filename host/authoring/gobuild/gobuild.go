// Package gobuild compiles a Go main package into a plugin with the go command.
// It imports nothing of the project.
package gobuild

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Go runs the go command in dir for a plugin's target, and returns its output.
func Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(command.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	output, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("a Go plugin needs the go command; install Go from https://go.dev/dl, or write the plugin in JavaScript")
	case err != nil:
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(complaints.Bytes()))
	}
	return output, nil
}

// Module returns the module that the main package in dir compiles to. The same
// source and release of Go give the same bytes. It has no table of names, for
// a Go panic prints its own stack trace.
func Module(ctx context.Context, dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "cellarer-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "plugin.wasm")
	if _, err := Go(ctx, dir, "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -buildid=", "-o", file, "."); err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}
