package entities

import (
	"errors"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// A write may not point at an entity that the writer cannot see. That is tested
// before the write, so a hidden entity and a missing one fail alike. SQLite's
// own error does not say which reference failed, so there it is always tested.

func (w *writer) planTargets(q *expr.Query, p *plan, t *model.EntityType, set []*model.Property) {
	var tests []string
	slot := 0
	for _, r := range t.References {
		if !slices.ContainsFunc(r.Properties, func(p *model.Property) bool { return slices.Contains(set, p) }) {
			continue
		}
		test := expr.False
		if p.references = append(p.references, r); w.view.Sees(r.To) {
			target := q.From(w.view, r.To)
			where := expr.All(holds(target.Alias, r.Targets, func(i int) string { return q.Slot(slot + i) }), target.Readable())
			test = "EXISTS (SELECT 1" + fromWhere(target, where) + ")"
		}
		p.hides = p.hides || !w.view.Sees(r.To) || w.view.Rows(r.To) != nil
		tests, slot = append(tests, test), slot+len(r.Properties)
	}
	p.targets = q.Template("SELECT " + strings.Join(tests, ", "))
}

// pointsAt returns the values that a reference will have, and whether they
// need a target: not if one is null, if they stay as they are, or if they are
// the new entity's own.
func (e *edit) pointsAt(r *model.Reference) (values []value.Value, needsTarget bool) {
	moved, complete, itself := false, true, r.To == e.t
	for i, p := range r.Properties {
		v, given := e.values.get(p)
		var old value.Value
		if e.before != nil {
			old, _ = e.before.image.get(p)
		}
		if !given {
			v = old
		}
		own, _ := e.values.get(r.Targets[i])
		moved, complete, itself = moved || v != old, complete && !v.IsNull(), itself && v == own
		values = append(values, v)
	}
	return values, moved && complete && !itself
}

func (w *writer) queueTargets(p *plan, e *edit) {
	if !p.hides && w.Model.Dialect == store.Postgres {
		return
	}
	var slots []value.Value
	needed := make([]bool, len(p.references))
	for i, r := range p.references {
		var values []value.Value
		values, needed[i] = e.pointsAt(r)
		slots = append(slots, values...)
		// An admin's undo may put back a reference that led nowhere, or one that is deferred.
		needed[i] = needed[i] && (p.hides || !e.restoring)
	}
	if !slices.Contains(needed, true) {
		return
	}
	it, statement := w.item, p.targets.Fill(slots)
	statement.Row = func(cells []value.Value) error {
		for i, r := range p.references {
			if needed[i] && cells[i].Int != 1 {
				return it.locate(w.noTarget(r))
			}
		}
		return nil
	}
	w.queue = append(w.queue, statement)
}

// explainFault says why the source refused an edit.
func (w *writer) explainFault(p *plan, e *edit, err error) error {
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseReference {
		for _, r := range p.references {
			if slices.Equal(model.Names(r.Properties), fault.Columns) {
				return w.noTarget(r)
			}
		}
	}
	return w.refusal(e.t, err)
}
