package sheet

import (
	"fmt"
	"strings"

	"cellarer/sdk/abi"
)

// The limits of a file that is read.
const (
	MaxColumns = 1000
	// MaxRowSize bounds the bytes of one row as the file spells it.
	MaxRowSize = 16 << 20
)

// Kind is what a file says about a cell's text.
type Kind uint8

// The kinds of cells.
const (
	Blank Kind = iota
	// Typed is text as a person typed it, trimmed. It may spell anything.
	Typed
	// Quoted is the same, but its spaces are kept and it may be empty.
	Quoted
	// Text is text by the file's word, whatever it looks like.
	Text
	// Number is a plain decimal such as -1234.5, or has an exponent.
	Number
	// Boolean is true or false.
	Boolean
	// Date is a date, or a date and time, in ISO 8601.
	Date
	// Broken is a formula without a value. Its text is the error, such as #DIV/0!.
	Broken
)

// Cell is one cell of a row.
type Cell struct {
	Kind Kind
	Text string
}

// TypedCell returns the cell that holds text as a person typed it.
func TypedCell(text string) Cell {
	if text = strings.TrimSpace(text); text == "" {
		return Cell{}
	}
	return Cell{Typed, text}
}

// Row is a row with at least one cell that is not blank.
type Row struct {
	// Number is the row's number in a workbook, and in a text file that of the line on which it starts.
	Number int
	// Cells end with the last one that is not blank.
	Cells []Cell
	// Width counts the blank cells at the end too. A workbook's rows have MaxColumns.
	Width int
}

// Cell returns the cell in a column, counted from zero.
func (r Row) Cell(column int) Cell {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return Cell{}
}

func (r *Row) set(column int, cell Cell) error {
	if cell.Kind == Blank {
		return nil
	}
	if column >= MaxColumns {
		return abi.Errorf(abi.CodeLimit, "row %d has more than %d columns", r.Number, MaxColumns).WithHint("remove those that are not needed")
	}
	for len(r.Cells) <= column {
		r.Cells = append(r.Cells, Cell{})
	}
	r.Cells[column] = cell
	return nil
}

// RowError returns the error for a bad row.
func RowError(number int, format string, args ...any) *abi.Error {
	return abi.Errorf(abi.CodeInvalid, "row %d: %s", number, fmt.Sprintf(format, args...))
}
