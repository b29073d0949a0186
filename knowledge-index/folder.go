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

// stamp tells that a file has not changed, without reading it. The zero stamp
// tells nothing.
type stamp struct {
	Size     int64
	Modified int64
}

// listing is what a folder holds now.
type listing struct {
	stamps  map[string]stamp
	skipped []Skip
}

func listFolder(ctx context.Context, folder fs.FS, now time.Time) (*listing, error) {
	l := &listing{stamps: map[string]stamp{}}
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "." {
			return err
		}
		if err == nil {
			err = l.add(folder, path, entry, now)
		}
		if err != nil {
			l.skipped = append(l.skipped, Skip{Path: path, Reason: reasonOf(err)})
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return ctx.Err()
	})
	return l, err
}

// add returns the reason to skip an entry, if there is one.
func (l *listing) add(folder fs.FS, path string, entry fs.DirEntry, now time.Time) error {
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
	l.stamps[path] = stamp{}
	if modified := info.ModTime(); !modified.IsZero() && now.Sub(modified).Abs() > clockGrain {
		l.stamps[path] = stamp{Size: info.Size(), Modified: modified.UnixNano()}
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
