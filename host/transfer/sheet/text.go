package sheet

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cellarer/sdk/abi"
)

const (
	// delimiters are in the order that settles a tie. The comma comes last
	// because files with the others are full of decimal commas.
	delimiters = "\t;|,"
	sampleSize = 1 << 20
	sampleRows = 200
)

// delimiterLine is how a file tells Excel its delimiter.
var delimiterLine = regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[\r\n]`)

// textSource is a CSV or TSV file.
type textSource struct {
	content   *io.SectionReader
	encoding  encoding.Encoding
	delimiter byte
	// declared says that the first line names the delimiter.
	declared bool
}

func (f *File) openText(content *io.SectionReader, options Options) error {
	// UTF-8 passes as it is, so that the splitter can name the row of a wrong byte.
	s := &textSource{content: content, encoding: encoding.Nop}
	if options.Encoding != "" {
		named, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return abi.Errorf(abi.CodeInvalid, "no encoding %q", options.Encoding).WithHint("use a name such as utf-8, windows-1250, windows-1252 or shift_jis")
		}
		if named != unicode.UTF8 {
			s.encoding = named
		}
	}
	sample, err := io.ReadAll(io.LimitReader(s.decode(io.NewSectionReader(content, 0, content.Size())), sampleSize))
	if err != nil {
		return err
	}
	declaration := delimiterLine.FindSubmatch(sample)
	switch s.declared = declaration != nil; {
	case options.Delimiter != 0:
		s.delimiter = options.Delimiter
	case s.declared:
		s.delimiter = declaration[1][0]
	default:
		s.delimiter = findDelimiter(sample)
	}
	f.source, f.Delimiter = s, s.delimiter
	return nil
}

func (s *textSource) decode(raw io.Reader) io.Reader {
	return transform.NewReader(raw, unicode.BOMOverride(s.encoding.NewDecoder()))
}

func (s *textSource) open() (io.ReadCloser, int64, error) {
	return io.NopCloser(io.NewSectionReader(s.content, 0, s.content.Size())), s.content.Size(), nil
}

func (s *textSource) rows(raw io.Reader) func() (Row, error) {
	rows := newSplitter(s.decode(raw), s.delimiter)
	return func() (Row, error) {
		row, err := rows.next()
		if s.declared && row.Number == 1 {
			return Row{}, err
		}
		return row, err
	}
}

// findDelimiter returns the delimiter under which the rows are most alike in
// width. For a file of one column it returns the tab.
func findDelimiter(sample []byte) byte {
	best, bestScore := delimiters[0], 0.0
	for _, delimiter := range []byte(delimiters) {
		if score := evenness(sample, delimiter); score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// evenness is the share of the rows that have the commonest width above one,
// less those that stay in one piece below the first of them.
func evenness(sample []byte, delimiter byte) float64 {
	rows := newSplitter(bytes.NewReader(sample), delimiter)
	var widths []int
	counts, commonest := map[int]int{}, 0
	for row, err := rows.next(); err == nil && len(widths) < sampleRows; row, err = rows.next() {
		if len(row.Cells) == 0 {
			continue
		}
		widths = append(widths, row.Width)
		if counts[row.Width]++; row.Width > 1 && counts[row.Width] >= counts[commonest] {
			commonest = row.Width
		}
	}
	score := counts[commonest]
	for _, width := range widths[slices.Index(widths, commonest)+1:] {
		if width == 1 {
			score--
		}
	}
	return float64(score) / float64(max(1, len(widths)))
}
