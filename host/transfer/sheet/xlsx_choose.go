package sheet

import (
	"fmt"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// content grades what a sheet holds.
type content int

const (
	nothing content = iota
	// remarks are a cover or notes, or else a table of one column.
	remarks
	aTable
)

// choose returns the sheet that is named, or else the only visible one with a
// table, or else the one of those with a likely name.
func (b *workbook) choose(name string, likely ...string) (*worksheet, error) {
	if name != "" {
		if s := sheetNamed(b.sheets, name); s != nil {
			return s, nil
		}
		return nil, abi.Errorf(abi.CodeNotFound, "the workbook has no sheet %q", name).WithHint("it has %s", sheetNames(b.sheets))
	}
	var best []*worksheet
	most := nothing
	for _, s := range b.sheets {
		holds, err := s.content()
		if err != nil {
			return nil, err
		}
		if holds > most {
			best, most = nil, holds
		}
		if holds == most {
			best = append(best, s)
		}
	}
	if len(best) == 1 || most == nothing {
		return best[0], nil
	}
	for _, name := range likely {
		if s := sheetNamed(best, name); s != nil {
			return s, nil
		}
	}
	return nil, abi.Errorf(abi.CodeInvalid, "the workbook has several sheets with data: %s", sheetNames(best)).WithHint("choose one with --sheet")
}

func (s *worksheet) content() (content, error) {
	if s.hidden {
		return nothing, nil
	}
	holds, seen := nothing, 0
	for row, err := range (&File{source: s}).Rows() {
		if err != nil {
			return nothing, err
		}
		if slices.ContainsFunc(row.Cells[:len(row.Cells)-1], func(c Cell) bool { return c.Kind != Blank }) {
			return aTable, nil
		}
		if holds, seen = remarks, seen+1; seen == sampleRows {
			return aTable, nil
		}
	}
	return holds, nil
}

func sheetNamed(sheets []*worksheet, name string) *worksheet {
	for _, s := range sheets {
		if strings.EqualFold(s.name, name) {
			return s
		}
	}
	return nil
}

func sheetNames(sheets []*worksheet) string {
	var names []string
	for _, s := range sheets {
		names = append(names, fmt.Sprintf("%q", s.name))
	}
	return strings.Join(names, ", ")
}
