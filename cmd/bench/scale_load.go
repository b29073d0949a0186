package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// visitLength is how many rounds a client does before it moves to another database, on a new connection.
	visitLength = 50
	// checkOneIn is how rarely a read is compared in full. More would take the cores from the server.
	checkOneIn = 10
	// buyer places every new order. No read looks at this customer or its owner, so their answers stay known.
	buyer = 1
)

// tally counts what clients have seen.
type tally struct {
	waits                   []time.Duration
	writes, checked, failed int
	// failure is one of the failures.
	failure error
	elapsed time.Duration
}

// visitor is a client that goes from one database to another.
type visitor struct {
	tally

	shop   *shop
	reads  []workload
	random *rand.Rand
	client *client
}

// load runs the clients. They begin all at once, each at a database of its own, as far as those go.
func (f *fleet) load(ctx context.Context) (all tally) {
	began, reads := time.Now(), f.shop.mixedReads()
	ctx, cancel := context.WithTimeout(ctx, f.duration)
	defer cancel()
	visitors := make([]visitor, f.clients)
	var running sync.WaitGroup
	for i := range visitors {
		v := &visitors[i]
		v.shop, v.reads, v.random = f.shop, reads, rand.New(rand.NewPCG(uint64(i), 1))
		running.Go(func() {
			for at := i; v.failure == nil && ctx.Err() == nil; at = v.random.Int() {
				t := f.tenants[at%len(f.tenants)]
				if err := v.visit(ctx, t); err != nil {
					v.failed, v.failure = 1, fmt.Errorf("%s: %w", t.name, err)
				}
			}
		})
	}
	running.Wait()
	all.elapsed = time.Since(began)
	for _, v := range visitors {
		all.waits, all.failure = append(all.waits, v.waits...), cmp.Or(all.failure, v.failure)
		all.writes, all.checked, all.failed = all.writes+v.writes, all.checked+v.checked, all.failed+v.failed
	}
	return all
}

// mixedReads lists each kind of read as often as it is to be drawn.
func (s *shop) mixedReads() []workload {
	latest, byOwner := s.latestOrders(), s.ownerByMonth()
	latest.draw, byOwner.draw = between(buyer+1, s.customers), between(ownerOf(buyer)+1, employees)
	// Agents write values into their filters, so that few calls are spelled alike.
	spelled := latest
	spelled.arguments = func(d draw) string {
		return strings.Replace(latest.arguments(d), `:c","params":{"c":`+strconv.Itoa(d.id)+`}`, fmt.Sprintf(`%d and quantity < %d"`, d.id, 10+rand.Int32N(1e6)), 1)
	}
	return append(slices.Repeat([]workload{s.oneOrder()}, 5), latest, latest, spelled, byOwner, s.rareWord())
}

func (v *visitor) visit(ctx context.Context, t *tenant) (err error) {
	if v.client, err = dial(context.WithoutCancel(ctx), t.endpoint); err != nil {
		return err
	}
	defer v.client.conn.Close()
	for round := 0; round < visitLength && err == nil && ctx.Err() == nil; round++ {
		if v.random.IntN(5) == 0 {
			err = v.write(t)
			continue
		}
		w := &v.reads[v.random.IntN(len(v.reads))]
		var want func(draw) []row
		if v.random.IntN(checkOneIn) == 0 {
			want = w.want
		}
		_, err = v.call(w, w.draw(v.random), want)
	}
	return err
}

// write adds an order and reads it back, which also tells one database from another.
func (v *visitor) write(t *tenant) error {
	add, one := v.shop.addOrder(), v.shop.oneOrder()
	d := add.draw(v.random)
	o := &d.orders[0]
	o.customer = buyer
	for i := range o.words {
		o.words[i] %= vocabulary - rareWords
	}
	body, err := v.call(&add, d, nil)
	if err != nil {
		return err
	}
	v.writes++
	t.added.Add(1)
	var answer struct {
		Result struct {
			StructuredContent struct {
				IDs []int `json:"created_ids"`
			}
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Result.StructuredContent.IDs) != 1 {
		return fmt.Errorf("the answer to a write names no new order: %.500s", body)
	}
	want := row{}
	for i, value := range v.shop.values(*o) {
		want[orderColumns[i]] = value
	}
	_, err = v.call(&one, draw{id: answer.Result.StructuredContent.IDs[0]}, func(draw) []row { return []row{want} })
	return err
}

// call compares the answer in full unless want is nil.
func (v *visitor) call(w *workload, d draw, want func(draw) []row) ([]byte, error) {
	began := time.Now()
	body, err := v.client.call(w.tool, w.arguments(d))
	v.waits = append(v.waits, time.Since(began))
	if err != nil || want == nil {
		return body, err
	}
	v.checked++
	if err := checkAnswer(cellarer{}, body, want(d)); err != nil {
		return nil, fmt.Errorf("a wrong answer to workload %s for %d: %w", w.name, d.id, err)
	}
	return body, nil
}

func (r report) tally(t *tally) {
	slices.Sort(t.waits)
	wait := func(percent int) string {
		if len(t.waits) == 0 {
			return figure(0)
		}
		return figure(t.waits[(len(t.waits)-1)*percent/100].Seconds()*1000) + " ms"
	}
	calls := float64(len(t.waits))
	r.header("Calls", "A second", "Writes", "Compared in full", "Failed", "Median", "99th percentile", "Slowest")
	r.row(figure(calls), figure(calls/t.elapsed.Seconds()), figure(float64(t.writes)), figure(float64(t.checked)),
		strconv.Itoa(t.failed), wait(50), wait(99), wait(100))
}
