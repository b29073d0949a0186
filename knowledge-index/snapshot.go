package knowledge

import (
	"path/filepath"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// snapshot is one state of an index. Once an Index shows it, it never changes.
type snapshot struct {
	*manifest
	segments []*segment
	// dropped holds, for each segment, the records of pages that are gone, or
	// nil if there are none.
	dropped         []*roaring.Bitmap
	passages, words int
}

// loadSnapshot reads the state on disk, sharing segments that are open already.
// What cannot be read, for whatever reason, is an empty index.
func loadSnapshot(dir string, open []*segment) *snapshot {
	m, err := readManifest(dir)
	if err != nil {
		return &snapshot{manifest: emptyManifest()}
	}
	s := &snapshot{manifest: m}
	for _, file := range m.Segments {
		seg, err := shareOrOpen(dir, file, open)
		if err != nil {
			s.release()
			return &snapshot{manifest: emptyManifest()}
		}
		s.segments = append(s.segments, seg)
	}
	s.tally()
	return s
}

func shareOrOpen(dir string, file segmentFile, open []*segment) (*segment, error) {
	for _, seg := range open {
		if seg.file == file && seg.untouched() {
			seg.AddRef()
			return seg, nil
		}
	}
	return openSegment(filepath.Join(dir, file.Name), &file.Checksum)
}

// tally works out what follows from the pages.
func (s *snapshot) tally() {
	s.passages, s.words = 0, 0
	s.dropped = make([]*roaring.Bitmap, len(s.segments))
	for i := range s.dropped {
		s.dropped[i] = roaring.New()
	}
	for _, page := range s.Pages {
		s.passages += int(page.Passages)
		s.words += page.Words
		s.dropped[s.position(page.Segment)].AddRange(page.First, page.First+1+page.Passages)
	}
	for i, seg := range s.segments {
		if s.dropped[i].Flip(0, seg.Count()); s.dropped[i].IsEmpty() {
			s.dropped[i] = nil
		}
	}
}

func (s *snapshot) position(segmentName string) int {
	return slices.IndexFunc(s.segments, func(seg *segment) bool { return seg.file.Name == segmentName })
}

func (s *snapshot) segmentOf(page pageEntry) *segment { return s.segments[s.position(page.Segment)] }

func (s *snapshot) untouched() bool {
	return !slices.ContainsFunc(s.segments, func(seg *segment) bool { return !seg.untouched() })
}

func (s *snapshot) release() { releaseAll(s.segments) }
