package value_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"cellarer/host/value"
)

func TestNumber(t *testing.T) {
	for text, want := range map[string]value.Value{
		" 12\n": value.Integer(12), "-1.5e2": value.Real(-150), "9223372036854775808": value.Real(1 << 63),
		"": {}, "1,5": {}, "0x10": {}, "Inf": {}, "NaN": {}, "1e999": {}, "1_0": {}, "\u00a012": {},
	} {
		if got := value.Text(text).Number(); got != want {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
	if got := value.Real(value.Round(-0.001, 2)).String(); got != "0" {
		t.Errorf("a negative zero is spelled %s", got)
	}
}

func TestFloatsActAsTheirDecimals(t *testing.T) {
	float := func(r *big.Rat) float64 {
		x, _ := r.Float64()
		return x
	}
	rapid.Check(t, func(t *rapid.T) {
		var total big.Rat
		var scaled, free, half value.Sum
		for range rapid.IntRange(1, 20).Draw(t, "count") {
			n := big.NewRat(rapid.Int64Range(-1e11, 1e11).Draw(t, "thousandths"), 1000)
			rounded, _ := new(big.Rat).SetString(n.FloatString(2))
			if got := value.Round(float(n), 2); got != float(rounded) {
				t.Fatalf("%v rounds to %v", float(n), got)
			}
			before := float(&total)
			if got := value.Fit(value.Add(before, float(n))); got != float(total.Add(&total, n)) {
				t.Fatalf("%v + %v is %v", before, float(n), got)
			}
			scaled.Add(value.Real(float(n)), 3)
			half.Add(value.Real(float(n)), value.FreeScale)
		}
		free.Merge(&half, value.FreeScale)
		if a, b := scaled.Total(3).Float(), free.Total(value.FreeScale).Float(); a != float(&total) || b != a {
			t.Fatalf("the sum is %v at its scale and %v with none, want %v", a, b, float(&total))
		}
	})
}

func TestSumGoesOnPastTheLargestInteger(t *testing.T) {
	var sum value.Sum
	sum.Add(value.Integer(math.MaxInt64), 0)
	sum.Add(value.Integer(math.MaxInt64), 0)
	if got := sum.Total(0); got != value.Real(1<<64) {
		t.Errorf("got %+v", got)
	}
}
