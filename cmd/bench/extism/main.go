// Command extism times one tool in Cellarer's sandbox and in the Extism Go SDK,
// side by side on the same wazero. The tool reads 20 entities from a gate that
// answers at once, and returns a summary.
//
// It is a module of its own, which keeps Extism out of the product. Run it in
// this folder: go run .
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

// contender is one way of running the tool.
type contender struct {
	name string
	call func(context.Context) ([]byte, error)
	// rounds holds the mean time of a call in each round.
	rounds []time.Duration
}

func main() {
	rounds := flag.Int("rounds", 5, "how many turns each contender gets")
	turn := flag.Duration("turn", time.Second, "how long a turn lasts")
	flag.Parse()
	if err := run(context.Background(), max(1, *rounds), *turn); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, rounds int, turn time.Duration) error {
	all, err := contenders(ctx)
	if err != nil {
		return err
	}
	want, err := all[0].call(ctx)
	if err != nil {
		return err
	}
	for range rounds {
		for _, c := range all {
			if err := c.measure(ctx, turn, want); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "HOST\tMEDIAN µs\tRATIO")
	for _, c := range all {
		fmt.Fprintf(table, "%s\t%d\t%.1f\n", c.name, c.median().Microseconds(), float64(c.median())/float64(all[0].median()))
	}
	return table.Flush()
}

// measure adds a round, in which every answer must be the right one.
func (c *contender) measure(ctx context.Context, turn time.Duration, want []byte) error {
	var began time.Time
	for calls := 0; ; calls++ {
		got, err := c.call(ctx)
		switch {
		case err != nil:
			return err
		case !bytes.Equal(got, want):
			return fmt.Errorf("it answers %s, not %s", got, want)
		case calls == 0: // the first call only warms up
			began = time.Now()
		case time.Since(began) >= turn:
			c.rounds = append(c.rounds, time.Since(began)/time.Duration(calls))
			return nil
		}
	}
}

func (c *contender) median() time.Duration {
	slices.Sort(c.rounds)
	return c.rounds[len(c.rounds)/2]
}
