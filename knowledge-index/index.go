package knowledge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"slices"
	"sync"
)

// ErrDamaged says that an index's files were changed while it was open. The
// next Sync builds it again.
var ErrDamaged = errors.New("the index was damaged while it was open")

// Index is a searchable set of documents, kept in a folder of its own. It is
// safe for concurrent use, and several processes may open the same folder.
type Index struct {
	dir string

	mu      sync.Mutex
	current *snapshot
}

// Page names one document of an index.
type Page struct {
	Path  string
	Title string
}

// Open returns the index in dir, which need not exist until something is
// written. An index that is damaged or of another format opens as an empty one.
func Open(dir string) *Index {
	return &Index{dir: dir, current: loadSnapshot(dir, nil)}
}

// Close releases the files as soon as running searches end, and leaves the
// Index empty.
func (ix *Index) Close() { ix.show(&snapshot{manifest: emptyManifest()}) }

// Pages lists the documents in the order of their paths.
func (ix *Index) Pages() []Page {
	s := ix.acquire()
	defer s.release()
	pages := make([]Page, 0, len(s.Pages))
	for path, page := range s.Pages {
		pages = append(pages, Page{Path: path, Title: page.Title})
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(a.Path, b.Path) })
	return pages
}

// Document returns the document at path, or an error that is fs.ErrNotExist.
func (ix *Index) Document(path string) (*Document, error) {
	s := ix.acquire()
	defer s.release()
	page, ok := s.Pages[path]
	if !ok {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	var doc Document
	err := guardMapping(func() error {
		var decodeErr error
		err := s.segmentOf(page).visit(page.First, func(field string, value []byte) {
			if field == fieldDocument {
				decodeErr = json.Unmarshal(value, &doc)
			}
		})
		return errors.Join(err, decodeErr)
	})
	if err != nil {
		return nil, err
	}
	return &doc, nil
}

// acquire returns the current state, whose files stay open until its release.
func (ix *Index) acquire() *snapshot {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, seg := range ix.current.segments {
		seg.AddRef()
	}
	return ix.current
}

func (ix *Index) show(next *snapshot) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.current.release()
	ix.current = next
}

// guardMapping turns the fault of reading a mapped file that someone has cut
// short into ErrDamaged. Unguarded, it would end the process.
func guardMapping(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return read()
}
