package view

import (
	"html/template"
	"slices"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

const (
	mostLanes  = 20
	usualCards = 20
	mostCards  = 100
)

// board is entities as cards, in a lane for each value of a property.
type board struct {
	*source

	state state
	by    *column
	shown []*column
}

type boardView struct {
	ID, Label string
	// Move is where a card's move is posted. It is empty if the visitor cannot move any.
	Move, Control string
	Lanes         []*lane
	Note          string
	Empty         bool
}

type lane struct {
	ID, Label, Count string
	// Heading is the label, in its choice's colour.
	Heading template.HTML
	// Value is the lane's value as JSON, and Takes says that a card may be given it.
	Value string
	Takes bool
	Cards []card
	Pager *pager
	New   string

	value any
	size  int
	rows  []screen.Row
}

type card struct {
	ID, Entity, Title, Address string
	Facts                      []fact
}

type fact struct {
	Label string
	Value template.HTML
	// Plain says that the value needs no label beside it: it is the card's only link.
	Plain bool
}

func drawBoard(s *source, c *apps.Control, own state) (_ template.HTML, err error) {
	b := &board{source: s, state: own}
	if b.by, err = s.own(c.Property); err != nil {
		return "", err
	}
	if b.shown, err = s.columns(s.Props); err != nil {
		return "", err
	}
	view := &boardView{ID: own.id("lanes"), Label: labelOf(c), Control: c.Name}
	if view.Lanes, err = b.lanes(); err != nil {
		return "", err
	}
	if len(view.Lanes) > mostLanes {
		view.Lanes, view.Note = view.Lanes[:mostLanes], s.T("Only the first {0} columns are shown.", mostLanes)
	}
	if movable(c, b.by.property) {
		view.Move = own.beneath("move").address()
	}
	if err := b.deal(view.Lanes); err != nil {
		return "", err
	}
	view.Empty = !slices.ContainsFunc(view.Lanes, func(l *lane) bool { return l.size > 0 })
	return s.HTML(Bundle, "board.html", view)
}

func movable(c *apps.Control, by *apps.Property) bool {
	return !c.ReadOnly && by != nil && by.Updatable && !by.List && !by.Multilingual
}

// lanes returns one for each value on offer and each in use, and for none if a card has none.
func (b *board) lanes() (lanes []*lane, _ error) {
	count := b.countColumn()
	groups, _, err := b.unordered().groups([]*column{b.by}, []*column{count}, 0, 5*mostLanes)
	if err != nil {
		return nil, err
	}
	offered, err := b.offered()
	if err != nil {
		return nil, err
	}
	all := slices.Concat(offered, groups)
	if err := b.learn(all, b.by); err != nil {
		return nil, err
	}
	sizes := map[string]int{}
	for _, group := range groups {
		sizes[valueID(group[b.by.key])] = wholeNumber(group[count.key])
	}
	for _, value := range distinct(b.by, all) {
		id := valueID(value)
		l := &lane{ID: b.state.of(id).id("lane"), Label: b.heading(b.by, value), Count: b.Number(sizes[id]), Value: id, value: value, size: sizes[id]}
		if l.Takes = value != nil || !b.by.property.Required; value != nil && b.entityType.CanCreate && b.by.property.Creatable {
			l.New = b.NewPath(b.entityType.Name, map[string]any{b.by.name: value})
		}
		if l.Heading = escape(l.Label); value != nil && b.by.is(model.ChoiceType) {
			l.Heading = b.Cell(b.by.property, value)
		}
		if value == nil {
			lanes = slices.Insert(lanes, 0, l)
		} else {
			lanes = append(lanes, l)
		}
	}
	return lanes, nil
}

// offered returns the values that have a lane even while it is empty, or no card could be moved there.
func (b *board) offered() (rows []screen.Row, _ error) {
	add := func(value any) { rows = append(rows, screen.Row{b.by.key: value}) }
	switch {
	case b.by.is(model.ChoiceType):
		for _, choice := range b.by.property.Choices {
			add(choice.Value)
		}
	case b.by.is(model.BooleanType):
		add(false)
		add(true)
	case b.by.is(model.ReferenceType):
		targets, err := b.Search(abi.Search{Type: b.by.property.References, Props: []string{"_id"}, Limit: new(mostLanes - 1), Count: new(false)})
		if err != nil || targets.NextCursor != "" {
			return nil, err
		}
		for _, target := range targets.Entities {
			add(target["_id"])
		}
	}
	return rows, nil
}

// deal reads a page of cards for each lane that has any.
func (b *board) deal(lanes []*lane) error {
	var all []screen.Row
	for _, l := range lanes {
		if l.size == 0 {
			continue
		}
		s, own, size := b.fork(), b.state.of(l.Value), b.limit(usualCards, mostCards)
		s.whereIn(b.by, l.value)
		// Moving the last cards away must not leave the lane on a page that is gone.
		skip := min(own.number("skip", 0, farthestSkip), (l.size-1)/size*size)
		rows, more, err := s.entities(b.shown, skip, size)
		if err != nil {
			return err
		}
		if l.rows, all = rows, append(all, rows...); more || skip > 0 {
			l.Pager = newPager(own, b.Visit, skip, size, len(rows), more)
		}
	}
	if err := b.learn(all, b.shown...); err != nil {
		return err
	}
	for _, l := range lanes {
		for _, row := range l.rows {
			l.Cards = append(l.Cards, b.card(row))
		}
	}
	return nil
}

func (b *board) card(row screen.Row) card {
	c := card{ID: b.state.of("card").id(row.ID()), Entity: row.ID(), Title: titleOf(row), Address: b.EntityPath(b.entityType.Name, row.ID())}
	links := slices.DeleteFunc(slices.Clone(b.shown), func(c *column) bool { return !c.is(model.ReferenceType) })
	for _, column := range b.shown {
		if text := b.text(column, row[column.key]); text != "" && text != c.Title {
			c.Facts = append(c.Facts, fact{column.label, b.cell(column, row[column.key]).HTML, len(links) == 1 && links[0] == column})
		}
	}
	return c
}
