package view

import (
	"html/template"
	"slices"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/web/screen"
)

const (
	usualPivotRows   = 50
	mostPivotColumns = 60
)

// pivot is measures by two keys. Each total is an aggregate of its own: no average or distinct count is the sum of its parts.
type pivot struct {
	*source

	down, across *column
	measures     []*column
	// rows and columns hold the totals, in the order that they are shown.
	rows, columns []screen.Row
	grand         screen.Row
	cells         map[[2]string]screen.Row
}

type pivotView struct {
	Label, Corner string
	Columns       []string
	// Measures has a heading under each column and the totals, if there are several.
	Measures []string
	Span     int
	Rows     []pivotRow
	Totals   pivotRow
	Pager    *pager
	Notes    []string
	Exports  []link
}

type pivotRow struct {
	Heading       template.HTML
	Cells, Totals []string
}

func drawPivot(s *source, c *apps.Control, own state, exports []link) (template.HTML, error) {
	keys, measures, err := s.groupColumns()
	if err != nil {
		return "", err
	}
	p := &pivot{source: s, down: keys[0], across: keys[1], measures: measures}
	skip, size := own.number("skip", 0, farthestSkip), s.limit(usualPivotRows, largestPage)
	moreRows, moreColumns, err := p.read(skip, size)
	if err != nil {
		return "", err
	}
	view := p.view()
	view.Label, view.Exports = labelOf(c), exports
	if moreRows || skip > 0 {
		view.Pager = newPager(own, s.Visit, skip, size, len(p.rows), moreRows)
	}
	if moreColumns {
		view.Notes = append(view.Notes, s.T("Only the first {0} columns are shown.", len(p.columns)))
	}
	if view.Pager != nil || moreColumns || s.Having != "" {
		view.Notes = append(view.Notes, s.T("The totals also count what is not shown."))
	}
	return s.HTML(Bundle, "pivot.html", view)
}

func (p *pivot) read(skip, size int) (moreRows, moreColumns bool, err error) {
	if p.rows, moreRows, err = p.along(p.down).groups([]*column{p.down}, p.measures, skip, size); err != nil || len(p.rows) == 0 {
		return false, false, err
	}
	if p.columns, moreColumns, err = p.along(p.across).groups([]*column{p.across}, p.measures, 0, mostPivotColumns); err != nil {
		return false, false, err
	}
	if p.grand, err = p.total(p.measures...); err != nil {
		return false, false, err
	}
	within := p.fork()
	if within.Sort = nil; moreRows || skip > 0 {
		within.among(p.down, p.rows)
	}
	if moreColumns {
		within.among(p.across, p.columns)
	}
	cells, _, err := within.groups([]*column{p.down, p.across}, p.measures, 0, len(p.rows)*len(p.columns))
	if err != nil {
		return false, false, err
	}
	p.cells = make(map[[2]string]screen.Row, len(cells))
	for _, cell := range cells {
		p.cells[p.place(cell, cell)] = cell
	}
	if err = p.learn(p.rows, p.down); err == nil {
		err = p.learn(p.columns, p.across)
	}
	if err == nil {
		err = p.learn(slices.Concat(cells, p.rows, p.columns, []screen.Row{p.grand}), p.measures...)
	}
	return moreRows, moreColumns, err
}

func (p *pivot) place(row, column screen.Row) [2]string {
	return [2]string{valueID(row[p.down.key]), valueID(column[p.across.key])}
}

// along returns the source of one key's totals. A sort item that names the second key orders the columns, and any other the rows.
func (p *pivot) along(key *column) *source {
	s := p.unordered()
	for _, item := range p.Sort {
		e, err := expr.ParseSort("sort", item)
		if err != nil {
			s.Sort = append(s.Sort, item)
			continue
		}
		sorted := sortedBy(e, slices.Concat([]*column{p.down, p.across}, p.measures))
		if (sorted == p.across) != (key == p.across) {
			continue
		}
		if sorted != nil {
			item = expr.Spell(sorted.key) + direction(e)
		}
		s.Sort = append(s.Sort, item)
	}
	s.sortNaturally(key)
	return s
}

func (p *pivot) view() *pivotView {
	view := &pivotView{Corner: p.down.label, Span: len(p.measures), Totals: pivotRow{Totals: p.texts(p.grand)}}
	for _, column := range p.columns {
		view.Columns = append(view.Columns, p.heading(p.across, column[p.across.key]))
		view.Totals.Cells = append(view.Totals.Cells, p.texts(column)...)
	}
	for range len(p.columns) + 1 {
		for _, m := range p.measures {
			view.Measures = append(view.Measures, m.label)
		}
	}
	for _, row := range p.rows {
		shown := pivotRow{Heading: escape(p.heading(p.down, row[p.down.key])), Totals: p.texts(row)}
		if screen.Spell(row[p.down.key]) != "" {
			shown.Heading = p.cell(p.down, row[p.down.key]).HTML
		}
		for _, column := range p.columns {
			shown.Cells = append(shown.Cells, p.texts(p.cells[p.place(row, column)])...)
		}
		view.Rows = append(view.Rows, shown)
	}
	return view
}

func (p *pivot) texts(group screen.Row) (texts []string) {
	for _, m := range p.measures {
		texts = append(texts, p.text(m, group[m.key]))
	}
	return texts
}
