package chart

import (
	"cmp"
	"embed"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/web/page"
)

//go:embed templates messages.toml assets
var files embed.FS

// Bundle must be added to a site that has charts.
var Bundle = page.NewBundle("chart", files, nil)

// Kind is how a chart shows its values.
type Kind string

// The kinds.
const (
	Bar  Kind = "bar"
	Line Kind = "line"
	// Pie shows the first series. Negative values are no shares of a whole, so it shows them as bars.
	Pie Kind = "pie"
)

// colours is how many series or slices the style sheet tells apart.
const colours = 8

// Chart is one or more series of values over the same labels.
type Chart struct {
	Kind Kind
	// Title names the chart to a screen reader. The page shows its own heading.
	Title string
	// Axis says what the labels are, such as "Month".
	Axis   string
	Labels []string
	// Sequence says that the labels follow one another, as days do, so that a
	// reader can tell those that are left out. Its bars stand upright.
	Sequence bool
	Series   []Series
	// Empty, if it is set, is what a chart without values says.
	Empty string

	locale *page.Locale
}

// Series has a value for each label. Missing ones are null.
type Series struct {
	Name   string
	Values []Value
}

// Value is a number, or none.
type Value struct {
	Number float64
	Null   bool
	// Text, if it is set, is shown instead of the formatted number.
	Text string
}

// Numbers returns values that are all present.
func Numbers(numbers ...float64) []Value {
	values := make([]Value, len(numbers))
	for i, n := range numbers {
		values[i].Number = n
	}
	return values
}

// drawing is what the template shows. One of Plot, Ranking and Pie is set, unless there is no value.
type drawing struct {
	*Chart
	Plot    *plot
	Ranking *ranking
	Pie     *pie
	Legend  []key
}

// key is an entry of a legend.
type key struct {
	Colour            int
	Name, Text, Share string
}

// Render returns a chart as a figure, in the request's language.
func Render(r *page.Request, c Chart) (template.HTML, error) {
	c.locale = r.Locale
	c.complete()
	d := drawing{Chart: &c}
	switch low, high, found := extent(c.Series); {
	case !found:
	case c.Kind == Pie && isWhole(c.Series[0]):
		d.Pie, d.Legend = c.pie()
	case c.Kind != Line && !c.Sequence && len(c.Labels)*len(c.Series) <= mostRanked:
		d.Ranking, d.Legend = c.ranking(low, high), c.legend()
	default:
		d.Plot, d.Legend = c.plot(low, high), c.legend()
	}
	return r.HTML(Bundle, "chart.html", d)
}

// complete gives every series a spelt value for each label, without changing the caller's.
func (c *Chart) complete() {
	c.Series = slices.Clone(c.Series)
	for s, series := range c.Series {
		values := make([]Value, len(c.Labels))
		given := copy(values, series.Values)
		for i := range values {
			v := &values[i]
			// Beyond this, the distance between two values could overflow.
			if v.Null = v.Null || i >= given || !(math.Abs(v.Number) <= 1e300); v.Null {
				v.Text = cmp.Or(v.Text, "–")
			} else if v.Text == "" {
				v.Text = c.locale.Number(v.Number)
			}
		}
		c.Series[s].Values = values
	}
}

// extent returns the range of the values and zero, and whether there is any value.
func extent(all []Series) (low, high float64, found bool) {
	for _, series := range all {
		for _, v := range series.Values {
			if !v.Null {
				low, high, found = min(low, v.Number), max(high, v.Number), true
			}
		}
	}
	return low, high, found
}

func (c *Chart) legend() (keys []key) {
	if len(c.Series) > 1 {
		for s, series := range c.Series {
			keys = append(keys, key{Colour: s % colours, Name: series.Name})
		}
	}
	return keys
}

// tip is what pointing at a label's marks tells.
func (c *Chart) tip(i int) string {
	lines := []string{c.Labels[i]}
	for _, series := range c.Series {
		lines = append(lines, strings.TrimPrefix(series.Name+": "+series.Values[i].Text, ": "))
	}
	return strings.Join(lines, "\n")
}

// percent is a place or a length, as a share of the drawing's width or height.
type percent float64

func (p percent) String() string { return coordinate(float64(p)) + "%" }

func coordinate(n float64) string {
	return strconv.FormatFloat(float64(int(math.Round(n*1000)))/1000, 'f', -1, 64)
}
