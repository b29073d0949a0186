package chart

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/web/page"
)

var site = func() *page.Site {
	site := page.NewSite(page.Options{})
	site.Add(Bundle)
	return site
}()

// element is a tag of a drawing, with the text that follows its opening.
type element struct {
	tag, text  string
	attributes map[string]string
}

type elements []element

func draw(t rapid.TB, c Chart) (all elements) {
	t.Helper()
	markup, err := Render(site.NewRequest(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)), c)
	if err != nil {
		t.Fatal(err)
	}
	decoder, open := xml.NewDecoder(strings.NewReader(string(markup))), false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err, markup)
		}
		start, isStart := token.(xml.StartElement)
		if text, isText := token.(xml.CharData); isText && open {
			all[len(all)-1].text = string(text)
		}
		if open = isStart; isStart {
			e := element{tag: start.Name.Local, attributes: map[string]string{}}
			for _, a := range start.Attr {
				e.attributes[a.Name.Local] = a.Value
			}
			all = append(all, e)
		}
	}
}

// of lists some attributes of each element of a class, or with none its text.
func (all elements) of(class string, attributes ...string) string {
	var found []string
	for _, e := range all {
		if slices.Contains(strings.Fields(e.attributes["class"]), class) {
			values := []string{e.text}
			for _, name := range attributes {
				values = append(values, e.attributes[name])
			}
			found = append(found, strings.TrimSpace(strings.Join(values, " ")))
		}
	}
	return strings.Join(found, "; ")
}

func of(kind Kind, sequence bool, values ...Value) Chart {
	c := Chart{Kind: kind, Title: "T", Sequence: sequence, Series: []Series{{Values: values}}}
	for i := range values {
		c.Labels = append(c.Labels, "L"+strconv.Itoa(i))
	}
	return c
}

func TestMarksStandWhereTheirValuesSay(t *testing.T) {
	null := Value{Null: true}
	for name, c := range map[string]struct {
		chart      Chart
		class      string
		attributes []string
		want       string
	}{
		"a negative bar hangs from zero":    {of(Bar, true, Numbers(30, -10)...), "chart-bar", []string{"y", "height"}, "0% 75%; 75% 25%"},
		"a lying one points left":           {of(Bar, false, Numbers(30, -10)...), "chart-bar", []string{"x", "width"}, "25% 75%; 0% 25%"},
		"null has no bar":                   {of(Bar, true, null, Value{Number: 4}), "chart-bar", []string{"height"}, "100%"},
		"zeros lie on the axis":             {of(Line, true, Numbers(0, 0)...), "chart-line", []string{"d"}, "M25 100L75 100"},
		"null breaks a line":                {of(Line, true, Value{Number: 4}, Value{Number: 2}, null, Value{Number: 1}), "chart-line", []string{"d"}, "M12.5 0L37.5 50M87.5 75"},
		"one value is a dot":                {of(Line, true, Numbers(2)...), "chart-dot", []string{"cx", "cy"}, "50% 0%"},
		"slices follow one another":         {of(Pie, false, Numbers(1, 3)...), "chart-slice", []string{"stroke-dasharray", "stroke-dashoffset"}, "25 75 0; 75 25 -25"},
		"one slice is the whole ring":       {of(Pie, false, null, Value{Number: 7}), "chart-slice", []string{"stroke-dasharray"}, "100 0"},
		"a pie with a loss becomes bars":    {of(Pie, false, Numbers(3, -1)...), "chart-bar", []string{"width"}, "75%; 25%"},
		"the smallest slices are added up":  {of(Pie, false, Numbers(0.1, 1, 2, 3, 4, 5, 6, 7, 0.2)...), "chart-number", nil, "1; 2; 3; 4; 5; 6; 7; 0.3"},
		"nothing but null is an empty note": {of(Bar, true, null, Value{Number: math.NaN()}), "chart-empty", nil, "There is nothing to draw."},
		"so is no series":                   {Chart{Kind: Pie}, "chart-empty", nil, "There is nothing to draw."},
	} {
		if got := draw(t, c.chart).of(c.class, c.attributes...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAxesHaveRoundSteps(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		whole     bool
		want      []float64
	}{
		{0, 0.37, false, []float64{0, 0.1, 0.2, 0.3, 0.4}},
		{0, 2, true, []float64{0, 1, 2}},
		{-1300, 4100, true, []float64{-2000, 0, 2000, 4000, 6000}},
		{-3, 0, true, []float64{-3, -2, -1, 0}},
	} {
		if got := newScale(c.low, c.high, c.whole).ticks; !slices.Equal(got, c.want) {
			t.Errorf("%v to %v: got %v, want %v", c.low, c.high, got, c.want)
		}
	}
}

func TestAnyValuesStayWithinTheDrawing(t *testing.T) {
	value := rapid.Custom(func(t *rapid.T) Value {
		return Value{Number: rapid.OneOf(rapid.Float64(), rapid.Float64Range(-9, 9)).Draw(t, "number"), Null: rapid.Bool().Draw(t, "null")}
	})
	const label = `<script>"&`
	rapid.Check(t, func(t *rapid.T) {
		c := Chart{Kind: rapid.SampledFrom([]Kind{Bar, Line, Pie}).Draw(t, "kind"), Title: label, Sequence: rapid.Bool().Draw(t, "sequence")}
		c.Labels = slices.Repeat([]string{label}, rapid.IntRange(0, 70).Draw(t, "labels"))
		for range rapid.IntRange(0, 3).Draw(t, "series") {
			c.Series = append(c.Series, Series{label, rapid.SliceOfN(value, 0, 70).Draw(t, "values")})
		}
		for _, e := range draw(t, c) {
			if e.tag == "script" || e.attributes["style"] != "" {
				t.Fatalf("a page's policy would refuse %v", e)
			}
			for name, text := range e.attributes {
				number, isShare := strings.CutSuffix(text, "%")
				if n, _ := strconv.ParseFloat(number, 64); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") || isShare && (n < 0 || n > 100) {
					t.Fatalf("%s has %s=%s", e.tag, name, text)
				}
			}
		}
	})
}

func TestOfManyLabelsFewAreDrawnAndAllAreListed(t *testing.T) {
	drawn, listed := 0, 0
	for _, e := range draw(t, of(Line, true, make([]Value, 3000)...)) {
		if e.tag == "text" && strings.HasPrefix(e.text, "L") {
			drawn++
		} else if e.attributes["scope"] == "row" {
			listed++
		}
	}
	if drawn < len(plotWidths) || drawn > 32 || listed != 3000 {
		t.Errorf("%d labels are drawn and %d listed", drawn, listed)
	}
}
