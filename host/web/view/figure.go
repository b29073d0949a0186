package view

import (
	"cmp"
	"html/template"

	"cellarer/host/apps"
	"cellarer/host/web/screen"
)

// figure is measures of all the entities together.
type figure struct {
	Values []pair
	// Labelled says that the control's heading is enough to tell what its one value is.
	Labelled bool
}

func drawFigure(s *source, c *apps.Control) (template.HTML, error) {
	_, measures, err := s.groupColumns()
	if err != nil {
		return "", err
	}
	total, err := s.total(measures...)
	if err != nil {
		return "", err
	}
	if err := s.learn([]screen.Row{total}, measures...); err != nil {
		return "", err
	}
	f := figure{Labelled: c.Label != "" && len(measures) == 1}
	for _, m := range measures {
		f.Values = append(f.Values, pair{m.label, cmp.Or(s.text(m, total[m.key]), "–")})
	}
	return s.HTML(Bundle, "figure.html", f)
}
