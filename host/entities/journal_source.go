package entities

import (
	"errors"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// This file has PostgreSQL write the history of new entities in the statement
// that makes them. Their rows then need not travel here and back.

// mayRecordInSource reports whether a type's new entities are to be recorded, and nothing else needs their values.
func (w *writer) mayRecordInSource(t *model.EntityType) bool {
	return !w.dryRun && !w.discarded && !w.noHistory && !slices.Contains(w.snapshot.Policy.WithoutHistory, t.Name) &&
		subjectOf(t) == subjectEntity && len(t.Files)+len(t.ListReferrers) == 0 && isEncodable(t)
}

// recording returns a WITH clause that runs an insertion and records its rows. `made` has their
// entity and whether the guard has allowed them. [writer.recordingSlots] fills the slots from slot on.
func (w *writer) recording(q *expr.Query, t *model.EntityType, insertion string, guard expr.Guard, slot int) string {
	row := q.FromTable(w.view, t, "changed")
	made := "SELECT row_number() OVER () AS n, coalesce(" + row.IDText() + ", '') AS entity, " + row.Meets(guard) + " AS allowed, " +
		encodedImage(row.Alias, t.Locator) + " AS locator, " + encodedImage(row.Alias, t.Properties) + " AS after"
	return withChanged(t, insertion) + ", made AS (" + made + fromWhere(row, expr.True) + "), steps AS (INSERT INTO " + database.HistoryTable +
		" (change, step, subject, op, type, entity, locator, after) SELECT " + q.Slot(slot) + "::text, " + q.Slot(slot+1) + "::int8 + n, '" +
		subjectEntity + "', '" + abi.OpCreate + "', " + q.Text(t.Name) + ", entity, locator, after FROM made)"
}

func (w *writer) recordingSlots(first *edit) []value.Value {
	return []value.Value{value.Text(w.journal.changeID()), value.Integer(first.step - 1)}
}

// sendWithCommit makes one round trip of a call that has done nothing but queue
// one create. Nothing can be checked here before that commit, so the change's row
// is left without a time, and is refused, unless all is well. What was not is then
// found by trying again in the usual way.
func (w *writer) sendWithCommit() error {
	s := w.streak
	if w.flushed || len(s.edits) != 1 || s.end != len(w.queue) || s.edits[0].step != 1 || len(w.listed) > 0 || !w.mayRecordInSource(s.edits[0].t) {
		return nil
	}
	e, usual := s.edits[0], &w.queue[s.end-1]
	if slices.ContainsFunc(w.queue[w.guards:s.end-1], func(s store.Statement) bool { return s.Row != nil || s.Then != nil }) {
		return nil
	}
	guard, err := w.guard(rights.Create, e.t, e.checked())
	if err != nil {
		return err
	}
	slots := append(e.values.values(), w.recordingSlots(e)...)
	change := w.changeRow()
	template, err := s.plan.committing.get(w, func(q *expr.Query) string {
		insertion, _ := e.insertion(q)
		cells := make([]string, len(change))
		for i := range cells {
			cells[i] = q.Slot(len(slots) + i)
		}
		cells[changeTime] = "CASE WHEN allowed AND " + database.Holds(q, len(slots)+len(change)) + " THEN " + cells[changeTime] + "::int8 END"
		// Reading from `made` has the change numbered only after the insertion, which may wait for a deletion of its key.
		return w.recording(q, e.t, insertion, guard, len(e.values)) + " " + intoChanges + "SELECT " + strings.Join(cells, ", ") +
			" FROM (SELECT bool_and(allowed) AS allowed FROM made) outcome RETURNING (SELECT entity FROM made)"
	})
	if err != nil {
		return err
	}
	statement := template.Fill(slices.Concat(slots, change, w.snapshot.HoldsSlots()))
	statement.Row = func(cells []value.Value) error {
		made := &found{t: e.t, entity: cells[0].Text}
		if e.done != nil {
			e.done(made)
		}
		return w.count(e, made, nil, nil)
	}
	explain := usual.Then
	statement.Then = func(err error) error {
		if fault, ok := errors.AsType[*store.Fault](err); err == nil || ok && fault.Table == database.ChangesTable {
			return w.retrace(err)
		}
		return explain(err)
	}
	*usual = statement
	w.tx.Later(w.queue...)
	w.queue, w.journal.closed = nil, true
	return nil
}
