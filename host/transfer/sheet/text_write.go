package sheet

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var likeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

// Writer writes rows of Blank, Text, Number, Boolean and Date cells.
type Writer interface {
	Write(cells []Cell) error
	// Flush completes the file. Nothing may be written after it.
	Flush() error
}

// TextStyle says how a text file is spelled.
type TextStyle struct {
	Delimiter    byte
	DecimalComma bool
	// ByteOrderMark tells Excel that the file is UTF-8.
	ByteOrderMark bool
}

type textWriter struct {
	out   *bufio.Writer
	style TextStyle
	// special holds the characters that need quotes: those that a reader may take for a delimiter too.
	special string
	line    []byte
}

// NewTextWriter returns a writer of CSV or TSV. Text that a spreadsheet would
// take for a formula gets an apostrophe before it, which reading takes off.
func NewTextWriter(out io.Writer, style TextStyle) Writer {
	w := &textWriter{out: bufio.NewWriterSize(out, 64<<10), style: style, special: "\"\r\n" + delimiters + string(rune(style.Delimiter))}
	if style.ByteOrderMark {
		w.line = []byte("\ufeff")
	}
	return w
}

func (w *textWriter) Write(cells []Cell) error {
	for i, cell := range cells {
		if i > 0 {
			w.line = append(w.line, w.style.Delimiter)
		}
		text, quote := w.spell(cell)
		if quote {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		w.line = append(w.line, text...)
	}
	_, err := w.out.Write(append(w.line, '\n'))
	w.line = w.line[:0]
	return err
}

func (w *textWriter) spell(cell Cell) (text string, quote bool) {
	text = cell.Text
	if cell.Kind == Number {
		text = w.spellNumber(text)
	}
	if cell.Kind != Text {
		return text, strings.IndexByte(text, w.style.Delimiter) >= 0
	}
	if needsGuard(text) {
		text = "'" + text
	}
	return text, text == "" || text != strings.TrimSpace(text) || strings.ContainsAny(text, w.special) || strings.HasPrefix(text, "\ufeff")
}

func (w *textWriter) spellNumber(text string) string {
	// Only between commas is 1.234 sure to be read with a decimal point. 1.2340 is so anywhere.
	if (w.style.Delimiter != ',' || w.style.DecimalComma) && likeThousands.MatchString(text) {
		text += "0"
	}
	if w.style.DecimalComma {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

func (w *textWriter) Flush() error { return w.out.Flush() }

// needsGuard reports whether text would start a formula, or would be taken for
// such text with its guard already on. East Asian spreadsheets take the
// full-width signs too.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	return strings.ContainsRune("=+-@\uff1d\uff0b\uff0d\uff20", first) || strings.IndexAny(text, "\t\r") == 0
}
