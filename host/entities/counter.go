package entities

import (
	"context"
	"math"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// mostReserved is how many numbers a writer takes from a counter at once.
// PostgreSQL slows down with each update of one row in a transaction.
const mostReserved = 256

// count is the numbers that a writer has taken from a counter. Others wait for its transaction to take theirs.
type count struct {
	// used is the last that was given to an entity, and reserved the last that may be.
	used, reserved int64
	step           int64
}

var returnCount = state("UPDATE " + model.CountersTable + " SET last = $1 WHERE property = $2 AND last = $3")

func givenCounter(p *model.Property) error {
	return invalid("leave it out", "`%s` is a counter, which numbers each new entity and never changes", p.Name)
}

// number gives a new entity its counter's next number. An admin's import may bring numbers of its own.
func (w *writer) number(ctx context.Context, values image, p *model.Property) (image, error) {
	c := w.counts[p]
	for outer := w.outer; c == nil && outer != nil; outer = outer.outer { // numbers of its own would leave a gap after these
		c = outer.counts[p]
	}
	if c == nil {
		c = &count{}
		put(&w.counts, p, c)
	}
	if given, _ := values.get(p); !given.IsNull() {
		if !w.bulk || !w.Caller.Admin {
			return nil, givenCounter(p)
		}
		c.used = max(c.used, p.Design.Count(given))
		return values, nil
	}
	for c.used >= c.reserved {
		if err := w.reserveNumbers(ctx, p, c); err != nil {
			return nil, err
		}
	}
	c.used++
	return append(values.without([]*model.Property{p}), field{p, p.Design.Counted(c.used)}), nil
}

// reserveNumbers takes the next numbers, or passes all those that another program has put in the column.
func (w *writer) reserveNumbers(ctx context.Context, p *model.Property, c *count) error {
	if c.step = min(max(2*c.step, 1), mostReserved); c.used > math.MaxInt64/2 {
		return abi.Errorf(abi.CodeLimit, "the counter `%s` has run out of numbers", p.Name)
	}
	if err := w.flush(ctx, p.Design.MoveCounter(w.Model.Dialect, c.used, c.step, &c.reserved)); err != nil {
		return err
	}
	c.used = c.reserved - c.step
	q, numbers, taken := w.query(nil), make([]string, c.step), false
	for i := range numbers {
		numbers[i] = q.Bind(p.Design.Counted(c.used + 1 + int64(i)))
	}
	row := q.From(expr.Everything{}, p.Owner)
	probe := q.Statement("SELECT 1" + fromWhere(row, row.Stored(p)+" IN ("+strings.Join(numbers, ", ")+")") + " LIMIT 1")
	probe.Row = func([]value.Value) error { taken = true; return nil }
	if err := w.flush(ctx, probe); err != nil || !taken {
		return err
	}
	return w.flush(ctx, store.Statement{SQL: "SELECT " + p.Column + " FROM " + p.Owner.Table, Row: func(cells []value.Value) error {
		c.used = max(c.used, p.Design.Count(cells[0]))
		return nil
	}})
}

// returnNumbers leaves each counter at the last number that was used, so that there is no gap.
func (w *writer) returnNumbers() {
	for p, c := range w.counts {
		switch {
		case c.used < c.reserved:
			w.queue = append(w.queue, w.statement(returnCount, value.Integer(c.used), value.Text(p.Design.ID()), value.Integer(c.reserved)))
		case c.used > c.reserved:
			w.queue = append(w.queue, p.Design.MoveCounter(w.Model.Dialect, c.used, 0, &c.reserved))
		}
	}
	w.counts = nil
}
