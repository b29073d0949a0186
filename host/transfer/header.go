package transfer

import (
	"slices"
	"strconv"
	"strings"

	"cellarer/host/transfer/sheet"
	"cellarer/host/transfer/spelling"
	"cellarer/sdk/abi"
)

// headerWindow is how many rows are looked at to find the header.
const headerWindow = 100

// findHeader returns the place of the header among a file's first rows. Above it
// may stand titles and remarks, which are narrower than the table or hold values.
func findHeader(rows []sheet.Row) (int, error) {
	widths := make([]int, len(rows))
	for i, row := range rows {
		widths[i] = len(filled(row))
	}
	// The upper quartile, but never the widest row, which may have a stray delimiter.
	usual := slices.Sorted(slices.Values(widths))[max(0, min(len(widths)*3/4, len(widths)-2))]
	at := 0
	for at+1 < len(rows) && isRemark(rows[at:], usual) {
		at++
	}
	if cell, found := firstValue(rows[at]); found {
		return 0, sheet.RowError(rows[at].Number, "it looks like data (%.40q), not like the columns' names", cell.Text).
			WithHint("say which row holds the names with --header-row, give them with --columns if the file has none, or name the --delimiter")
	}
	// A header with a nameless column looks like a remark above a row of text.
	if at > 0 && rows[at-1].Number+1 == rows[at].Number && mayBeHeader(rows[at-1], rows[at]) {
		return 0, abi.Errorf(abi.CodeInvalid, "rows %d and %d could both be the header", rows[at-1].Number, rows[at].Number).
			WithHint("choose one with --header-row")
	}
	return at, nil
}

// isRemark reports whether the first of several rows stands above the table.
func isRemark(rows []sheet.Row, usualWidth int) bool {
	row, next := rows[0], rows[1]
	cells := filled(row)
	_, hasValue := firstValue(row)
	_, nextHasValue := firstValue(next)
	isLabelled := len(cells) <= 2 && strings.HasSuffix(cells[0].Text, ":") && !strings.HasSuffix(cells[len(cells)-1].Text, ":")
	switch {
	case isLabelled:
		return true
	case len(cells) < usualWidth:
		isNarrow := len(cells) == 1 || 2*len(cells) <= usualWidth
		reachesEnd := len(cells) > 1 && len(row.Cells) >= len(next.Cells) && len(filled(next)) >= usualWidth
		return hasValue || isNarrow || strings.HasPrefix(cells[0].Text, "# ") || !reachesEnd || !nextHasValue
	case len(cells) <= 2:
		// As wide as the table: only a blank row below sets it off from the names.
		return setsOff(rows, hasValue || len(cells) == 1)
	default:
		return false
	}
}

// setsOff reports whether a blank row soon follows, with values above it or
// suspected there, and below it names over values.
func setsOff(rows []sheet.Row, hasValue bool) bool {
	const longestPreamble = 8
	for i := 1; i < min(len(rows)-1, longestPreamble); i++ {
		_, isValue := firstValue(rows[i])
		if rows[i].Number > rows[i-1].Number+1 {
			_, valueBelow := firstValue(rows[i+1])
			return hasValue && !isValue && valueBelow
		}
		hasValue = hasValue || isValue
	}
	return false
}

func mayBeHeader(row, below sheet.Row) bool {
	cells := filled(row)
	_, hasValue := firstValue(row)
	isInside := len(row.Cells) == len(below.Cells) || row.Width == below.Width && row.Width < sheet.MaxColumns
	return !hasValue && isInside && len(cells)+1 == len(filled(below)) && !strings.HasSuffix(cells[0].Text, ":") &&
		(len(cells) > 1 || row.Cells[0].Kind == sheet.Blank)
}

func filled(row sheet.Row) []sheet.Cell {
	return slices.DeleteFunc(slices.Clone(row.Cells), func(cell sheet.Cell) bool { return cell.Text == "" })
}

// firstValue finds a cell that is a number or a date. Successive years are
// names, as in a table of sales by year.
func firstValue(row sheet.Row) (sheet.Cell, bool) {
	values := slices.DeleteFunc(filled(row), func(cell sheet.Cell) bool { return !isValue(cell) })
	if len(values) == 0 {
		return sheet.Cell{}, false
	}
	first, _ := strconv.Atoi(values[0].Text)
	areYears := len(values) > 1 && first >= 1900 && first < 2100
	for i, cell := range values {
		areYears = areYears && cell.Text == strconv.Itoa(first+i)
	}
	return values[0], !areYears
}

func isValue(cell sheet.Cell) bool {
	if cell.Kind == sheet.Text {
		return false
	}
	_, withPoint := spelling.ParseNumber(cell.Text, spelling.Point)
	_, withComma := spelling.ParseNumber(cell.Text, spelling.Comma)
	_, dayFirst := spelling.ParseDate(cell.Text, spelling.DayFirst)
	_, monthFirst := spelling.ParseDate(cell.Text, spelling.MonthFirst)
	return withPoint || withComma || dayFirst || monthFirst
}
