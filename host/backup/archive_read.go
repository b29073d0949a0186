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

	"cellarer/sdk/abi"
)

// archive is an open backup, of a format that this release reads.
type archive struct {
	Manifest

	path string
	zip  *zip.ReadCloser
}

func openArchive(path string) (*archive, error) {
	reader, err := zip.OpenReader(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, failure.Err)
	} else if err != nil {
		return nil, abi.Errorf(abi.CodeInvalid, "%s is not a Cellarer backup, or is cut short or damaged", path).WithHint("copy it again, or use an earlier one")
	}
	a := &archive{path: path, zip: reader}
	if err := a.readManifest(); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *archive) Close() error { return a.zip.Close() }

func (a *archive) damaged(name string, cause error) error {
	return abi.Errorf(abi.CodeInvalid, "%s is damaged: %s: %v", a.path, name, cause).WithHint("copy it again, or use an earlier backup")
}

func (a *archive) readManifest() error {
	in, err := a.zip.Open(manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return abi.Errorf(abi.CodeInvalid, "%s is not a Cellarer backup, or is damaged: it has no %s", a.path, manifestName)
	} else if err != nil {
		return a.damaged(manifestName, err)
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, largestManifest))
	if err != nil {
		return a.damaged(manifestName, err)
	}
	// A later format may give every other field another shape.
	var head struct{ Format int }
	if json.Unmarshal(text, &head) == nil && head.Format > Format {
		return abi.Errorf(abi.CodeInvalid, "%s has format %d, and this release reads up to %d", a.path, head.Format, Format).WithHint("install a newer Cellarer")
	}
	if err := json.Unmarshal(text, &a.Manifest); err != nil {
		return a.damaged(manifestName, err)
	}
	if a.Format < 1 || !a.Home && len(a.Databases) != 1 {
		return a.damaged(manifestName, errors.New("it is incomplete"))
	}
	return nil
}

// extract writes an entry to a new private file, and checks it.
func (a *archive) extract(entry Entry, path string) error {
	in, err := a.zip.Open(entry.Name)
	if err != nil {
		return a.damaged(entry.Name, err)
	}
	defer in.Close()
	out, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(out, sum), io.LimitReader(in, entry.Size+1))
	err = errors.Join(err, out.Close())
	switch _, ofDisk := errors.AsType[*fs.PathError](err); {
	case ofDisk:
		return fmt.Errorf("cannot unpack the backup: %w", err)
	case err != nil:
		return a.damaged(entry.Name, err)
	case size != entry.Size || hex.EncodeToString(sum.Sum(nil)) != entry.SHA256:
		return a.damaged(entry.Name, errors.New("it does not match its checksum"))
	}
	return nil
}
