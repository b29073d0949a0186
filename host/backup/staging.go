package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cellarer/host"
	"cellarer/host/vault"
)

// staging is a home of its own for a backup's catalog, and holds the files on their way in
// or out. It lies in the real home, which is private, and on a disk where /tmp may be memory.
type staging struct {
	*host.Host

	folder string
}

func newStaging(h *host.Host) (*staging, error) {
	folder, err := os.MkdirTemp(h.Home, "staging-")
	return &staging{folder: folder}, err
}

func (s *staging) path(name string) string { return filepath.Join(s.folder, name) }

// open makes the catalog, or migrates the one that is there. It has the key of h.
func (s *staging) open(ctx context.Context, h *host.Host) (err error) {
	key, err := keyOf(h)
	if err == nil {
		s.Host, err = host.Open(ctx, host.Options{Home: s.folder, SecretKey: key, ModuleCache: h.ModuleCache, Logger: h.Logger, Now: h.Now})
	}
	return err
}

// keyOf returns the key of a host's secrets, which is empty while it has none.
func keyOf(h *host.Host) (string, error) {
	if h.SecretKey != "" {
		return h.SecretKey, nil
	}
	key, err := os.ReadFile(filepath.Join(h.Home, vault.KeyFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(key), err
}

func (s *staging) remove() (err error) {
	if s.Host != nil {
		err = s.Close()
	}
	return errors.Join(err, os.RemoveAll(s.folder))
}
