package view

import (
	"html/template"

	"cellarer/host/apps"
)

// figure is one number, or the measures of the first group.
type figure struct {
	// Group names the first group, if there are groups.
	Group  string
	Values []pair
	// Labelled says that the control's heading is enough to tell what its one value is.
	Labelled bool
}

func drawFigure(s *source, c *apps.Control) (template.HTML, error) {
	keys, measures, err := s.groupColumns()
	if err != nil {
		return "", err
	}
	if !s.Aggregates() {
		s = s.unordered()
	}
	rows, _, err := s.groups(keys, measures, 0, 1)
	if err != nil {
		return "", err
	}
	if err := s.learn(rows, append(keys, measures...)...); err != nil {
		return "", err
	}
	f := figure{Labelled: c.Label != "" && len(measures) == 1}
	for _, m := range measures {
		text := "–"
		if len(rows) > 0 && rows[0][m.key] != nil {
			text = s.text(m, rows[0][m.key])
		}
		f.Values = append(f.Values, pair{m.label, text})
	}
	if len(rows) > 0 {
		f.Group = s.headings(keys, rows[0])
	}
	return s.HTML(Bundle, "figure.html", f)
}
