package sheet

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"cellarer/sdk/abi"
)

// Options say how to read a file. What is left empty is taken from the file.
type Options struct {
	// Sheet names the sheet of a workbook.
	Sheet string
	// LikelySheet is taken where Sheet is empty and several sheets hold a table.
	LikelySheet string
	Delimiter   byte
	// Encoding is that of a text file without a byte-order mark. The default is UTF-8.
	Encoding string
}

// File is a table in a file. It can be read many times.
type File struct {
	// Name is that of the sheet, or of the file if the sheet has none of its own.
	Name string
	// Sheet is the sheet that is read, and empty for a text file.
	Sheet string
	// Delimiter is zero for a workbook.
	Delimiter byte

	source  source
	closers []io.Closer
	meter   *meter
}

// source is one format's way through a table.
type source interface {
	// open returns the table's bytes and their number.
	open() (io.ReadCloser, int64, error)
	// rows returns a function that gives the next row, blank ones too, and then io.EOF.
	rows(io.Reader) func() (Row, error)
}

// Open opens a CSV, TSV or XLSX file, which it tells apart by their content.
func Open(path string, options Options) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, abi.Errorf(abi.CodeInvalid, "%s is not a plain file", path).WithHint("it is read twice, so save a pipe's output first")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), closers: []io.Closer{file}}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		err = f.recognize(io.NewSectionReader(file, 0, size), options)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) recognize(content *io.SectionReader, options Options) error {
	magic, err := io.ReadAll(io.NewSectionReader(content, 0, 4))
	switch {
	case err != nil:
		return err
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		return f.openWorkbook(content, options)
	case bytes.Equal(magic, []byte("\xd0\xcf\x11\xe0")):
		return abi.Errorf(abi.CodeInvalid, "the file is an old XLS workbook, or one with a password").WithHint("save it as XLSX without a password, or as CSV")
	case options.Sheet != "":
		return abi.Errorf(abi.CodeInvalid, "a text file has no sheets").WithHint("leave out --sheet")
	default:
		return f.openText(content, options)
	}
}

// Rows reads the table from its start, leaving out blank rows. It ends after an error.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		content, size, err := f.source.open()
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer content.Close()
		f.meter = &meter{reader: content, size: size}
		next := f.source.rows(f.meter)
		for {
			row, err := next()
			if errors.Is(err, io.EOF) {
				return
			}
			if (err != nil || len(row.Cells) > 0) && (!yield(row, err) || err != nil) {
				return
			}
		}
	}
}

// Progress is the share of the table that the present reading has passed, from 0 to 1.
func (f *File) Progress() float64 { return float64(f.meter.read) / float64(max(1, f.meter.size)) }

// Close closes the file and removes what was kept on disk for it.
func (f *File) Close() error {
	var err error
	for _, closer := range f.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// meter counts the bytes that are read.
type meter struct {
	reader     io.Reader
	read, size int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.reader.Read(p)
	m.read += int64(n)
	return n, err
}
