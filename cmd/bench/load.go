package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// checkEvery is how many answers on a connection go by between two that are
// compared in full. Every answer is checked for success.
const checkEvery = 50

// turn is what one server did in one round.
type turn struct {
	calls   int
	elapsed time.Duration
	cpu     time.Duration
}

func (t turn) rate() float64 { return float64(t.calls) / t.elapsed.Seconds() }

// sample is an answer that is compared once the clock has stopped.
type sample struct {
	draw draw
	body []byte
}

// caller is one connection's share of a turn.
type caller struct {
	client  *client
	calls   int
	samples []sample
}

// load calls a server on several connections, each at least once and until the
// duration has passed, and then checks what the server did.
func (s *server) load(ctx context.Context, w *workload, connections int, duration time.Duration) (turn, error) {
	callers := make([]caller, connections)
	for i := range callers {
		c, err := dial(ctx, s.endpoint)
		if err != nil {
			return turn{}, err
		}
		defer c.conn.Close()
		callers[i].client = c
	}
	group, groupCtx := errgroup.WithContext(ctx)
	cpu, start := s.process.cpu(), time.Now()
	for i := range callers {
		group.Go(func() error { return callers[i].repeat(groupCtx, s.dialect, w, start.Add(duration)) })
	}
	if err := group.Wait(); err != nil {
		return turn{}, fmt.Errorf("%s, workload %s: %w", s.name, w.name, err)
	}
	t := turn{elapsed: time.Since(start), cpu: s.process.cpu() - cpu}
	for _, c := range callers {
		t.calls += c.calls
		for _, kept := range c.samples {
			if err := checkAnswer(s.dialect, kept.body, w.want(kept.draw)); err != nil {
				return turn{}, fmt.Errorf("%s answered workload %s wrongly for %d: %w", s.name, w.name, kept.draw.id, err)
			}
		}
	}
	s.orders += t.calls * w.adds
	return t, nil
}

func (c *caller) repeat(ctx context.Context, d dialect, w *workload, deadline time.Time) error {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	for ; c.calls == 0 || time.Now().Before(deadline); c.calls++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		drawn := w.draw(random)
		body, err := c.client.call(d.request(w, drawn))
		// Node drops a kept connection that its busy thread has not read for five seconds.
		if _, ours := d.(cellarer); errors.Is(err, syscall.ECONNRESET) && !ours && w.adds == 0 && c.calls > 0 {
			return nil
		}
		if err != nil {
			return err
		}
		if w.want != nil && c.calls%checkEvery == 0 {
			c.samples = append(c.samples, sample{drawn, bytes.Clone(body)})
		}
	}
	return nil
}

// contest is the turns of several servers at one workload, by server and round.
type contest struct {
	workload    *workload
	connections int
	turns       [][]turn
}

// compete lets the servers take turns, in an order that rotates with each round.
// Where single calls are so slow that the rounds overrun by far, fewer are run.
func compete(ctx context.Context, o *options, servers []*server, w *workload) ([]contest, error) {
	for _, s := range servers {
		if _, err := s.load(ctx, w, 1, o.duration); err != nil {
			return nil, err
		}
	}
	var contests []contest
	for _, connections := range o.connections {
		c := contest{w, connections, make([][]turn, len(servers))}
		overrun := time.Now().Add(2 * o.duration * time.Duration(o.rounds*len(servers)))
		for round := 0; round < o.rounds && (round == 0 || time.Now().Before(overrun)); round++ {
			for place := range servers {
				i := (place + round) % len(servers)
				t, err := servers[i].load(ctx, w, connections, o.duration)
				if err != nil {
					return nil, err
				}
				c.turns[i] = append(c.turns[i], t)
			}
		}
		contests = append(contests, c)
	}
	return contests, nil
}

// rate is a server's median number of calls a second.
func (c contest) rate(server int) float64 {
	var rates []float64
	for _, t := range c.turns[server] {
		rates = append(rates, t.rate())
	}
	return median(rates)
}

// cpuPerCall is the time that a server's own process spent on a call.
func (c contest) cpuPerCall(server int) time.Duration {
	var total turn
	for _, t := range c.turns[server] {
		total.calls, total.cpu = total.calls+t.calls, total.cpu+t.cpu
	}
	return total.cpu / time.Duration(total.calls)
}

// ratio compares the first server with the best of the others, by their medians
// and, from worst to best, in single rounds.
func (c contest) ratio() (medians, worst, best float64) {
	rival := 1
	for i := 2; i < len(c.turns); i++ {
		if c.rate(i) > c.rate(rival) {
			rival = i
		}
	}
	var rounds []float64
	for round, t := range c.turns[0] {
		rounds = append(rounds, t.rate()/c.turns[rival][round].rate())
	}
	return c.rate(0) / c.rate(rival), slices.Min(rounds), slices.Max(rounds)
}

func median[T float64 | time.Duration](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
