package sheet

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

type newWriter func(io.Writer) (Writer, error)

func asText(style TextStyle) newWriter {
	return func(out io.Writer) (Writer, error) { return NewTextWriter(out, style), nil }
}

func asWorkbook(out io.Writer) (Writer, error) { return NewWorkbookWriter(out, "'A/b: [c]?'") }

func write(format newWriter, rows ...[]Cell) ([]byte, error) {
	var out bytes.Buffer
	w, err := format(&out)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			return nil, err
		}
	}
	err = w.Flush()
	return out.Bytes(), err
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"", " ", "\t", "\r", "\n", "\r\n", `"`, "'", ",", ";", "|", "=", "+", "-", "@", "\uff1d", "\u00a0", "\ufeff", "\uffff", "\x1b",
		"_x000D_", "_x005F", "_", "<&>", "007", "ž", "👩", "1+1",
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestAnyTextComesBack(t *testing.T) {
	formats := []newWriter{asText(TextStyle{Delimiter: ','}), asText(TextStyle{Delimiter: '\t', ByteOrderMark: true}), asWorkbook}
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(awkwardText(), 2, 20).Draw(t, "texts")
		header, cells := make([]Cell, len(texts)), make([]Cell, len(texts))
		for i, text := range texts {
			header[i], cells[i] = Cell{Text, "name"}, Cell{Text, text}
		}
		for _, format := range formats {
			content, err := write(format, header, cells)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := readAll(content, Options{})
			if err != nil || len(rows) != 2 {
				t.Fatalf("got %v, %v", rows, err)
			}
			for i, text := range texts {
				if got := rows[1].Cell(i); got.Text != text || got.Kind == Blank {
					t.Fatalf("%q came back as %q of kind %d from %.100q", text, got.Text, got.Kind, content)
				}
			}
		}
	})
}

func TestTextIsNeverAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := Cell{Text, awkwardText().Draw(t, "text") + "=1+1"}
		content, err := write(asText(TextStyle{Delimiter: ','}), []Cell{cell})
		if err != nil {
			t.Fatal(err)
		}
		record, err := csv.NewReader(bytes.NewReader(content)).Read()
		if err != nil || len(record) != 1 || strings.IndexAny(strings.TrimSpace(record[0]), "=+-@") == 0 {
			t.Fatalf("%q is written as %q: %v", cell.Text, content, err)
		}
	})
}

var typedCells = []Cell{
	{Text, "=1+1"}, {Number, "-1234.5"}, {Number, "9007199254740993"}, {}, {Boolean, "true"},
	{Date, "2024-02-01"}, {Date, "2024-02-01T10:30:05"}, {Date, "2024-02-01T10:30:05+01:00"}, {Date, "1850-01-01"},
}

func TestValuesInATextFile(t *testing.T) {
	got, err := write(asText(TextStyle{Delimiter: ';', DecimalComma: true, ByteOrderMark: true}), typedCells[:6])
	if want := "\ufeff'=1+1;-1234,5;9007199254740993;;true;2024-02-01\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestValuesInAWorkbook(t *testing.T) {
	content, err := write(asWorkbook, typedCells)
	if err != nil {
		t.Fatal(err)
	}
	want := "1:'=1+1|#-1234.5|9007199254740993||?true|@2024-02-01|@2024-02-01T10:30:05|2024-02-01T10:30:05+01:00|1850-01-01"
	if got := show(readAll(content, Options{})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	book, err := excelize.OpenReader(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if formula, err := book.GetCellFormula(book.GetSheetName(0), "A1"); formula != "" || err != nil {
		t.Errorf("the text became the formula %q: %v", formula, err)
	}
	if shown, err := book.GetCellValue(book.GetSheetName(0), "G1"); shown != "2024-02-01 10:30:05" {
		t.Errorf("the time is shown as %q: %v", shown, err)
	}
}

func TestTextTooLongForACellIsRefused(t *testing.T) {
	_, err := write(asWorkbook, []Cell{{Text, strings.Repeat("👩", excelize.TotalCellChars/2+1)}})
	if err == nil || !strings.Contains(err.Error(), "row 1, column A: a cell holds at most 32767 characters") {
		t.Errorf("got %v", err)
	}
}

func TestColumnNames(t *testing.T) {
	for column := range MaxColumns {
		want, err := excelize.ColumnNumberToName(column + 1)
		if got := columnName(column); err != nil || got != want || columnOf(got+"12") != column+1 {
			t.Fatalf("column %d is named %s, want %s: %v", column, got, want, err)
		}
	}
}
