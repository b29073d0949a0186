package main

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestASoakFailsForALeakAndNotForSpikesOrWarmingUp(t *testing.T) {
	for fault, goroutines := range map[string]func(second int) float64{
		"":           func(second int) float64 { return float64(min(second, 100) + 900*(second%60/54)) },
		"Goroutines": func(second int) float64 { return 100 + float64(second)/30 },
	} {
		run := &crowdRun{}
		for second := 0; second < 600; second += 6 {
			reading := vitals{at: time.Unix(int64(second), 0)}
			for i, sign := range signs {
				if reading.values[i] = 50; sign.metric == "go_goroutines" {
					reading.values[i] = goroutines(second)
				}
			}
			run.during = append(run.during, reading)
		}
		if err := judgeSoak(report{io.Discard}, run); (err == nil) != (fault == "") || err != nil && !strings.HasPrefix(err.Error(), fault) {
			t.Errorf("got %v, want a fault of %q", err, fault)
		}
	}
}

func TestSomeOfTheMixedReadsAreSpelledOut(t *testing.T) {
	random, spelled := rand.New(rand.NewPCG(1, 2)), 0
	for _, w := range newShop(smallestShop).mixedReads() {
		if arguments := w.arguments(w.draw(random)); strings.Contains(arguments, " and quantity < ") && !strings.Contains(arguments, "params") {
			spelled++
		}
	}
	if spelled != 1 {
		t.Errorf("%d are", spelled)
	}
}
