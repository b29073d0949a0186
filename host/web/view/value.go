package view

import (
	"cmp"
	"encoding/json"
	"html/template"
	"maps"
	"math"
	"math/big"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/screen"
)

// mostExactPlaces is how many places a computed number may have before it is taken for a quotient, and rounded.
const mostExactPlaces = 6

// cell is a value as a table shows it.
type cell struct {
	HTML   template.HTML
	Number bool
}

// learn prepares columns for showing their values in these rows.
func (s *source) learn(rows []screen.Row, columns ...*column) error {
	for _, c := range columns {
		switch {
		case c.is(model.ReferenceType):
			if err := s.readTitles(c, rows); err != nil {
				return err
			}
		case c.property != nil && !c.is(model.FloatType):
			c.numeric = screen.IsNumber(c.property)
		case !c.isPeriod() && !c.isList():
			c.fitNumbers(rows)
		}
	}
	return nil
}

// readTitles looks up the titles of what a column refers to. Joined to the rows
// themselves, they would be read for every row that a sort or a group passes over.
func (s *source) readTitles(c *column, rows []screen.Row) error {
	c.titles = map[string]string{}
	var ids []string
	key := s.stored(c)
	for _, row := range rows {
		for _, id := range screen.Items(row[c.key]) {
			text := screen.Spell(id)
			if _, seen := c.titles[text]; !seen && id != expr.Mask {
				// SQLite holds any text in any column, and what cannot be an id would fail the search.
				if _, fits := key.read(opIs, text); fits {
					ids = append(ids, text)
				}
				c.titles[text] = ""
			}
		}
	}
	titles, err := s.Titles(c.property.References, ids)
	maps.Copy(c.titles, titles)
	return err
}

// fitNumbers gives all of a column's numbers the same places, so that their points line up.
func (c *column) fitNumbers(rows []screen.Row) {
	largest := 0.0
	c.numeric, c.places = c.measure, 0
	for _, row := range rows {
		if n, ok := row[c.key].(json.Number); ok {
			size, _ := n.Float64()
			_, fraction, _ := strings.Cut(strconv.FormatFloat(size, 'f', -1, 64), ".")
			c.numeric, c.places, largest = true, max(c.places, len(fraction)), max(largest, math.Abs(size))
		}
	}
	if c.places > mostExactPlaces || c.function == "avg" {
		c.places = min(c.places, 2-int(math.Floor(math.Log10(min(cmp.Or(largest, 1), 1)))))
	}
}

func (s *source) cell(c *column, value any) cell {
	if value == nil || value == expr.Mask || !c.is(model.ReferenceType) && !c.isPeriod() && !c.spellsNumber(value) {
		return cell{s.Cell(c.property, value), c.numeric}
	}
	if !c.is(model.ReferenceType) {
		return cell{escape(s.text(c, value)), c.numeric}
	}
	var links []string
	for _, id := range screen.Items(value) {
		link := escape(screen.Spell(id))
		if title := c.titles[screen.Spell(id)]; title != "" {
			link = s.Reference(c.property.References, id, title)
		}
		links = append(links, string(link))
	}
	return cell{HTML: template.HTML(strings.Join(links, ", "))}
}

func (c *column) spellsNumber(value any) bool {
	_, isNumber := value.(json.Number)
	return isNumber && (c.property == nil || c.is(model.FloatType))
}

// text is a value as plain text.
func (s *source) text(c *column, value any) string {
	switch {
	case value == nil:
		return ""
	case c.is(model.ReferenceType):
		var titles []string
		for _, id := range screen.Items(value) {
			titles = append(titles, cmp.Or(c.titles[screen.Spell(id)], screen.Spell(id)))
		}
		return strings.Join(titles, ", ")
	case c.isPeriod():
		return s.periodText(c.function, screen.Spell(value))
	case c.spellsNumber(value):
		if exact, ok := new(big.Rat).SetString(screen.Spell(value)); ok {
			return s.Number(json.Number(exact.FloatString(c.places)))
		}
	}
	return s.Text(c.property, value)
}

// heading is the text of a group's key, which is never empty.
func (s *source) heading(c *column, value any) string {
	if value == nil {
		return s.T("(none)")
	}
	return cmp.Or(s.text(c, value), s.T("(empty)"))
}

func titleOf(row screen.Row) string { return screen.Title(row.ID(), screen.Spell(row[titleKey])) }

func escape(text string) template.HTML { return template.HTML(template.HTMLEscapeString(text)) }

// valueID tells values apart, null and empty text too.
func valueID(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}

func wholeNumber(value any) int {
	n, _ := strconv.Atoi(screen.Spell(value))
	return n
}
