package chart

import (
	"math"
	"strconv"
)

const (
	// aimedSteps is about how many steps an axis has.
	aimedSteps = 4
	// finestStep keeps an axis of nearly equal values clear of the floats' underflow.
	finestStep = 1e-290
)

// scale is an axis from one round number to another.
type scale struct {
	low, high float64
	ticks     []float64
}

// newScale covers low to high, which include zero. Counts get whole steps.
func newScale(low, high float64, whole bool) scale {
	if low == high {
		high = 1
	}
	rough := max((high-low)/aimedSteps, finestStep)
	if whole {
		rough = max(rough, 1)
	}
	exponent := int(math.Floor(math.Log10(rough)))
	factor := 10
	for _, f := range []int{5, 2, 1} {
		if times(f, exponent) >= rough {
			factor = f
		}
	}
	step := times(factor, exponent)
	var s scale
	first, last := int(math.Floor(low/step)), int(math.Ceil(high/step))
	for n := first; n <= max(last, first+1); n++ {
		s.ticks = append(s.ticks, times(n*factor, exponent))
	}
	s.low, s.high = min(low, s.ticks[0]), max(high, s.ticks[len(s.ticks)-1])
	return s
}

// times returns n × 10^exponent as the float nearest to it, which 3 * 0.1 is not.
func times(n, exponent int) float64 {
	product, _ := strconv.ParseFloat(strconv.Itoa(n)+"e"+strconv.Itoa(exponent), 64)
	return product
}

// share places a value on the axis, from 0 at its low end to 100 at its high one.
func (s scale) share(n float64) percent { return percent((n - s.low) / (s.high - s.low) * 100) }

// span returns where the bar from zero to a value begins on the axis, and its length.
func (s scale) span(n float64) (start, length percent) {
	start = s.share(min(n, 0))
	return start, s.share(max(n, 0)) - start
}
