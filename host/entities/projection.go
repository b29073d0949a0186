package entities

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// MaxItems bounds each of props, sort, group_by and measures.
const MaxItems = 500

// projection is the members of a result's objects.
type projection []expr.Output

// project shows `_id` and the items of props, or all properties if there are none.
func project(row *expr.Row, props []string) projection {
	p := make(projection, 1, 1+max(len(props), len(row.Type.Properties)))
	p[0] = row.Query.Output(expr.IDName, row.ID())
	if len(props) == 0 {
		props = []string{"*"}
	}
	for _, item := range bounded(row.Query, "props", props) {
		if strings.TrimSpace(item) != "*" {
			if output := row.Project(parseItem(row, expr.ParseNamed, "props", item)); !strings.EqualFold(item, expr.IDName) {
				p.add(row.Query, output)
			}
			continue
		}
		for _, property := range row.Type.AllProperties() {
			if !row.Has(property) || len(props) > 1 && p.index(property.Name) >= 0 {
				continue
			}
			if name := property.Name; name != expr.IDName {
				p = append(p, row.Show(name, property))
			} else if !slices.Equal(row.Type.Key, []*model.Property{property}) {
				p = append(p, row.Show(`"_id"`, property))
			}
		}
	}
	return p
}

// versioned shows what an entity's version is made of. Formulas are left out, as they change with the clock and with other entities.
func versioned(row *expr.Row) []string {
	columns := row.Query.Output(expr.IDName, row.ID()).Columns
	for _, p := range row.Type.AllProperties() {
		if row.Has(p) && !p.IsFormula() && (p.Name != expr.IDName || !slices.Equal(row.Type.Key, []*model.Property{p})) {
			columns = append(columns, row.Show(p.Name, p).Columns...)
		}
	}
	return columns
}

func bounded(q *expr.Query, place string, items []string) []string {
	if len(items) > MaxItems {
		q.Fail(abi.Errorf(abi.CodeLimit, "%s has more than %d items", place, MaxItems))
		return nil
	}
	return items
}

// parseItem also takes an item that is a property's very name, quoted or not, such as `Unit Price`.
func parseItem(row *expr.Row, parse func(place, source string) (*expr.Expression, *abi.Error), place, item string) *expr.Expression {
	name, ending := strings.TrimSpace(item), ""
	for _, direction := range []string{" desc", " asc"} {
		if at := len(name) - len(direction); at > 0 && strings.EqualFold(name[at:], direction) && row.Type.Property(name, row.Has) == nil {
			name, ending = name[:at], direction
		}
	}
	if spelled := expr.Spell(name); spelled != name && row.Type.Property(name, row.Has) != nil {
		e := row.Query.Parse(parse, place, spelled+ending)
		e.Name = name
		return e
	}
	return row.Query.Parse(parse, place, item)
}

func (p projection) index(name string) int {
	return slices.IndexFunc(p, func(have expr.Output) bool { return have.Name == name })
}

func (p *projection) add(q *expr.Query, output expr.Output) {
	switch at := p.index(output.Name); {
	case at < 0:
		*p = append(*p, output)
	case !slices.Equal((*p)[at].Columns, output.Columns):
		q.Fail(invalid("give one of them another name with `as`", "two items are both called `%s`", output.Name))
	}
}

// sortTerm returns what a sort item means: an output, by its name or its position, or else what compile makes of it.
func (p projection) sortTerm(q *expr.Query, e *expr.Expression, compile func(*expr.Expression) expr.Term) expr.Term {
	position, numbered := e.Position()
	for i, output := range p {
		if (e.Calls(output.Name) || numbered && position == i+1) && output.Term.SQL() != "" {
			return output.Term
		}
	}
	if numbered {
		return q.Fail(invalid("give a name or an expression", "there is no item %d to sort by", position))
	}
	return compile(e)
}

func (p projection) columns() []string {
	columns := make([]string, 0, len(p))
	for i := range p {
		columns = append(columns, p[i].Columns...)
	}
	return columns
}

// appendMembers appends the members of an object, without its braces.
func (p projection) appendMembers(text []byte, cells []value.Value) []byte {
	for i := range p {
		if i > 0 {
			text = append(text, ',')
		}
		text, cells = p[i].Append(append(expr.AppendString(text, p[i].Name), ':'), cells)
	}
	return text
}

// cutMark ends a text that was too long for a result. A write refuses it.
const cutMark = " more characters, cut to fit]]"

// appendWithin appends the members as appendMembers does, and cuts their
// longest texts if they would not fit in room bytes. It reports whether it cut any.
func (p projection) appendWithin(text []byte, cells []value.Value, room int) ([]byte, bool) {
	start := len(text)
	text = p.appendMembers(text, cells)
	cut := false
	for longest := room; len(text)-start > room && longest > 16; longest = longest * 3 / 4 {
		short := make([]value.Value, len(cells))
		for i, cell := range cells {
			short[i] = shortened(cell, longest)
		}
		text = p.appendMembers(text[:start], short)
		cut = true
	}
	return text, cut
}

// shortened cuts a text that, without its images, is longer than so many bytes.
func shortened(cell value.Value, longest int) value.Value {
	if cell.Class != value.ClassText || len(cell.Text) <= longest {
		return cell
	}
	whole := richtext.Describe(cell.Text)
	if len(whole) <= longest {
		return cell
	}
	kept := strings.ToValidUTF8(whole[:longest], "")
	return value.Text(kept + "[[… " + strconv.Itoa(utf8.RuneCountInString(whole[len(kept):])) + cutMark)
}
