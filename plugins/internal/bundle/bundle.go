// Package bundle says what the committed modules were built from. Paths are
// relative to the folder plugins.
package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cellarer/host/authoring/gobuild"
)

// Module is the folder of a main package that is committed in compiled form.
type Module string

// The modules.
const (
	Builtin    Module = "builtin"
	JavaScript Module = "javascript"
)

// Stamp is what a module was built from.
type Stamp struct {
	// Source is a digest of its files and the versions of its libraries.
	Source string
	// Go is the release that compiled it.
	Go string
}

const stampFormat = "source %s\ncompiler %s\n"

// File is where the compressed module lies.
func (m Module) File() string { return filepath.Join("bundle", string(m)+".wasm.zst") }

func (m Module) stampFile() string { return filepath.Join("bundle", string(m)+".stamp") }

// Recorded returns the stamp of the committed module.
func (m Module) Recorded() (Stamp, error) {
	var stamp Stamp
	data, err := os.ReadFile(m.stampFile())
	if err == nil {
		_, err = fmt.Sscanf(string(unixLines(data)), stampFormat, &stamp.Source, &stamp.Go)
	}
	return stamp, err
}

// Record keeps the stamp of a module that has just been built.
func (m Module) Record(stamp Stamp) error {
	return os.WriteFile(m.stampFile(), fmt.Appendf(nil, stampFormat, stamp.Source, stamp.Go), 0o644)
}

// inputs prints, for each package outside the standard library, its library's
// version or else its files.
const inputs = `{{if not .Standard}}{{if .Module.Main}}` +
	`{{range .GoFiles}}{{$.ImportPath}}/{{.}}|{{$.Dir}}/{{.}}` + "\n" + `{{end}}` +
	`{{range .EmbedFiles}}{{$.ImportPath}}/{{.}}|{{$.Dir}}/{{.}}` + "\n" + `{{end}}` +
	`{{else}}{{.ImportPath}}@{{.Module.Version}}{{end}}{{end}}`

// Current returns the stamp that the module would get if it were built now.
func (m Module) Current(ctx context.Context) (Stamp, error) {
	list, err := gobuild.Go(ctx, string(m), "list", "-deps", "-f", inputs)
	if err != nil {
		return Stamp{}, err
	}
	digest := sha256.New()
	for line := range strings.Lines(string(list)) {
		name, path, isFile := strings.Cut(strings.TrimSpace(line), "|")
		var content []byte
		if isFile {
			if content, err = os.ReadFile(path); err != nil {
				return Stamp{}, err
			}
		}
		fmt.Fprintf(digest, "%s %x\n", name, sha256.Sum256(unixLines(content)))
	}
	release, err := gobuild.Go(ctx, string(m), "env", "GOVERSION")
	return Stamp{Source: fmt.Sprintf("%x", digest.Sum(nil)), Go: strings.Join(strings.Fields(string(release)), "+")}, err
}

// unixLines undoes what git may do to a checkout on Windows.
func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
