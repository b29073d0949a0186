package chart

import (
	"cmp"
	"slices"
	"strconv"
)

// pie is a ring whose length is 100 units, of which each slice strokes its share.
type pie struct{ Slices []slice }

type slice struct {
	Colour int
	// Dashes and Offset are the stroke's pattern.
	Dashes, Offset string
	Text           string
}

// isWhole reports whether a series' values can be shown as shares of their sum.
func isWhole(series Series) bool {
	low, high, _ := extent([]Series{series})
	return low == 0 && high > 0
}

func (c *Chart) pie() (*pie, []key) {
	labels, values := c.largest()
	total := 0.0
	for _, v := range values {
		total += v.Number
	}
	var p pie
	var keys []key
	start := 0.0
	for i, v := range values {
		share := v.Number / total * 100
		k := key{Colour: i, Name: labels[i], Text: v.Text, Share: c.locale.Number(strconv.FormatFloat(share, 'f', 1, 64)) + "%"}
		keys = append(keys, k)
		p.Slices = append(p.Slices, slice{i, coordinate(share) + " " + coordinate(100-share), coordinate(-start), k.Name + ": " + k.Text + " (" + k.Share + ")"})
		start += share
	}
	return &p, keys
}

// largest returns the first series' values in their order, with those for which no colour is left added up.
func (c *Chart) largest() (labels []string, values []Value) {
	all := c.Series[0].Values
	var present []int
	for i, v := range all {
		if !v.Null {
			present = append(present, i)
		}
	}
	var rest []int
	if len(present) > colours {
		slices.SortStableFunc(present, func(a, b int) int { return cmp.Compare(all[b].Number, all[a].Number) })
		present, rest = present[:colours-1], present[colours-1:]
		slices.Sort(present)
	}
	for _, i := range present {
		labels, values = append(labels, c.Labels[i]), append(values, all[i])
	}
	if len(rest) == 0 {
		return labels, values
	}
	sum := 0.0
	for _, i := range rest {
		sum += all[i].Number
	}
	// Twelve digits drop what adding floats has added.
	sum, _ = strconv.ParseFloat(strconv.FormatFloat(sum, 'g', 12, 64), 64)
	return append(labels, c.locale.T("Other")), append(values, Value{Number: sum, Text: c.locale.Number(sum)})
}
