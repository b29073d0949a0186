package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"cellarer/sdk/abi"
)

// end stands for the byte after the last.
const end = -1

// splitter splits delimited text into rows. It reads RFC 4180, and also what
// people type: any line ends, spaces around cells, and quotes within a cell
// that is not quoted.
type splitter struct {
	reader    *bufio.Reader
	delimiter int
	// c is the byte at hand, and err why it is end.
	c    int
	err  error
	line int
	// size counts the bytes of the row at hand.
	size int
	text []byte
}

func newSplitter(reader io.Reader, delimiter byte) *splitter {
	s := &splitter{reader: bufio.NewReaderSize(reader, 64<<10), delimiter: int(delimiter), line: 1}
	s.advance()
	return s
}

func (s *splitter) advance() {
	b, err := s.reader.ReadByte()
	if s.c == '\n' || s.c == '\r' && b != '\n' {
		s.line++
	}
	if s.size++; s.size > MaxRowSize {
		err = bufio.ErrTooLong
	}
	if s.c, s.err = int(b), err; err != nil {
		s.c = end
	}
}

func (s *splitter) skipSpaces() (spaces int) {
	for ; s.c == ' '; spaces++ {
		s.advance()
	}
	return spaces
}

func (s *splitter) atCellEnd() bool {
	return s.c == s.delimiter || s.c == '\n' || s.c == '\r' || s.c == end
}

func (s *splitter) next() (Row, error) {
	if s.c == end {
		return Row{}, s.err
	}
	row := Row{Number: s.line, Cells: make([]Cell, 0, 8)}
	s.size = 0
	for more := true; more; row.Width++ {
		cell, err := s.cell(row.Number)
		if err == nil {
			err = row.set(row.Width, cell)
		}
		if err != nil {
			return row, err
		}
		if more = s.c == s.delimiter; more {
			s.advance()
		}
	}
	s.endLine(row)
	return row, nil
}

// endLine passes a line end. A file whose lines end in CR LF has most likely
// had the line ends within its cells changed to that too, which is undone.
func (s *splitter) endLine(row Row) {
	first := s.c
	if s.size = 0; first != end {
		s.advance()
	}
	if first == '\r' && s.c == '\n' {
		s.advance()
		for i, cell := range row.Cells {
			row.Cells[i].Text = strings.ReplaceAll(cell.Text, "\r\n", "\n")
		}
	}
}

func (s *splitter) cell(row int) (Cell, error) {
	s.text = s.text[:0]
	s.skipSpaces()
	quoted := false
	var err error
	if s.c == '"' {
		quoted, err = s.readQuoted(row)
	}
	for ; err == nil && !s.atCellEnd(); s.advance() {
		s.text = append(s.text, byte(s.c))
	}
	switch {
	case errors.Is(s.err, bufio.ErrTooLong):
		return Cell{}, abi.Errorf(abi.CodeLimit, "row %d is longer than %d MiB", row, MaxRowSize>>20).WithHint("look there for a quote that is not closed")
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return Cell{}, s.err
	case bytes.IndexByte(s.text, 0) >= 0:
		return Cell{}, RowError(row, "it holds a NUL byte, which text cannot").WithHint("if the file is UTF-16, pass --encoding utf-16le or utf-16be")
	case !utf8.Valid(s.text):
		return Cell{}, RowError(row, "%.40q is not UTF-8", s.text).
			WithHint("name the file's encoding, as in --encoding windows-1252 (Western) or windows-1250 (Central European)")
	}
	return textCell(string(s.text), quoted), err
}

// readQuoted reads from an opening quote to the closing one. If more text
// follows, as in `"Weird" Al`, the quotes were a part of the text.
func (s *splitter) readQuoted(row int) (quoted bool, err error) {
	for s.advance(); ; s.advance() {
		if s.c == end {
			return false, RowError(row, "a quote is opened and never closed").WithHint("close it, and double any quote within the cell")
		}
		if s.c == '"' {
			if s.advance(); s.c != '"' {
				break
			}
		}
		s.text = append(s.text, byte(s.c))
	}
	spaces := s.skipSpaces()
	if s.atCellEnd() {
		return true, nil
	}
	if bytes.ContainsAny(s.text, "\"\\\r\n"+string(rune(s.delimiter))) {
		return false, RowError(row, "text follows the quote that closes %.40q", s.text).WithHint("double any quote within a quoted cell, or name the --delimiter")
	}
	s.text = []byte(`"` + string(s.text) + `"` + strings.Repeat(" ", spaces))
	return false, nil
}

func textCell(text string, quoted bool) Cell {
	cell := Cell{Quoted, text}
	if !quoted {
		cell = TypedCell(text)
	}
	if rest, ok := strings.CutPrefix(cell.Text, "'"); ok && needsGuard(rest) {
		return Cell{Text, rest}
	}
	// ="007" is how programs make Excel keep a code as text.
	if rest, ok := strings.CutPrefix(cell.Text, `="`); ok && rest != "" && strings.IndexByte(rest, '"') == len(rest)-1 {
		return Cell{Text, rest[:len(rest)-1]}
	}
	return cell
}
