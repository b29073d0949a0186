package transfer

import (
	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
)

// Options say how to import a file. What is left empty is taken from the file,
// where the file settles it. Errors name each option by its flag.
type Options struct {
	File sheet.Options
	// Type is the entity type, which is made if it does not exist.
	Type string
	// Key lists the properties by which a row finds the entity that it updates.
	Key []string

	// HeaderRow holds the columns' names, and FirstRow to LastRow the data.
	HeaderRow, FirstRow, LastRow int
	// Columns names the columns of a file without a header.
	Columns []string
	// Ragged lets a row have fewer cells than the header.
	Ragged bool

	// Map gives a column's property by its header. An empty one leaves the column out.
	Map map[string]string
	// ColumnTypes gives a new property's type by its column's header.
	ColumnTypes map[string]string
	Decimal     spelling.Mark
	Dates       spelling.Order
	// SerialDates lists the columns whose numbers are a spreadsheet's days.
	SerialDates []string
	// Null lists texts that stand for no value.
	Null []string
	// keepsCounters says that the file may bring the numbers of counters.
	keepsCounters bool

	NoHistory, NoScripts, DryRun bool
	Progress                     func(Progress)
}

// Progress says how far a reading of the file, or an export, has come.
type Progress struct {
	// Stage is "reading" or "writing".
	Stage string
	Rows  int
	// Share runs from 0 to 1 in each stage, and is 0 where the total is not known.
	Share float64
}

// progressEvery is the number of rows between two reports.
const progressEvery = 1000
