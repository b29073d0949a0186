package backup

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/flate"

	"cellarer/sdk/abi"
)

// archiveWriter writes beside its path, which has either the earlier file or the whole new one.
type archiveWriter struct {
	path string
	file *os.File
	zip  *zip.Writer
	at   time.Time
}

func createArchive(path string, at time.Time) (*archiveWriter, error) {
	if err := mayReplace(path); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-")
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	w := &archiveWriter{path: path, file: file, zip: zip.NewWriter(file), at: at}
	w.zip.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.DefaultCompression) })
	return w, nil
}

// mayReplace keeps a slip of the hand from putting a backup over the database itself.
func mayReplace(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		if info.Size() == 0 {
			return nil
		}
		if earlier, err := openArchive(path); err == nil {
			return earlier.Close()
		}
	}
	return abi.Errorf(abi.CodeConflict, "%s exists and is not a backup that this release can read", path).WithHint("name another file, or remove it")
}

func (w *archiveWriter) create(name string) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.at}
	header.SetMode(0o600)
	return w.zip.CreateHeader(header)
}

// add makes an entry of what write writes.
func (w *archiveWriter) add(name string, write func(io.Writer) error) (*Entry, error) {
	out, err := w.create(name)
	if err != nil {
		return nil, err
	}
	sum, size := sha256.New(), new(counter)
	if err := write(io.MultiWriter(out, sum, size)); err != nil {
		return nil, err
	}
	return &Entry{Name: name, Size: int64(*size), SHA256: hex.EncodeToString(sum.Sum(nil))}, nil
}

func (w *archiveWriter) addFile(name, path string) (*Entry, error) {
	return w.add(name, func(out io.Writer) error {
		in, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, in)
		return errors.Join(err, in.Close())
	})
}

func (w *archiveWriter) commit(manifest *Manifest) error {
	out, err := w.create(manifestName)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(manifest); err != nil {
		return err
	}
	if err := errors.Join(w.zip.Close(), w.file.Sync(), w.file.Close()); err != nil {
		return err
	}
	if err := os.Rename(w.file.Name(), w.path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(w.path))
	return nil
}

// discard removes what was written. After a commit there is nothing to remove.
func (w *archiveWriter) discard() {
	_ = w.file.Close()
	_ = os.Remove(w.file.Name())
}

// syncFolder makes a new name durable, on the systems that can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
