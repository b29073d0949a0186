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

// A write may not point at an entity that the writer cannot see. That is tested
// before the write, so a hidden entity and a missing one fail alike. Where the
// writer sees all, it is left to the source, which may put it off until the
// commit. If the source then does not say which reference failed, the write is
// tried again with every reference traced.

// mostSuspects bounds the memory that tracing takes.
const mostSuspects = 10_000

func (w *writer) planTargets(q *expr.Query, p *plan, t *model.EntityType, set []*model.Property) {
	for _, r := range t.References {
		if !slices.ContainsFunc(r.Properties, func(p *model.Property) bool { return slices.Contains(set, p) }) {
			continue
		}
		p.references = append(p.references, r)
		p.hides = p.hides || !w.view.Sees(r.To) || w.view.Rows(r.To) != nil
	}
	if !p.hides && !w.tracing {
		return
	}
	var tests []string
	slot := 0
	for _, r := range p.references {
		test := expr.False
		if w.view.Sees(r.To) {
			target := q.From(w.view, r.To)
			where := expr.All(holds(target.Alias, r.Targets, func(i int) string { return q.Slot(slot + i) }), target.Readable())
			test = "EXISTS (SELECT 1" + fromWhere(target, where) + ")"
		}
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

// scriptPoints reports whether all that the edit gives to a reference comes from a script.
func (e *edit) scriptPoints(r *model.Reference) bool {
	return len(e.scripted) > 0 && !slices.ContainsFunc(e.values.without(e.scripted), func(f field) bool { return slices.Contains(r.Properties, f.property) })
}

func (w *writer) queueTargets(p *plan, e *edit) {
	if !p.hides && !w.tracing {
		return
	}
	var slots []value.Value
	needed := make([]bool, len(p.references))
	for i, r := range p.references {
		var values []value.Value
		values, needed[i] = e.pointsAt(r)
		slots = append(slots, values...)
		// A script may point where its caller cannot see.
		needed[i] = needed[i] && (!p.hides || !e.scriptPoints(r))
	}
	if !slices.Contains(needed, true) {
		return
	}
	it, test := w.item, p.targets.Fill(slots)
	insist := func(cells []value.Value) error {
		for i, r := range p.references {
			if needed[i] && cells[i].Int != 1 {
				e.dangling = r
				return it.locate(w.noTarget(r))
			}
		}
		return nil
	}
	test.Row = func(cells []value.Value) error {
		err := insist(cells)
		if err == nil || p.hides {
			return err
		}
		if len(w.suspects) < mostSuspects {
			w.suspects = append(w.suspects, store.Statement{SQL: test.SQL, Args: test.Args, Row: insist})
		}
		return nil
	}
	w.queue = append(w.queue, test)
}

// explainFault says why the source refused an edit.
func (w *writer) explainFault(p *plan, e *edit, err error) error {
	if fault, ok := errors.AsType[*store.Fault](err); ok && fault.Cause == store.CauseReference {
		if e.action == rights.Delete && w.referred != nil {
			return w.referred
		}
		for _, r := range p.references {
			if r == e.dangling || slices.Equal(model.Names(r.Properties), fault.Columns) {
				return w.noTarget(r)
			}
		}
		w.untraced = len(p.references) > 0
	} else if ok && fault.Cause == store.CauseUnique && e.action == rights.Create && len(e.t.Key) == 1 && slices.Equal(fault.Columns, model.Names(e.t.Key)) {
		if _, given := e.values.get(e.t.Key[0]); !given {
			return conflict("the owner of the database must move its sequence past the highest key, with setval()", "the source gave the new %s a key that is taken", e.t.Name)
		}
	}
	return w.refusal(e.t, err)
}
