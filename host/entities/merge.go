package entities

import (
	"errors"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// together is how many rows one statement inserts.
const together = 50

// valueRows returns the rows of a VALUES clause. cell gives SQL for each value, counted across the rows.
func valueRows(rows, columns int, cell func(i int) string) string {
	var sql strings.Builder
	for i := range rows * columns {
		switch {
		case i == 0:
			sql.WriteString("(")
		case i%columns == 0:
			sql.WriteString("), (")
		default:
			sql.WriteString(", ")
		}
		sql.WriteString(cell(i))
	}
	return sql.String() + ")"
}

// streak is the creates of one plan with which the queue ends.
type streak struct {
	plan  *plan
	slots []value.Value
	// end is the length that the queue had after the last of them.
	end int
}

// errMerged is seen by nobody: the write is tried again, row by row.
var errMerged = errors.New("one of several rows was refused")

// mayMerge reports whether a plan's creates have the same effect in one
// statement as in several: none may depend on the ones before it.
func (w *writer) mayMerge(e *edit, p *plan) bool {
	return w.Model.Dialect == store.Postgres && !w.tracing && !w.bulk && e.action == rights.Create && !e.restoring && !p.guarded && !p.hides && !e.countsOn() &&
		len(e.values) > 0 && len(e.values)*together <= expr.MaxArguments/2 &&
		!slices.ContainsFunc(e.t.References, func(r *model.Reference) bool { return r.To == e.t })
}

// merge notes a create that has just been queued. When there are enough, it
// makes one statement of them, since PostgreSQL sets up each one anew.
func (w *writer) merge(e *edit, p *plan, slots []value.Value) {
	s := &w.streak
	if s.plan != p || s.end != len(w.queue)-1 {
		*s = streak{plan: p}
	}
	if s.slots, s.end = append(s.slots, slots...), len(w.queue); len(s.slots) < together*len(slots) {
		return
	}
	if p.merged == nil {
		q := w.query(nil)
		change := insertInto(q, e.t, e.values.properties(), valueRows(together, len(slots), q.Slot))
		p.merged = new(q.Template(w.inspected(q, e.t, change, nil)))
	}
	first := len(w.queue) - together
	parts, merged, rows := slices.Clone(w.queue[first:]), p.merged.Fill(s.slots), 0
	merged.Row = func(cells []value.Value) error {
		rows++
		return parts[rows-1].Row(cells)
	}
	merged.Then = func(err error) error {
		if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause != store.CauseContention || err == nil && rows < together {
			w.untraced = true
			return errMerged
		}
		for i := 0; err == nil && i < together; i++ {
			err = parts[i].Then(nil)
		}
		return err
	}
	w.queue, *s = append(w.queue[:first], merged), streak{}
}
