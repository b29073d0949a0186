package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"cellarer/host/store"
)

func TestABacklogWritesAtOnceAndThenInBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		written, lost := make(chan []int, 10), make(chan error, 1)
		full := errors.New("the disk is full")
		backlog := store.Backlog[[]int]{
			Pause:  time.Second,
			Failed: func(err error) { lost <- err },
			Write: func(_ context.Context, batch *[]int) error {
				if written <- *batch; slices.Contains(*batch, 0) {
					return full
				}
				return nil
			},
		}
		add := func(numbers ...int) {
			for _, n := range numbers {
				backlog.Add(func(batch *[]int) { *batch = append(*batch, n) })
			}
		}
		start := time.Now()
		want := func(after time.Duration, numbers ...int) {
			t.Helper()
			if got := <-written; !slices.Equal(got, numbers) || time.Since(start) != after {
				t.Errorf("%v were written after %s, want %v after %s", got, time.Since(start), numbers, after)
			}
		}
		add(1)
		want(0, 1)
		add(2, 3)
		want(time.Second, 2, 3)
		add(0)
		want(2*time.Second, 0)
		if err := <-lost; !errors.Is(err, full) {
			t.Error(err)
		}
		add(4)
		if err := backlog.Close(); err != nil {
			t.Error(err)
		}
		want(2*time.Second, 4)
		if add(5); backlog.Flush() != nil || len(written) > 0 {
			t.Error("a closed backlog has written")
		}
	})
}
