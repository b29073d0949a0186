package transfer

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
	"cellarer/sdk/abi"
)

// table is the part of a file that holds data, with its columns.
type table struct {
	file    *sheet.File
	options *Options
	// headers has one name for each column. A nameless column's is empty.
	headers   []string
	headerRow int
	// quotesAll says that the file quotes every text, so its quotes say nothing about a cell.
	quotesAll bool
	columns   []*column
	// size is the number of rows of data, once they are surveyed.
	size int
	// serials are the columns that hold dates as numbers of days.
	serials []int
	// notes tell the user what was left out or assumed.
	notes []string
}

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func newTable(file *sheet.File, options *Options) (*table, error) {
	t := &table{file: file, options: options, headers: options.Columns}
	if len(options.Columns) == 0 || options.HeaderRow > 0 {
		if err := t.readHeader(); err != nil {
			return nil, err
		}
	}
	if len(options.Columns) > 0 {
		t.headers = options.Columns
	}
	return t, t.makeColumns()
}

func (t *table) readHeader() error {
	var window []sheet.Row
	for row, err := range t.file.Rows() {
		if err != nil {
			return err
		}
		if row.Number < t.options.HeaderRow || isDecoration(row) {
			continue
		}
		if window = append(window, row); len(window) == headerWindow {
			break
		}
	}
	at := 0
	switch wanted := t.options.HeaderRow; {
	case wanted > 0 && (len(window) == 0 || window[0].Number != wanted):
		return sheet.RowError(wanted, "it is empty").WithHint("--header-row takes the number of the row with the columns' names")
	case len(window) == 0:
		return abi.Errorf(abi.CodeInvalid, "the file is empty").WithHint("it needs a row of column names, and rows of data below")
	case wanted == 0:
		var err error
		if at, err = findHeader(window); err != nil {
			return err
		}
	}
	header := window[at]
	if t.headerRow = header.Number; at > 0 {
		t.note("row %d is taken as the header, and what stands above it is left out (--header-row)", header.Number)
	}
	t.quotesAll = !slices.ContainsFunc(header.Cells, func(cell sheet.Cell) bool { return cell.Kind == sheet.Typed })
	for _, cell := range header.Cells {
		t.headers = append(t.headers, norm.NFC.String(strings.Join(strings.Fields(cell.Text), " ")))
	}
	return nil
}

// isDecoration reports whether a row is only empty quotes, a ruled line, or the
// fence that a chat puts around a table.
func isDecoration(row sheet.Row) bool {
	if row.Width == 1 && row.Cells[0].Kind == sheet.Typed && strings.HasPrefix(row.Cells[0].Text, "```") {
		return true
	}
	return !slices.ContainsFunc(row.Cells, func(cell sheet.Cell) bool {
		isRule := cell.Kind != sheet.Text && len(cell.Text) >= len("---") && strings.Trim(cell.Text, "-=") == ""
		return cell.Text != "" && !isRule
	})
}

// rows reads the rows of data, and reports its progress as the given stage.
func (t *table) rows(ctx context.Context, stage string) iter.Seq2[sheet.Row, error] {
	return func(yield func(sheet.Row, error) bool) {
		count := 0
		for row, err := range t.file.Rows() {
			if t.options.LastRow > 0 && row.Number > t.options.LastRow {
				break
			}
			if err == nil && (row.Number <= t.headerRow || row.Number < t.options.FirstRow || isDecoration(row)) {
				continue
			}
			if err == nil {
				t.tidy(row)
				err = ctx.Err()
			}
			if !yield(row, err) || err != nil {
				return
			}
			if count++; count%progressEvery == 0 && t.options.Progress != nil {
				t.options.Progress(Progress{Stage: stage, Rows: count, Share: t.file.Progress()})
			}
		}
	}
}

func (t *table) tidy(row sheet.Row) {
	for i, cell := range row.Cells {
		if cell.Kind == sheet.Quoted && t.quotesAll {
			row.Cells[i] = sheet.TypedCell(cell.Text)
		}
		if slices.Contains(t.options.Null, row.Cells[i].Text) {
			row.Cells[i] = sheet.Cell{}
		}
	}
	for _, i := range t.serials {
		if days, err := strconv.ParseFloat(strings.Replace(row.Cell(i).Text, ",", ".", 1), 64); err == nil && days >= 1 {
			row.Cells[i] = sheet.SerialDate(days)
		}
	}
}

// checkShape refuses a row whose cells may stand under the wrong columns.
func (t *table) checkShape(row sheet.Row) error {
	width := len(t.headers)
	for _, cell := range row.Cells[min(width, len(row.Cells)):] {
		if cell.Text != "" {
			return sheet.RowError(row.Number, "%.40q stands beyond the last of the %d columns", cell.Text, width).
				WithHint("quote cells that hold the delimiter, or give the column a name; --delimiter and --header-row correct a wrong guess")
		}
	}
	if row.Width < width && !t.options.Ragged {
		return sheet.RowError(row.Number, "it has %d cells, but there are %d columns", row.Width, width).
			WithHint("add the missing ones, pass --ragged to take them as empty, or end the data above it with --last-row")
	}
	return nil
}

// checkLast refuses a last row that looks like a total or a footnote.
func (t *table) checkLast(last sheet.Row, before int) error {
	cells := filled(last)
	if t.options.LastRow > 0 || before == 0 || len(cells) == 0 {
		return nil
	}
	isTotal := spelling.IsTotal(cells[0].Text) && len(cells) > 1 && !slices.ContainsFunc(cells[1:], func(cell sheet.Cell) bool { return !isValue(cell) })
	isFootnote := len(cells) == 1 && len(t.headers) > 2 && last.Number > before+1 && !isValue(cells[0])
	if !isTotal && !isFootnote {
		return nil
	}
	return sheet.RowError(last.Number, "%.40q looks like a total or a footnote, not like data", cells[0].Text).
		WithHint("pass --last-row %d to leave it out, or --last-row %d to import it", before, last.Number)
}

// survey is the first reading. It settles how each column is read.
func (t *table) survey(ctx context.Context) error {
	var last sheet.Row
	before := 0
	for row, err := range t.rows(ctx, "reading") {
		if err == nil {
			err = t.checkShape(row)
		}
		if err != nil {
			return err
		}
		for _, c := range t.columns {
			c.observe(sighting{row.Number, row.Cell(c.index)})
		}
		t.size, before, last = t.size+1, last.Number, row
	}
	if err := t.checkLast(last, before); err != nil {
		return err
	}
	if t.size == 0 {
		return abi.Errorf(abi.CodeInvalid, "the file has no rows of data").WithHint("they belong below the header, which is row %d", t.headerRow)
	}
	// A nameless column that holds nothing is a margin.
	t.columns = slices.DeleteFunc(t.columns, func(c *column) bool { return t.headers[c.index] == "" && c.filled == 0 })
	return nil
}
