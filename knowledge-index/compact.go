package knowledge

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	scorch "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"
)

// compact merges the newest segments so that each one that stays is larger than
// all newer ones together, and mostly alive. That keeps their number, and how
// often a record is rewritten, logarithmic.
func (s *snapshot) compact(ctx context.Context, dir string) error {
	from, kept, newer := len(s.segments), uint64(0), uint64(0)
	for i, seg := range slices.Backward(s.segments) {
		live := seg.Count()
		if s.dropped[i] != nil {
			live -= s.dropped[i].GetCardinality()
		}
		if live <= newer || 2*live < seg.Count() {
			from, kept = i, live+newer
		}
		newer += live
	}
	if from == len(s.segments) {
		return nil
	}
	var replacement []*segment
	if kept > 0 {
		merged, err := s.merge(ctx, dir, from)
		if err != nil {
			return err
		}
		replacement = append(replacement, merged)
	}
	releaseAll(s.segments[from:])
	s.segments = append(s.segments[:from], replacement...)
	s.tally()
	return nil
}

// merge writes the live records of the segments from a position on as one
// segment, and points their pages at it.
func (s *snapshot) merge(ctx context.Context, dir string, from int) (*segment, error) {
	var sources []scorch.Segment
	for _, seg := range s.segments[from:] {
		sources = append(sources, seg.Segment)
	}
	cancelled := make(chan struct{})
	defer context.AfterFunc(ctx, func() { close(cancelled) })()
	file := newSegmentPath(dir)
	moved, _, err := new(zap.ZapPlugin).Merge(sources, s.dropped[from:], file, cancelled, nil)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	merged, err := openSegment(file, nil)
	if err != nil {
		return nil, err
	}
	for path, page := range s.Pages {
		if i := s.position(page.Segment); i >= from {
			page.Segment, page.First = merged.file.Name, moved[i-from][page.First]
			s.Pages[path] = page
		}
	}
	return merged, nil
}

// removeOtherSegments may fail: Windows keeps a file that another process has
// open, and a later update removes it.
func removeOtherSegments(dir string, keep []segmentFile) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) == segmentExtension && !slices.ContainsFunc(keep, func(f segmentFile) bool { return f.Name == name }) {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
}
