package view

import (
	"slices"
	"testing"
)

func TestRowsAreFilledByWhatHasNoWidth(t *testing.T) {
	// A negative width is the design's own.
	for _, c := range []struct{ given, want []int }{
		{[]int{6, 12}, []int{12, 12}},
		{[]int{3, 3, 3, 6, 6}, []int{4, 4, 4, 6, 6}},
		{[]int{-3, 6, -5}, []int{3, 9, 5}},
	} {
		var blocks []block
		for _, width := range c.given {
			blocks = append(blocks, block{Width: max(width, -width), stretches: width > 0})
		}
		if fillRows(blocks); !slices.EqualFunc(blocks, c.want, func(b block, width int) bool { return b.Width == width }) {
			t.Errorf("%v: got %+v, want %v", c.given, blocks, c.want)
		}
	}
}
