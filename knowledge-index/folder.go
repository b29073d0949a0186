package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"
)

// MaxFileBytes is the size of the largest file that Sync reads.
const MaxFileBytes = 4 << 20

// clockGrain is the coarsest step in which file systems record a change. A file
// written again within it may keep its time.
const clockGrain = 2 * time.Second

var errTooLarge = fmt.Errorf("larger than %d MB; split it into pages", MaxFileBytes>>20)

// Skip names a file or folder that was left out.
type Skip struct {
	Path   string
	Reason string
}

// Stamp tells that a file has not changed, without reading it. The zero Stamp
// tells nothing.
type Stamp struct {
	Size int64
	// Modified is a time, or any number that is new after each change.
	Modified int64
}

// Listing is the files that a folder, or any other store, holds now.
type Listing struct {
	Stamps  map[string]Stamp
	Skipped []Skip
	Read    func(path string) ([]byte, error)
}

// Skip notes why a path is left out.
func (l *Listing) Skip(path string, reason error) {
	l.Skipped = append(l.Skipped, Skip{Path: path, Reason: reasonOf(reason)})
}

// ListFolder lists the files that may be pages. Their times are compared with now.
func ListFolder(ctx context.Context, folder fs.FS, now time.Time) (*Listing, error) {
	l := &Listing{Stamps: map[string]Stamp{}, Read: func(path string) ([]byte, error) { return readFile(folder, path) }}
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "." {
			return err
		}
		if err == nil {
			err = l.add(folder, path, entry, now)
		}
		if err != nil {
			l.Skip(path, err)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return ctx.Err()
	})
	return l, err
}

// add returns the reason to skip an entry, if there is one.
func (l *Listing) add(folder fs.FS, path string, entry fs.DirEntry, now time.Time) error {
	switch name := entry.Name(); {
	case strings.HasPrefix(name, "."):
		return errors.New("hidden")
	case name == "node_modules":
		return errors.New("installed packages")
	case !utf8.ValidString(name):
		return errors.New("its name is not UTF-8; rename it")
	case entry.IsDir():
		return nil
	}
	info, err := describe(folder, path, entry)
	if err != nil {
		return err
	}
	if _, err := parserFor(path); err != nil {
		return err
	}
	l.Stamps[path] = Stamp{}
	if modified := info.ModTime(); !modified.IsZero() && now.Sub(modified).Abs() > clockGrain {
		l.Stamps[path] = Stamp{Size: info.Size(), Modified: modified.UnixNano()}
	}
	return nil
}

// describe returns the facts of a regular file, or of one that a link leads to.
func describe(folder fs.FS, path string, entry fs.DirEntry) (fs.FileInfo, error) {
	info, err := entry.Info()
	if entry.Type()&fs.ModeSymlink != 0 {
		if info, err = fs.Stat(folder, path); err != nil {
			return nil, errors.New("a link that is absolute, broken or leads out of the folder")
		}
	}
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("a link to a folder, whose pages are read at their own path")
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxFileBytes:
		return nil, errTooLarge
	}
	return info, nil
}

func readFile(folder fs.FS, path string) ([]byte, error) {
	file, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

func reasonOf(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}
