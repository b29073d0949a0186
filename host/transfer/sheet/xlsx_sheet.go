package sheet

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// notCalculated is the text of a formula that was saved without its value.
const notCalculated = "#UNCALCULATED"

// worksheet is one sheet of a workbook.
type worksheet struct {
	book       *workbook
	name, part string
	hidden     bool
}

// storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	kind, style, value string
	hasFormula         bool
}

func (s *worksheet) open() (io.ReadCloser, int64, error) { return s.book.open(s.part) }

func (s *worksheet) rows(content io.Reader) func() (Row, error) {
	sheet := newElements(content)
	number := 0
	return func() (Row, error) {
		start, err := sheet.seek("row")
		if err != nil {
			return Row{}, err
		}
		stated, _ := strconv.Atoi(attribute(start, "r"))
		number = max(number+1, stated)
		return s.readRow(sheet, number)
	}
}

func (s *worksheet) readRow(sheet *elements, number int) (Row, error) {
	row := Row{Number: number, Width: MaxColumns, Cells: make([]Cell, 0, 8)}
	column := 0
	err := sheet.within(func(start xml.StartElement) error {
		if start.Name.Local != "c" {
			return nil
		}
		column++
		if reference := attribute(start, "r"); reference != "" {
			if column = columnOf(reference); column == 0 {
				return damaged(fmt.Sprintf("a cell is at %.40q", reference))
			}
		}
		stored, err := readCell(sheet, start)
		if err != nil {
			return err
		}
		cell, err := s.book.interpret(stored)
		if err != nil {
			return err
		}
		return row.set(column-1, cell)
	}, nil)
	return row, err
}

// columnOf returns 1 for A7, and 0 for what is no cell's place.
func columnOf(reference string) (column int) {
	for _, letter := range strings.TrimRight(reference, "0123456789") {
		if letter < 'A' || letter > 'Z' || len(reference) > len("XFD1048576") {
			return 0
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column
}

func readCell(sheet *elements, start xml.StartElement) (storedCell, error) {
	cell := storedCell{kind: attribute(start, "t"), style: attribute(start, "s")}
	err := sheet.within(func(child xml.StartElement) (err error) {
		switch child.Name.Local {
		case "v":
			cell.value, err = sheet.text()
		case "is":
			cell.value, err = sheet.richText()
		case "f":
			cell.hasFormula = true
		}
		return err
	}, nil)
	return cell, err
}

func (b *workbook) interpret(stored storedCell) (Cell, error) {
	format := b.format(stored.style)
	switch {
	case stored.kind == "inlineStr":
		return format.text(stored.value), nil
	case stored.kind == "str":
		return format.text(unescape(stored.value)), nil
	case stored.value == "" && stored.hasFormula:
		return Cell{Broken, notCalculated}, nil
	case stored.value == "":
		return Cell{}, nil
	case stored.kind == "s":
		text, err := b.strings.get(stored.value)
		return format.text(text), err
	case stored.kind == "b":
		return Cell{Boolean, strconv.FormatBool(stored.value == "1" || stored.value == "true")}, nil
	case stored.kind == "e":
		return Cell{Broken, stored.value}, nil
	case stored.kind == "d":
		return format.isoDate(stored.value), nil
	default:
		return format.number(stored.value, b.from1904)
	}
}
