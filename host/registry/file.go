package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cellarer/host/sandbox"
	"cellarer/host/signing"
	"cellarer/sdk/abi"
)

// File is a plugin as it is passed around.
type File struct {
	// Name ends in .js or .mjs for a script. Anything else is a module.
	Name    string
	Content []byte
	// Origin is the pinned OCI reference that it came from, if any.
	Origin string
}

// JavaScript reports whether the file is a script.
func (f File) JavaScript() bool {
	return slices.Contains([]string{".js", ".mjs"}, strings.ToLower(filepath.Ext(f.Name)))
}

// WithManifest returns a module that was built for Extism as a plugin in one
// file. A signature does not carry over, since it did not cover the manifest.
func (f File) WithManifest(manifest []byte) (File, error) {
	if f.JavaScript() {
		return f, abi.Errorf(abi.CodeInvalid, "a script holds its own manifest").WithHint("only a module that was built for Extism takes one")
	}
	content, _, err := signing.Verify(f.Content)
	if err == nil {
		f.Content, err = sandbox.WithManifest(content, manifest)
	}
	return f, err
}

// Examine checks a file as an install would, and describes it.
func (r *Registry) Examine(ctx context.Context, file File) (*Release, error) {
	rel, _, err := r.examine(ctx, file)
	return rel, err
}

// examine also returns the file's content without its signature.
func (r *Registry) examine(ctx context.Context, file File) (*Release, []byte, error) {
	content, signer, err := signing.Verify(file.Content)
	if err != nil {
		return nil, nil, err
	}
	rel := &Release{
		Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(file.Content)), FileName: filepath.Base(file.Name), JavaScript: file.JavaScript(),
		Origin: file.Origin, Signer: signer, InstalledAt: r.opts.Now().UTC(),
	}
	module := r.opts.Sandbox.Module(sandbox.Source{
		Name: rel.FileName, JavaScript: rel.JavaScript, Read: func(context.Context) ([]byte, error) { return content, nil },
	})
	defer module.Release()
	if rel.Manifest, err = module.Manifest(ctx); err != nil {
		return nil, nil, err
	}
	return rel, content, Check(rel.Manifest)
}
