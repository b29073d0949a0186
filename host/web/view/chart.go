package view

import (
	"cmp"
	"encoding/json"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/chart"
	"cellarer/host/web/screen"
)

const (
	// mostPoints is how many groups a chart reads.
	mostPoints = 3000
	// mostSeries is how many a chart tells apart by colour.
	mostSeries = 8
)

// drawChart labels by the first group. A second group makes the series, or else the measures do.
func drawChart(s *source, c *apps.Control) (template.HTML, error) {
	keys, measures, err := s.groupColumns()
	if err != nil {
		return "", err
	}
	ordered := len(s.Sort) > 0
	s.sortNaturally(keys...)
	rows, more, err := s.groups(keys, measures, 0, s.limit(mostPoints, mostPoints))
	if err != nil {
		return "", err
	}
	if err := s.learn(rows, slices.Concat(keys, measures)...); err != nil {
		return "", err
	}
	drawn := chart.Chart{Kind: cmp.Or(chart.Kind(c.Chart), chart.Bar), Title: labelOf(c), Empty: s.T("Nothing to draw yet. Widen the filters, or add some data.")}
	var view struct {
		Chart template.HTML
		Notes []string
	}
	cut := more && s.Limit == nil
	if cut { // so that a group that was not read is not taken for zero
		s.Limit = new(len(rows))
	}
	if !s.plotGroups(&drawn, keys, measures, rows, s.axis(keys[0], rows, ordered)) {
		view.Notes = append(view.Notes, s.T("Only the first {0} series are shown.", mostSeries))
	}
	if cut {
		view.Notes = append(view.Notes, s.T("Only the first {0} groups are shown.", len(rows)))
		if drawn.Kind == chart.Pie { // shares of a part would pass for shares of the whole
			drawn.Kind = chart.Bar
		}
	}
	if view.Chart, err = chart.Render(s.Request, drawn); err != nil {
		return "", err
	}
	return s.HTML(Bundle, "plot.html", view)
}

// axis returns a key's values in the order of the rows. Periods that run forward
// get those between them, or a quiet month would vanish and the line over it mislead.
func (s *source) axis(key *column, rows []screen.Row, ordered bool) []any {
	values := distinct(key, rows)
	unit, isPeriod := key.period()
	dated := slices.DeleteFunc(slices.Clone(values), func(v any) bool { return v == nil })
	forward := slices.IsSortedFunc(dated, func(a, b any) int { return cmp.Compare(screen.Spell(a), screen.Spell(b)) })
	if !isPeriod || len(dated) == 0 || !forward || s.Having != "" || ordered && s.Limit != nil {
		return values
	}
	spelt := unit.between(screen.Spell(dated[0]), screen.Spell(dated[len(dated)-1]), mostPoints)
	var filled []any
	for _, text := range spelt {
		if len(dated) > 0 && screen.Spell(dated[0]) == text {
			filled, dated = append(filled, dated[0]), dated[1:]
		} else {
			filled = append(filled, text)
		}
	}
	if len(dated) > 0 {
		return values
	}
	if slices.Contains(values, nil) {
		filled = append(filled, nil)
	}
	return filled
}

// distinct returns each of a column's values once, in the order of the rows.
func distinct(c *column, rows []screen.Row) (values []any) {
	seen := map[string]bool{}
	for _, row := range rows {
		if id := valueID(row[c.key]); !seen[id] {
			seen[id], values = true, append(values, row[c.key])
		}
	}
	return values
}

// plotGroups reports whether there was a colour for every series.
func (s *source) plotGroups(drawn *chart.Chart, keys, measures []*column, rows []screen.Row, axis []any) (complete bool) {
	_, isPeriod := keys[0].period()
	drawn.Axis, drawn.Sequence = keys[0].label, isPeriod || keys[0].numeric || keys[0].is(model.DateTimeType)
	places := make(map[string]int, len(axis))
	for i, value := range axis {
		places[valueID(value)], drawn.Labels = i, append(drawn.Labels, s.heading(keys[0], value))
	}
	series, complete := map[string]int{}, true
	for _, row := range rows {
		for _, m := range measures {
			id, name := m.key, m.label
			if len(keys) > 1 {
				if name = s.headings(keys[1:], row); len(measures) > 1 {
					name += " · " + m.label
				}
			}
			for _, key := range keys[1:] {
				id += valueID(row[key.key]) + ","
			}
			if _, begun := series[id]; !begun {
				if len(series) == mostSeries {
					complete = false
					continue
				}
				series[id], drawn.Series = len(series), append(drawn.Series, chart.Series{Name: name, Values: slices.Repeat([]chart.Value{s.absent(m)}, len(axis))})
			}
			drawn.Series[series[id]].Values[places[valueID(row[keys[0].key])]] = s.point(m, row[m.key])
		}
	}
	return complete
}

// absent is a measure of no entities: a count or a sum is zero, unless the group may only have been left out.
func (s *source) absent(m *column) chart.Value {
	if (m.function == "count" || m.function == "sum") && s.Having == "" && s.Limit == nil {
		return s.point(m, json.Number("0"))
	}
	return chart.Value{Null: true}
}

func (s *source) point(m *column, value any) chart.Value {
	number, err := strconv.ParseFloat(screen.Spell(value), 64)
	return chart.Value{Number: number, Null: err != nil, Text: s.text(m, value)}
}

// headings is the text of several keys of a group.
func (s *source) headings(keys []*column, row screen.Row) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = s.heading(key, row[key.key])
	}
	return strings.Join(texts, " · ")
}
