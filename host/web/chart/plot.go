package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"cellarer/host/plaintext"
)

const (
	// letterWidth is about how many pixels a character of an axis takes.
	letterWidth = 7
	// longestLabel is the most characters of a label under the plot, with its ellipsis.
	longestLabel = 16
	// mostDots is how many values a line can have and still mark each.
	mostDots = 40
	// mostTips is how many labels are still wide enough to point at.
	mostTips = 400
	// barShare is the part of a label's width that its bars fill.
	barShare = 0.72
)

// plotWidths are the least widths in pixels of the style sheet's three sizes of plot.
var plotWidths = [...]int{200, 400, 720}

// plot is upright bars or lines, between two axes.
type plot struct {
	// Gutter is the width in pixels of the values' axis.
	Gutter int
	Ticks  []tick
	// Labels holds, for each size of plot, the labels that fit.
	Labels [len(plotWidths)][]mark
	Bars   []mark
	Lines  []line
	Dots   []mark
	Tips   []mark
}

type tick struct {
	Y    percent
	Text string
	Zero bool
}

// mark is a rectangle, a dot or a text.
type mark struct {
	X, Y, Width, Height percent
	Colour              int
	Text                string
}

type line struct {
	Colour int
	// Path and Area are in a square of 100 units that is stretched over the plot.
	Path, Area string
}

func (c *Chart) plot(low, high float64) *plot {
	p, axis := &plot{}, newScale(low, high, c.counts())
	for _, n := range axis.ticks {
		text := c.locale.Number(n)
		if size := math.Abs(n); size >= 1e15 || size > 0 && size < 1e-6 {
			text = strconv.FormatFloat(n, 'g', -1, 64)
		}
		p.Ticks = append(p.Ticks, tick{100 - axis.share(n), text, n == 0})
		p.Gutter = max(p.Gutter, (utf8.RuneCountInString(text)+1)*letterWidth+4)
	}
	for size, width := range plotWidths {
		p.Labels[size] = c.labelsWithin(width)
	}
	for s := range c.Series {
		if c.Kind == Line {
			c.addLine(p, axis, s)
		} else {
			c.addBars(p, axis, s)
		}
	}
	if len(c.Labels) <= mostTips {
		for i := range c.Labels {
			p.Tips = append(p.Tips, mark{X: c.band() * percent(i), Width: c.band(), Text: c.tip(i)})
		}
	}
	return p
}

// counts reports whether all values are whole numbers.
func (c *Chart) counts() bool {
	return !slices.ContainsFunc(c.Series, func(series Series) bool {
		return slices.ContainsFunc(series.Values, func(v Value) bool { return !v.Null && v.Number != math.Trunc(v.Number) })
	})
}

// band is the width that each label has.
func (c *Chart) band() percent { return 100 / percent(len(c.Labels)) }

func (c *Chart) middle(i int) percent { return c.band() * (percent(i) + 0.5) }

// labelsWithin returns every so many labels, such that none touches another or the plot's sides.
func (c *Chart) labelsWithin(width int) (labels []mark) {
	longest := 1
	for _, label := range c.Labels {
		longest = max(longest, min(utf8.RuneCountInString(label), longestLabel))
	}
	fitting := max(1, width/((longest+1)*letterWidth))
	stride := (len(c.Labels) + fitting - 1) / fitting
	for i := stride / 2; i < len(c.Labels)-(stride-1)/2; i += stride {
		labels = append(labels, mark{X: c.middle(i), Text: plaintext.Shorten(c.Labels[i], longestLabel-1)})
	}
	return labels
}

func (c *Chart) addBars(p *plot, axis scale, s int) {
	// A lone bar would otherwise be a wall.
	group := min(c.band()*barShare, 14*percent(len(c.Series)))
	width := group / percent(len(c.Series))
	for i, v := range c.Series[s].Values {
		if !v.Null {
			start, length := axis.span(v.Number)
			p.Bars = append(p.Bars, mark{X: c.middle(i) - group/2 + width*percent(s), Y: 100 - start - length, Width: width, Height: length, Colour: s % colours})
		}
	}
}

// addLine breaks the line at each null, and marks a value that has no neighbour to be joined to.
func (c *Chart) addLine(p *plot, axis scale, s int) {
	values := c.Series[s].Values
	absent := func(i int) bool { return i < 0 || i == len(values) || values[i].Null }
	var path, area strings.Builder
	zero := coordinate(float64(100 - axis.share(0)))
	for i, v := range values {
		if v.Null {
			continue
		}
		dot := mark{X: c.middle(i), Y: 100 - axis.share(v.Number), Colour: s % colours}
		if len(values) <= mostDots || absent(i-1) && absent(i+1) {
			p.Dots = append(p.Dots, dot)
		}
		x, y := coordinate(float64(dot.X)), coordinate(float64(dot.Y))
		if absent(i - 1) {
			path.WriteString("M" + x + " " + y)
			area.WriteString("M" + x + " " + zero)
		} else {
			path.WriteString("L" + x + " " + y)
		}
		if area.WriteString("L" + x + " " + y); absent(i + 1) {
			area.WriteString("V" + zero + "Z")
		}
	}
	drawn := line{Colour: s % colours, Path: path.String()}
	if len(c.Series) == 1 {
		drawn.Area = area.String()
	}
	p.Lines = append(p.Lines, drawn)
}
