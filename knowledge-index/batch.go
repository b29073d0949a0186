package knowledge

import (
	"context"
	"os"
	"path/filepath"
	"time"

	index "github.com/blevesearch/bleve_index_api"
	"github.com/gofrs/flock"

	"cellarer/knowledge-index/internal/analysis"
)

const (
	lockName  = "lock"
	lockRetry = 20 * time.Millisecond
	// flushTerms bounds the memory of a batch: about so many terms wait before
	// they are written as a segment.
	flushTerms = 120_000
	// recordTerms is what a record's own weight comes to, in terms.
	recordTerms = 20
)

// Batch is a change to an index that searches see all at once.
type Batch struct {
	dir      string
	state    *snapshot
	analyzer analysis.Analyzer
	census   censusTaker
	profile  profile

	// The records that are in no segment yet, and their pages.
	records []index.Document
	waiting map[string]pageEntry
	terms   int
}

// Update applies what change does to its batch, or nothing if it fails. It
// waits for other writers, in this process or another, and builds on their work.
func (ix *Index) Update(ctx context.Context, change func(*Batch) error) error {
	if err := os.MkdirAll(ix.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(ix.dir, lockName))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer lock.Close()

	shown := ix.acquire()
	b := newBatch(ix.dir, loadSnapshot(ix.dir, shown.segments))
	shown.release()
	committed := b.state.Segments
	defer func() { removeOtherSegments(ix.dir, committed) }()

	err := change(b)
	if err == nil {
		err = b.commit(ctx)
	}
	if err != nil {
		b.state.release()
		return err
	}
	committed = b.state.Segments
	ix.show(b.state)
	return nil
}

func newBatch(dir string, state *snapshot) *Batch {
	if state.Census == nil {
		state.Census = make(census, censusSize)
	}
	return &Batch{dir: dir, state: state, census: censusTaker{census: state.Census}, waiting: map[string]pageEntry{}}
}

// Put adds a document, in place of any with the same path.
func (b *Batch) Put(doc *Document) error {
	if err := b.Delete(doc.Path); err != nil {
		return err
	}
	record, err := documentRecord(doc)
	if err != nil {
		return err
	}
	page := pageEntry{Title: doc.Title, First: uint64(len(b.records))}
	b.records = append(b.records, record)
	for psg := range passagesOf(doc, &b.analyzer) {
		b.records = append(b.records, passageRecord(doc.Path, psg, &b.profile))
		b.census.count(&b.profile, +1)
		b.terms += recordTerms + len(psg.head) + len(psg.body)
		page.Passages++
		page.Words += b.profile.length
	}
	b.waiting[doc.Path] = page
	if b.terms < flushTerms {
		return nil
	}
	return b.flush()
}

// Delete removes the document at path, if there is one.
func (b *Batch) Delete(path string) error {
	if _, ok := b.waiting[path]; ok {
		if err := b.flush(); err != nil {
			return err
		}
	}
	page, ok := b.state.Pages[path]
	if !ok {
		return nil
	}
	delete(b.state.Pages, path)
	for i := range page.Passages {
		if err := b.state.segmentOf(page).readProfile(page.First+1+i, &b.profile); err != nil {
			return err
		}
		b.census.count(&b.profile, -1)
	}
	return nil
}

func (b *Batch) flush() error {
	if len(b.records) == 0 {
		return nil
	}
	seg, err := writeSegment(b.dir, b.records)
	if err != nil {
		return err
	}
	b.state.segments = append(b.state.segments, seg)
	for path, page := range b.waiting {
		page.Segment = seg.file.Name
		b.state.Pages[path] = page
	}
	clear(b.waiting)
	b.records, b.terms = nil, 0
	return nil
}

func (b *Batch) commit(ctx context.Context) error {
	if err := b.flush(); err != nil {
		return err
	}
	b.state.tally()
	if err := b.state.compact(ctx, b.dir); err != nil {
		return err
	}
	b.state.Segments = make([]segmentFile, len(b.state.segments))
	for i, seg := range b.state.segments {
		b.state.Segments[i] = seg.file
	}
	return b.state.write(b.dir)
}
