package transfer

import (
	"cmp"
	"slices"
	"strings"

	"cellarer/host/transfer/spelling"
	"cellarer/sdk/abi"
)

// viable lists the conventions that read every cell which any convention reads.
func viable[T any](e *evidence, conventions []T) []T {
	var left []T
	for i, convention := range conventions {
		if e.against[i].row == 0 {
			left = append(left, convention)
		}
	}
	return left
}

// proven returns the convention that the columns' cells prove, unless two
// columns prove different ones.
func proven[T comparable](seen []*evidence, conventions []T) T {
	var none, found T
	for _, e := range seen {
		if left := viable(e, conventions); len(left) == 1 {
			if found != none && found != left[0] {
				return none
			}
			found = left[0]
		}
	}
	return found
}

// choose returns the convention of a column: the option's, or the only one that
// its cells allow, or the file's. It reports whether that is settled.
func choose[T comparable](e *evidence, conventions []T, option, ofFile T) (T, bool) {
	var none T
	switch left := viable(e, conventions); {
	case option != none:
		return option, true
	case len(left) == 1 || len(left) > 1 && e.open.row == 0:
		return left[0], true
	default:
		return ofFile, slices.Contains(left, ofFile)
	}
}

func (t *table) settleSpellings() error {
	var numbers, dates []*evidence
	for _, c := range t.columns {
		if c.kind.IsNumber() {
			numbers = append(numbers, &c.numbers)
		} else if c.kind.IsTime() {
			dates = append(dates, &c.dates)
		}
	}
	mark, order := proven(numbers, marks), proven(dates, orders)
	for _, c := range t.columns {
		var err error
		if c.kind.IsNumber() {
			err = t.settleMark(c, mark)
		} else if c.kind.IsTime() {
			err = t.settleOrder(c, order)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *table) settleMark(c *column, ofFile spelling.Mark) error {
	var settled bool
	c.mark, settled = choose(&c.numbers, marks, t.options.Decimal, ofFile)
	switch open := c.numbers.open; {
	case c.otherCurrency.row > 0:
		return c.fault(c.otherCurrency, "is in another currency than the %s above it", c.currency).WithHint("convert it, or put the currency in a column of its own")
	case settled:
		return nil
	case len(viable(&c.numbers, marks)) == 0:
		return c.mixedFault(&c.numbers)
	case t.file.Delimiter == ',' && !strings.Contains(open.cell.Text, ","):
		// Where the comma is the decimal mark, spreadsheets put semicolons between the cells.
		c.mark = spelling.Point
		n, _ := spelling.ParseNumber(open.cell.Text, c.mark)
		t.note("%q in `%s` is read as %s, as commas separate the cells (--decimal)", open.cell.Text, c.header, n)
		return nil
	default:
		withPoint, _ := spelling.ParseNumber(open.cell.Text, spelling.Point)
		withComma, _ := spelling.ParseNumber(open.cell.Text, spelling.Comma)
		return c.fault(open, "is ambiguous").WithHint("pass --decimal point to read it as %s, or --decimal comma for %s", withPoint, withComma)
	}
}

func (t *table) settleOrder(c *column, ofFile spelling.Order) error {
	var settled bool
	if c.order, settled = choose(&c.dates, orders, t.options.Dates, ofFile); settled {
		return nil
	}
	left := viable(&c.dates, orders)
	if len(left) == 0 {
		return c.mixedFault(&c.dates)
	}
	first, _ := spelling.ParseDate(c.dates.open.cell.Text, left[0])
	second, _ := spelling.ParseDate(c.dates.open.cell.Text, left[1])
	return c.fault(c.dates.open, "is ambiguous").WithHint("pass --dates %s to read it as %s, or --dates %s for %s", left[0], first.ISO, left[1], second.ISO)
}

// mixedFault names the cell at which the last of the first two conventions failed.
func (c *column) mixedFault(e *evidence) *abi.Error {
	pair := slices.SortedFunc(slices.Values(e.against[:2]), func(a, b sighting) int { return cmp.Compare(a.row, b.row) })
	fault := c.fault(pair[1], "is not spelled like %.60q in row %d", pair[0].cell.Text, pair[0].row)
	if c.isNew {
		return fault.WithHint("spell them alike, or pass %s to keep the column as text", c.asText())
	}
	return fault.WithHint("spell them alike")
}
