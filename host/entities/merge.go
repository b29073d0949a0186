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

// streak is the creates of one plan with which the queue ends, in PostgreSQL.
type streak struct {
	plan  *plan
	edits []*edit
	// end is the length that the queue had after the last of them.
	end int
}

// errRetrace is seen by nobody: the write is tried again, row by row.
var errRetrace = errors.New("one of several steps was refused")

// retrace has the write tried again if the source has refused a statement that cannot say which step was at fault.
func (w *writer) retrace(err error) error {
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause != store.CauseContention {
		w.untraced = true
		return errRetrace
	}
	return err
}

// mayMerge reports whether a plan's creates have the same effect in one
// statement as in several: none may depend on the ones before it.
func (e *edit) mayMerge(p *plan) bool {
	return !p.guarded && !p.hides && !e.countsOn() && len(e.values) > 0 && len(e.values)*together <= expr.MaxArguments/2 &&
		!slices.ContainsFunc(e.t.References, func(r *model.Reference) bool { return r.To == e.t })
}

// merge notes an edit that PostgreSQL's queue has just been given. When there
// are enough creates, it makes one statement of them, since each is set up anew.
func (w *writer) merge(e *edit, p *plan) {
	if w.tracing || e.action != rights.Create || e.restoring {
		return
	}
	s := &w.streak
	if s.plan != p || s.end != len(w.queue)-1 || len(s.edits) == together {
		s.plan, s.edits = p, nil
	}
	if s.edits, s.end = append(s.edits, e), len(w.queue); len(s.edits) < together || !e.mayMerge(p) {
		return
	}
	first := len(w.queue) - together
	merged := w.mergedRecording
	if !w.mayRecordInSource(e.t) || slices.ContainsFunc(s.edits, func(e *edit) bool { return e.done != nil }) {
		merged = w.mergedInspection
	}
	w.queue, *s = append(w.queue[:first], merged(p, s.edits, w.queue[first:])), streak{}
}

// mergedInsertion returns the statement that inserts [together] rows like an edit's.
func (e *edit) mergedInsertion(q *expr.Query) string {
	return insertInto(q, e.t, e.values.properties(), valueRows(together, len(e.values), q.Slot))
}

// mergedInspection hands each row to the statement that it was to come from.
func (w *writer) mergedInspection(p *plan, edits []*edit, parts []store.Statement) store.Statement {
	e := edits[0]
	// This fails no more than the plan has, since [edit.mayMerge] bounds its values.
	template, _ := p.inspecting.get(w, func(q *expr.Query) string { return w.inspected(q, e.t, e.mergedInsertion(q), nil) })
	parts = slices.Clone(parts)
	return w.eachRow(template.Fill(slotsOf(edits)), func(i int, cells []value.Value) error { return parts[i].Row(cells) }, func(i int) error { return parts[i].Then(nil) })
}

// mergedRecording has the source write the history too, so the rows need not come back.
func (w *writer) mergedRecording(p *plan, edits []*edit, _ []store.Statement) store.Statement {
	e := edits[0]
	template, _ := p.recording.get(w, func(q *expr.Query) string {
		return w.recording(q, e.t, e.mergedInsertion(q), nil, together*len(e.values)) + " SELECT entity FROM made"
	})
	w.journal.steps += together
	made := make([]found, together)
	return w.eachRow(template.Fill(append(slotsOf(edits), w.recordingSlots(e)...)), func(i int, cells []value.Value) error {
		made[i] = found{t: e.t, entity: cells[0].Text}
		return nil
	}, func(i int) error { return edits[i].item.locate(w.count(edits[i], &made[i], nil, nil)) })
}

func slotsOf(edits []*edit) []value.Value {
	slots := make([]value.Value, 0, len(edits)*len(edits[0].values)+2)
	for _, e := range edits {
		for _, f := range e.values {
			slots = append(slots, f.value)
		}
	}
	return slots
}

// eachRow makes a merged statement call row for each of its rows and, if all have come, finish.
func (w *writer) eachRow(merged store.Statement, row func(i int, cells []value.Value) error, finish func(i int) error) store.Statement {
	rows := 0
	merged.Row = func(cells []value.Value) error {
		rows++
		return row(rows-1, cells)
	}
	merged.Then = func(err error) error {
		if err = w.retrace(err); err == nil && rows < together {
			w.untraced, err = true, errRetrace
		}
		for i := 0; err == nil && i < together; i++ {
			err = finish(i)
		}
		return err
	}
	return merged
}
