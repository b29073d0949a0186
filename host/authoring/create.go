package authoring

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"cellarer/sdk"
)

// templates has a folder for each language. In a file's name and text, NAME
// stands for the plugin's name and TOOL for its first tool's.
//
//go:embed all:templates
var templates embed.FS

//go:embed cellarer.d.ts
var declarations []byte

const (
	declarationsFile = "cellarer.d.ts"
	// sdkFolder is where a Go plugin's go.mod finds the module cellarer.
	sdkFolder = ".cellarer"

	sourceMode = 0o644
	folderMode = 0o755
)

var notInName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)

// Create starts a plugin in a new or empty folder, and names it after that.
func Create(dir, language string) (*Project, error) {
	files, err := fs.ReadDir(templates, path.Join("templates", language))
	if err != nil || language != path.Base(language) || hidden(language) {
		return nil, fmt.Errorf("there is no language %q; choose go or js", language)
	}
	name, err := nameFor(dir)
	if err != nil {
		return nil, err
	}
	fill := strings.NewReplacer("NAME", name, "TOOL", name+"_count")
	for _, file := range files {
		text, err := templates.ReadFile(path.Join("templates", language, file.Name()))
		if err != nil {
			return nil, err
		}
		target := filepath.Join(dir, fill.Replace(strings.TrimSuffix(file.Name(), ".tmpl")))
		if err := writeChanged(target, []byte(fill.Replace(string(text)))); err != nil {
			return nil, err
		}
	}
	project, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return project, project.refreshSupport()
}

// nameFor returns the name of the plugin that a folder has room for.
func nameFor(dir string) (string, error) {
	const longest = 50
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return "", fmt.Errorf("%s is not empty; name a new folder", dir)
		}
	}
	folder, err := folderName(dir)
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(folder), "_"), "_")
	if err == nil && (name == "" || len(name) > longest) {
		err = fmt.Errorf("a plugin is named after its folder, and %q makes no name; use up to %d Latin letters and digits", folder, longest)
	}
	return name, err
}

// refreshSupport writes this version's SDK or declarations, if the project
// refers to them.
func (p *Project) refreshSupport() error {
	mentions := func(file, text string) bool {
		content, err := os.ReadFile(filepath.Join(p.Dir, file))
		return err == nil && bytes.Contains(content, []byte(text))
	}
	switch {
	case mentions("go.mod", "=> ./"+sdkFolder):
		return writeSDK(filepath.Join(p.Dir, sdkFolder))
	case mentions("jsconfig.json", `"`+declarationsFile+`"`):
		return writeChanged(filepath.Join(p.Dir, declarationsFile), declarations)
	}
	return nil
}

func writeSDK(dir string) error {
	files := map[string][]byte{filepath.Join(dir, "go.mod"): []byte("module cellarer\n\ngo 1.26\n")}
	err := fs.WalkDir(sdk.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "source.go" && !strings.HasSuffix(name, "_test.go") {
			files[filepath.Join(dir, "sdk", filepath.FromSlash(name))], err = sdk.Source.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := writeChanged(name, content); err != nil {
			return err
		}
	}
	// A file of another version could clash with this one's.
	return filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if _, current := files[name]; err == nil && !current && strings.HasSuffix(name, ".go") {
			return os.Remove(name)
		}
		return err
	})
}

// writeChanged leaves a file alone if it has the content already, so that
// whoever watches it sees no change.
func writeChanged(name string, content []byte) error {
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	return os.WriteFile(name, content, sourceMode)
}
