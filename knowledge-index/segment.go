package knowledge

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	index "github.com/blevesearch/bleve_index_api"
	zap "github.com/blevesearch/zapx/v17"
)

const segmentExtension = ".zap"

// segment is an open file of records, mapped into memory and counted by
// AddRef and DecRef.
type segment struct {
	*zap.Segment
	file segmentFile
	info fs.FileInfo
}

func newSegmentPath(dir string) string { return filepath.Join(dir, rand.Text()+segmentExtension) }

func writeSegment(dir string, records []index.Document) (*segment, error) {
	built, _, err := new(zap.ZapPlugin).New(records)
	if err != nil {
		return nil, err
	}
	defer built.Close()
	path := newSegmentPath(dir)
	if err := built.(*zap.SegmentBase).Persist(path); err != nil {
		return nil, err
	}
	return openSegment(path, nil)
}

// openSegment refuses a file whose checksum is not the expected one, if one is
// given: bleve trusts the offsets that it reads.
func openSegment(path string, expected *uint32) (*segment, error) {
	checksum, info, err := checksumOf(path)
	if err != nil {
		return nil, err
	}
	if expected != nil && checksum != *expected {
		return nil, fmt.Errorf("%s fails its checksum", path)
	}
	opened, err := new(zap.ZapPlugin).Open(path)
	if err != nil {
		return nil, err
	}
	return &segment{Segment: opened.(*zap.Segment), file: segmentFile{Name: filepath.Base(path), Checksum: checksum}, info: info}, nil
}

func checksumOf(path string) (uint32, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, nil, err
	}
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return hash.Sum32(), info, err
}

// untouched reports whether the file is still there as it was opened.
func (s *segment) untouched() bool {
	now, err := os.Stat(s.Path())
	return err == nil && now.Size() == s.info.Size() && now.ModTime().Equal(s.info.ModTime())
}

// visit shows each stored field of a record. A value lasts only for the call.
func (s *segment) visit(record uint64, visitor func(field string, value []byte)) error {
	return s.VisitStoredFields(record, func(field string, _ byte, value []byte, _ []uint64) bool {
		visitor(field, value)
		return true
	})
}

func (s *segment) readProfile(record uint64, p *profile) error {
	p.reset()
	return s.visit(record, p.add)
}

func releaseAll(segments []*segment) {
	for _, s := range segments {
		_ = s.DecRef() // Nothing was written through the mapping, so nothing is lost.
	}
}
