package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"cellarer/host/sandbox/rewrite"
)

// cacheLife is how long an entry that is not used is kept.
const cacheLife = 30 * 24 * time.Hour

// SharedCacheDir is an [Options.CacheDir] for hosts that last only for a test. It
// outlives them, as Go's build cache does; it is empty if the user has no place
// for one.
func SharedCacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "cellarer", "test")
}

// cache keeps each module's rewritten and compiled forms in a folder of its
// own, named by the module's digest.
type cache struct{ dir string }

// entry is one module's folder; empty where there is no cache.
type entry string

func (c cache) root() string { return filepath.Join(c.dir, "modules") }

func (c cache) entry(wasm []byte) entry {
	if c.dir == "" {
		return ""
	}
	digest := sha256.Sum256(wasm)
	return entry(filepath.Join(c.root(), hex.EncodeToString(digest[:])+"-"+rewrite.Version))
}

// prune removes what has not been used for a long time. Whatever it cannot
// remove is tried again after the next compilation.
func (c cache) prune(now time.Time) {
	entries, _ := os.ReadDir(c.root())
	for _, e := range entries {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > cacheLife {
			_ = os.RemoveAll(filepath.Join(c.root(), e.Name()))
		}
	}
}

func (e entry) file() string { return filepath.Join(string(e), "rewritten") }

// read returns the rewritten module, if it is there and whole.
func (e entry) read() ([]byte, bool) {
	if e == "" {
		return nil, false
	}
	data, err := os.ReadFile(e.file())
	if err != nil || len(data) < sha256.Size {
		return nil, false
	}
	rewritten := data[sha256.Size:]
	if sha256.Sum256(rewritten) != [sha256.Size]byte(data) {
		return nil, false
	}
	now := time.Now()
	_ = os.Chtimes(string(e), now, now) // at worst it is pruned and made again
	return rewritten, true
}

// write keeps the rewritten module behind its digest, so that a torn write is
// only a miss.
func (e entry) write(rewritten []byte) error {
	digest := sha256.Sum256(rewritten)
	return os.WriteFile(e.file(), append(digest[:], rewritten...), 0o600)
}

// writable returns the entry if files can be made in it, and else no entry: a
// server whose cache is full or read-only starts slowly, but it starts.
func (e entry) writable() entry {
	if e == "" || os.MkdirAll(string(e), 0o700) != nil {
		return ""
	}
	probe, err := os.CreateTemp(string(e), "probe")
	if err != nil || errors.Join(probe.Close(), os.Remove(probe.Name())) != nil {
		return ""
	}
	return e
}

func (e entry) remove() {
	if e != "" {
		_ = os.RemoveAll(string(e)) // what stays is found unusable again
	}
}
