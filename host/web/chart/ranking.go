package chart

// mostRanked is how many bars may lie under one another. More stand upright.
const mostRanked = 60

// ranking is bars that lie beside their labels, which can then be of any length.
type ranking struct {
	Rows []rank
	// Zero is where the bars begin.
	Zero percent
}

type rank struct {
	Label string
	Bars  []mark
}

func (c *Chart) ranking(low, high float64) *ranking {
	if low == high {
		high = 1
	}
	axis := scale{low: low, high: high}
	r := &ranking{Zero: axis.share(0)}
	for i, label := range c.Labels {
		row := rank{Label: label}
		for s, series := range c.Series {
			bar := mark{X: r.Zero, Colour: s % colours, Text: series.Values[i].Text}
			if v := series.Values[i]; !v.Null {
				bar.X, bar.Width = axis.span(v.Number)
			}
			row.Bars = append(row.Bars, bar)
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}
