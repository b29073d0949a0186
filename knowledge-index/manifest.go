package knowledge

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const (
	manifestName = "manifest"
	// format must rise with every change to parsing, analysis or the files'
	// layout, so that indexes written before it are built again.
	format = 1
)

// manifest says what an index holds. Replacing its file commits a change.
type manifest struct {
	Format   int
	Segments []segmentFile // oldest first
	Pages    map[string]pageEntry
	// Files are those that Sync has read, whether they became pages or not.
	Files  map[string]fileEntry
	Census census
}

type segmentFile struct {
	Name     string
	Checksum uint32
}

// pageEntry finds a page's records: the document's at First, and then those of
// its passages.
type pageEntry struct {
	Title    string
	Segment  string
	First    uint64
	Passages uint64
	Words    int
}

func emptyManifest() *manifest {
	return &manifest{Format: format, Pages: map[string]pageEntry{}, Files: map[string]fileEntry{}}
}

func readManifest(dir string) (*manifest, error) {
	packed, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return nil, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// Reading to the end checks gzip's checksum before anything is decoded.
	encoded, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	m := emptyManifest()
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(m); err != nil {
		return nil, err
	}
	if m.Format != format {
		return nil, fmt.Errorf("the index has format %d, not %d", m.Format, format)
	}
	return m, nil
}

// write replaces the file in one step. It does not wait for the disk: what a
// crash tears fails its checksum and is built again.
func (m *manifest) write(dir string) error {
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(packer).Encode(m), packer.Close()); err != nil {
		return err
	}
	path := filepath.Join(dir, manifestName)
	if err := os.WriteFile(path+".new", packed.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
