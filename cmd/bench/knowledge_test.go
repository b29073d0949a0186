package main

import (
	"math"
	"testing"

	"cellarer/internal/testenv"
)

func TestNDCG(t *testing.T) {
	// Gains of 1 at the first rank and 2 at the third, against 2 and then 1.
	want := (1 + 2/2.0) / (2 + 1/math.Log2(3))
	if got := nDCG([]string{"b", "x", "a"}, map[string]float64{"a": 2, "b": 1}); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKnowledgeRanking(t *testing.T) {
	score := func(name string, e searchEngine) float64 {
		set, err := readRetrievalSet(testenv.Data(t, name))
		if err != nil {
			t.Fatal(err)
		}
		score, err := set.evaluate(t.Context(), e, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		return score
	}
	ours, bleve := searchEngines[0], searchEngines[1]
	for name, least := range map[string]float64{"scifact": 0.72, "ntrex-cs": 1.25 * score("ntrex-cs", bleve), "ntrex-et": 1.25 * score("ntrex-et", bleve)} {
		if got := score(name, ours); got < least {
			t.Errorf("nDCG@10 on %s is %.4f, below %.4f", name, got, least)
		}
	}
}
