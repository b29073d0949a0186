package view

import (
	"html/template"
	"maps"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/web/screen"
)

const (
	usualPage   = 25
	largestPage = 200
	// usualColumns is how many of a type's properties are shown until others are chosen, and mostColumns how many can be.
	usualColumns = 20
	mostColumns  = 200
)

// table is entities or groups in rows, which the visitor searches, filters, sorts and pages.
type table struct {
	*source

	state state
	label string
	// link holds the values that all of its entities share, and that a new one gets.
	link map[string]any
	// whole says that it is all that its page shows.
	whole bool
	// adds says that it offers to add an entity.
	adds    bool
	exports []link

	// all are the columns on offer. Of an aggregate, the first keys of them are its groups.
	all, shown []*column
	keys       int
}

// prepare works out the columns.
func (t *table) prepare() (err error) {
	switch {
	case t.Aggregates():
		var measures []*column
		t.all, measures, err = t.groupColumns()
		t.keys, t.all = len(t.all), append(t.all, measures...)
	case len(t.Props) == 0:
		t.all = t.allColumns()
	default:
		t.all, err = t.columns(t.Props)
	}
	chosen := t.state.all("columns")
	t.shown = t.offered(func(c *column) bool { return slices.Contains(chosen, c.name) })
	if len(t.shown) == 0 {
		t.shown = t.offered(func(c *column) bool { return len(t.Props) > 0 || t.Aggregates() || !c.bulky() })
		if len(t.Props) == 0 && !t.Aggregates() {
			t.shown = t.shown[:min(len(t.shown), usualColumns)]
		}
	}
	t.shown = t.shown[:min(len(t.shown), mostColumns)]
	return err
}

// offered returns the columns that pass, but for those that the link makes the same in every row.
func (t *table) offered(pass func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(t.all), func(c *column) bool {
		_, linked := t.link[c.name]
		return linked || !pass(c)
	})
}

func (t *table) narrowings() (all []narrowing) {
	for _, c := range t.offered((*column).comparable) {
		if n := (narrowing{t.state.of(c.name), c}); n.active() || slices.Contains(t.shown, c) {
			all = append(all, n)
		}
	}
	return all
}

// narrow applies what the address says. A column that it names must be one of the table's, so its text never reaches an expression.
func (t *table) narrow() error {
	for _, name := range slices.Sorted(maps.Keys(t.link)) {
		t.where(expr.Spell(name) + " = " + t.bind(t.link[name]))
	}
	for _, n := range t.narrowings() {
		if err := n.apply(t.source, ""); err != nil {
			return err
		}
	}
	if t.searchable() {
		t.words = t.state.get("q")
	}
	if c, descending := t.sorting(); c != nil {
		t.Sort = []string{t.orderBy(c) + direction(&expr.Expression{Descending: descending})}
	} else if t.Aggregates() {
		t.sortNaturally(t.all[:t.keys]...)
	}
	return nil
}

// sorting returns the column that the visitor has sorted by, if any.
func (t *table) sorting() (_ *column, descending bool) {
	chosen := t.state.get("sort")
	for _, c := range t.offered((*column).comparable) {
		if chosen == c.name || chosen == "-"+c.name {
			return c, chosen != c.name
		}
	}
	return nil, false
}

// read returns a page of rows, and reports whether there are more.
func (t *table) read(skip, size int) (rows []screen.Row, more bool, err error) {
	switch {
	case t.Aggregates():
		rows, more, err = t.groups(t.all[:t.keys], t.all[t.keys:], skip, size)
	case len(t.Props) > 0: // the design's sort may name any of them
		rows, more, err = t.entities(t.all, skip, size)
	default:
		rows, more, err = t.entities(t.shown, skip, size)
	}
	if err != nil {
		return nil, false, err
	}
	return rows, more, t.learn(rows, t.shown...)
}

// tableView is what the template shows.
type tableView struct {
	Label   string
	Whole   bool
	Tools   *tools
	Columns []heading
	Rows    []tableRow
	// Opens says that each row leads to its entity.
	Opens bool
	Pager *pager
	// Problem stands for the rows if they cannot be read. The tools stay, to mend it with.
	Problem string
	// Reset leads from an empty page to the first, or else drops the search and the filters.
	Reset string
}

type heading struct {
	link
	Number bool
	// Order is the value of aria-sort.
	Order string
}

type tableRow struct {
	Address, Title string
	Cells          []cell
}

func (t *table) draw() (template.HTML, error) {
	if err := t.prepare(); err != nil {
		return "", err
	}
	view := &tableView{Label: t.label, Whole: t.whole, Opens: !t.Aggregates()}
	err := t.fill(view)
	if err != nil {
		view.Problem = explain(t.Visit, err)
	}
	if view.Tools, err = t.tools(); err != nil {
		return "", err
	}
	if view.Reset = view.Tools.Clear; t.state.get("skip") != "" {
		view.Reset = t.state.rewound().address()
	}
	return t.HTML(Bundle, "table.html", view)
}

func (t *table) fill(view *tableView) error {
	if err := t.narrow(); err != nil {
		return err
	}
	skip, size := t.state.number("skip", 0, farthestSkip), max(1, t.state.number("size", t.limit(usualPage, largestPage), largestPage))
	rows, more, err := t.read(skip, size)
	if err != nil || len(rows) == 0 {
		return err
	}
	for _, c := range t.shown {
		view.Columns = append(view.Columns, t.heading(c))
	}
	for _, row := range rows {
		var shown tableRow
		if view.Opens {
			shown.Address, shown.Title = t.EntityPath(t.entityType.Name, row.ID()), titleOf(row)
		}
		for i, c := range t.shown {
			if t.Aggregates() && i < t.keys && row[c.key] == nil {
				shown.Cells = append(shown.Cells, cell{HTML: escape(t.T("(none)"))})
			} else {
				shown.Cells = append(shown.Cells, t.cell(c, row[c.key]))
			}
		}
		view.Rows = append(view.Rows, shown)
	}
	view.Pager = newPager(t.state, t.Visit, skip, size, len(rows), more)
	if t.whole {
		view.Pager.offerSizes(t.state, size)
	}
	if more && !t.Aggregates() {
		return t.count(view.Pager)
	}
	return nil
}

// heading leads from no order to ascending, descending and none again.
func (t *table) heading(c *column) heading {
	h := heading{link: link{ID: t.state.of(c.name).id("sort"), Label: c.label}, Number: c.numeric}
	if !c.comparable() {
		return h
	}
	next := t.state.rewound().with("sort", c.name)
	if sorted, descending := t.sorting(); sorted == c && descending {
		h.Order, next = "descending", next.without("sort")
	} else if sorted == c {
		h.Order, next = "ascending", next.with("sort", "-"+c.name)
	}
	h.Address = next.address()
	return h
}

// searchable is false for groups: the words would be looked for in entities that the table does not show.
func (t *table) searchable() bool { return t.entityType.Searchable && !t.Aggregates() }

func (t *table) searched() bool {
	return t.searchable() && t.state.get("q") != ""
}
