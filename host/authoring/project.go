package authoring

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cellarer/host/authoring/gobuild"
	"cellarer/host/registry"
)

// Project is a plugin's source.
type Project struct {
	Dir string
	// File is what gets installed: the script, or the module.
	File string
	// Go says that File is compiled from the package in Dir. A module in another
	// language is compiled by its author.
	Go bool
}

// Open finds the plugin at a path: a folder with a Go package, a .js or .wasm
// file, or a folder with one such file.
func Open(path string) (*Project, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s; start a plugin with `cellarer plugin new %[1]s`", path)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return &Project{Dir: filepath.Dir(path), File: path}, nil
	}
	if len(filesIn(path, ".go")) > 0 {
		name, err := folderName(path)
		return &Project{Dir: path, File: filepath.Join(path, name+".wasm"), Go: true}, err
	}
	switch files := filesIn(path, ".js", ".mjs", ".wasm"); len(files) {
	case 0:
		return nil, fmt.Errorf("%s holds no .go, .js or .wasm file; start a plugin with `cellarer plugin new`", path)
	case 1:
		return &Project{Dir: path, File: files[0]}, nil
	default:
		return nil, fmt.Errorf("%s holds several plugins; name one of %s", path, strings.Join(files, ", "))
	}
}

func folderName(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	return filepath.Base(absolute), err
}

// filesIn lists the files of a folder whose names have one of some endings.
func filesIn(dir string, endings ...string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		hasEnding := func(ending string) bool { return strings.HasSuffix(entry.Name(), ending) }
		if !entry.IsDir() && !hidden(entry.Name()) && slices.ContainsFunc(endings, hasEnding) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

// Compile returns the plugin as its source is now.
func (p *Project) Compile(ctx context.Context) (file registry.File, err error) {
	file.Name = filepath.Base(p.File)
	if err := p.refreshSupport(); err != nil {
		return file, err
	}
	if p.Go {
		file.Content, err = gobuild.Module(ctx, p.Dir)
	} else {
		file.Content, err = os.ReadFile(p.File)
	}
	return file, err
}

// Build compiles the plugin, checks it as an install would, and only then
// writes [Project.File].
func (p *Project) Build(ctx context.Context, plugins *registry.Registry) (*registry.Release, error) {
	file, err := p.Compile(ctx)
	if err != nil {
		return nil, err
	}
	release, err := plugins.Examine(ctx, file)
	if err != nil || !p.Go {
		return release, err
	}
	return release, os.WriteFile(p.File, file.Content, sourceMode)
}
