package view

import "slices"

// tools is the bar above a table.
type tools struct {
	// ID begins the ids of its elements.
	ID     string
	Search *searchBox
	// Filters sets Fields, and Choose which of Columns are shown.
	Filters, Choose form
	Fields          []field
	Active          int
	Columns         []option
	ColumnsName     string
	// Clear is the address without the search and the filters, if there are any.
	Clear   string
	Exports []link
	// New and Import are addresses, for those who may add entities.
	New, Import string
}

type searchBox struct {
	form
	Name, Words string
}

func (t *table) tools() (*tools, error) {
	start := t.state.rewound()
	bar := &tools{ID: t.state.id(""), Choose: t.state.without("columns").form(), ColumnsName: t.state.name("columns"), Exports: t.exports}
	if t.searchable() {
		bar.Search = &searchBox{start.without("q").form(), t.state.name("q"), t.state.get("q")}
	}
	unfiltered := start
	for _, n := range t.narrowings() {
		f, err := n.field(t.source)
		if err != nil {
			return nil, err
		}
		if n.active() {
			f.Without, unfiltered = n.clear(start).address(), n.clear(unfiltered)
			bar.Active++
		}
		bar.Fields = append(bar.Fields, f)
	}
	if bar.Filters = unfiltered.form(); bar.Active > 0 || t.searched() {
		bar.Clear = unfiltered.without("q").address()
	}
	if len(t.Props) == 0 && !t.Aggregates() {
		for _, c := range t.offered(func(*column) bool { return true }) {
			bar.Columns = append(bar.Columns, option{c.name, c.label, slices.Contains(t.shown, c)})
		}
	}
	if t.entityType.CanCreate && t.adds {
		bar.New = t.NewPath(t.entityType.Name, t.link)
	}
	if t.whole && mayImport(t.entityType) {
		bar.Import = t.state.beneath("import").path
	}
	return bar, nil
}
