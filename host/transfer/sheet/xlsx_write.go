package sheet

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"embed"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"cellarer/sdk/abi"
)

// What a spreadsheet can hold.
const (
	maxSheetRows  = 1 << 20
	maxCellLength = 1<<15 - 1
	maxNameLength = 31
)

// The styles of blank/styles.xml.
const (
	plainStyle = iota
	textStyle
	dateStyle
	dateTimeStyle
)

// blank holds the parts of a workbook that is still without rows.
//
//go:embed blank
var blank embed.FS

var (
	notInSheetName = regexp.MustCompile(`[\[\]:\\/?*'\p{C}\x{10000}-\x{10ffff}]`)
	// needsEscape matches what XML cannot hold, and what would be read as an escape.
	needsEscape = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)
	// xmlText keeps a carriage return, which an XML reader would turn into a line feed.
	xmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;")
)

type workbookWriter struct {
	archive *zip.Writer
	// sheet keeps its first error, which the end of each row reports.
	sheet *bufio.Writer
	rows  int
}

// NewWorkbookWriter returns a writer of an XLSX file with one sheet, whose first
// row stays in view. Text is formatted as text, so it is no formula even after
// an edit. What a spreadsheet would round or shift is written as plain strings.
func NewWorkbookWriter(out io.Writer, name string) (Writer, error) {
	w := &workbookWriter{archive: zip.NewWriter(out)}
	// The usual level would take half of an export's time.
	w.archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	name = xmlText.Replace(fmt.Sprintf("%.*s", maxNameLength, notInSheetName.ReplaceAllString(name, "_")))
	// The sheet comes last, and stays open for its rows.
	for _, part := range [][2]string{
		{"types.xml", "[Content_Types].xml"},
		{"root.rels", "_rels/.rels"},
		{"workbook.xml", "xl/workbook.xml"},
		{"workbook.rels", "xl/_rels/workbook.xml.rels"},
		{"styles.xml", "xl/styles.xml"},
		{"sheet.xml", "xl/worksheets/sheet1.xml"},
	} {
		content, err := blank.ReadFile("blank/" + part[0])
		if err != nil {
			return nil, err
		}
		file, err := w.archive.Create(part[1])
		if err != nil {
			return nil, err
		}
		start, _, _ := strings.Cut(string(content), "</sheetData>")
		if _, err := io.WriteString(file, xml.Header+strings.Replace(start, "{name}", name, 1)); err != nil {
			return nil, err
		}
		w.sheet = bufio.NewWriterSize(file, 64<<10)
	}
	return w, nil
}

func (w *workbookWriter) Write(cells []Cell) error {
	if w.rows++; w.rows > maxSheetRows {
		return abi.Errorf(abi.CodeLimit, "a sheet holds at most %d rows", maxSheetRows).WithHint("export to CSV, or fewer entities with --filter")
	}
	number := strconv.Itoa(w.rows)
	w.put(`<row r="`, number, `">`)
	for i, cell := range cells {
		if len(cell.Text) > maxCellLength && len(utf16.Encode([]rune(cell.Text))) > maxCellLength {
			return abi.Errorf(abi.CodeLimit, "row %d, column %s: a cell holds at most %d characters", w.rows, columnName(i), maxCellLength).
				WithHint("export to CSV, or leave the property out with --props")
		}
		if cell.Kind != Blank {
			style, content := store(cell)
			w.put(`<c r="`, columnName(i), number, `" s="`, strconv.Itoa(style), `"`, content, "</c>")
		}
	}
	_, err := w.sheet.WriteString("</row>")
	return err
}

func (w *workbookWriter) put(parts ...string) {
	for _, part := range parts {
		_, _ = w.sheet.WriteString(part)
	}
}

// store returns a cell's style, and its XML from its type on.
func store(cell Cell) (style int, content string) {
	switch cell.Kind {
	case Boolean:
		if cell.Text == "true" {
			return plainStyle, ` t="b"><v>1</v>`
		}
		return plainStyle, ` t="b"><v>0</v>`
	case Number:
		digits := strings.TrimLeft(strings.Replace(cell.Text, ".", "", 1), "-0")
		if len(digits) <= exactDigits && strings.Trim(digits, "0123456789") == "" {
			return plainStyle, "><v>" + cell.Text + "</v>"
		}
		return plainStyle, storeText(cell.Text)
	case Date:
		return storeDate(cell.Text)
	default:
		return textStyle, storeText(cell.Text)
	}
}

func storeDate(text string) (style int, content string) {
	layout, style := dateTimeLayout, dateTimeStyle
	if len(text) == len(time.DateOnly) {
		layout, style = time.DateOnly, dateStyle
	}
	at, err := time.Parse(layout, text)
	days := float64(at.UnixMilli()-dayZero.UnixMilli()) / dayMillis
	if err != nil || days < firstTrueDay || at.Nanosecond()%int(time.Millisecond) != 0 {
		return plainStyle, storeText(text)
	}
	return style, "><v>" + strconv.FormatFloat(days, 'f', -1, 64) + "</v>"
}

func storeText(text string) string {
	if strings.Contains(text, "_x") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= '\ufffe' }) {
		text = needsEscape.ReplaceAllStringFunc(text, func(match string) string {
			characters := []rune(match)
			return fmt.Sprintf("_x%04X_%s", characters[0], string(characters[1:]))
		})
	}
	return ` t="inlineStr"><is><t xml:space="preserve">` + xmlText.Replace(strings.ToValidUTF8(text, "\ufffd")) + "</t></is>"
}

func (w *workbookWriter) Flush() error {
	if _, err := w.sheet.WriteString("</sheetData></worksheet>"); err != nil {
		return err
	}
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.archive.Close()
}

// columnName returns A for column 0, and AA for column 26.
func columnName(column int) string {
	letter := string(rune('A' + column%26))
	if column < 26 {
		return letter
	}
	return columnName(column/26-1) + letter
}
