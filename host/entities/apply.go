package entities

import (
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// edit is one row's change, before it is made. Every write, undo, cascade,
// share and attachment is made of edits, and so goes into the journal.
type edit struct {
	action rights.Actions
	t      *model.EntityType
	// before is nil in a create.
	before *found
	values image
	// defaults are set to their default values, in an update.
	defaults []*model.Property
	// restoring says that the values come from history, so the writer need not
	// be allowed to set each of them in a create.
	restoring bool
	// automatic are those of values that a trigger or a script has set, and the writer need not be allowed to.
	automatic []*model.Property
	// scripted are those of values that a script has set, and computed those that `set` has.
	scripted, computed []*model.Property
	// owner is the entity that a share or an attachment belongs to.
	owner *found
	// sealed says that the entity which is deleted was closed to someone.
	sealed bool
	// dangling is a reference that was found to have no target just before the edit.
	dangling *model.Reference
	// done receives the row as the source has stored it.
	done func(after *found)

	// item is the part of the call that it comes from, and step its place in the change, once it is applied.
	item item
	step int64
}

// guard says on which rows the caller may make edits of this shape.
func (w *writer) guard(action rights.Actions, t *model.EntityType, properties []*model.Property) (expr.Guard, error) {
	if subjectOf(t) != subjectEntity {
		return nil, nil
	}
	if w.view.Can(t)&action == 0 {
		return nil, forbidden(action, t.Name)
	}
	guard, barred := w.view.Allows(action, t, properties)
	if barred != nil {
		return nil, abi.Errorf(abi.CodeForbidden, "you may not set %s on %s", w.spell(t, []string{barred.Name}), t.Name).WithHint("leave it out")
	}
	return guard, nil
}

// countsOn reports whether a new entity's key is one more than the highest.
func (e *edit) countsOn() bool {
	if e.action != rights.Create || len(e.t.Key) != 1 {
		return false
	}
	_, given := e.values.get(e.t.Key[0])
	return !given && e.t.Key[0].Assigned()
}

// apply queues an edit. The row must meet the caller's rules afterwards; that it did before is the caller's to check.
func (w *writer) apply(e *edit) error {
	w.journal.applied++
	w.queued++
	e.item, e.step = w.item, w.journal.applied
	if e.action == rights.Update && len(e.values)+len(e.defaults) == 0 {
		return w.record(e, e.before)
	}
	p, err := w.plan(e)
	if err != nil {
		return err
	}
	if err := w.checkTyped(e); err != nil {
		return err
	}
	if w.disturb(e.t); e.countsOn() {
		w.takeTurn(e.t)
	}
	slots := e.values.values()
	if e.before != nil {
		slots = append(slots, e.before.locator().values()...)
	}
	w.queueTargets(p, e)
	change, check := p.change.Fill(slots), p.check.Fill(slots)
	var after *found
	changed := false
	inspect := func(cells []value.Value) error {
		if changed = true; e.action != rights.Delete {
			after = readFound(e.t, cells)
		}
		return nil
	}
	finish := func(err error) error {
		switch {
		case err != nil:
			err = w.explainFault(p, e, err)
		case !changed && e.before != nil && slices.ContainsFunc(e.before.locator().values(), value.Value.IsNull):
			err = conflict("give them keys in the database itself, or leave them out with `_id is not null`",
				"several entities of %s have null in the same key, and cannot be told apart", e.t.Name)
		case !changed:
			err = conflict("", "the source ignored the change to %s: a trigger or a rule of its own is in the way", e.t.Name)
		case after != nil && !after.allowed:
			err = forbidden(e.action, "a "+e.t.Name+" with these values")
		default:
			err = w.record(e, after)
		}
		return e.item.locate(err)
	}
	if check.SQL == "" {
		change.Row, change.Then = inspect, finish
		w.queue = append(w.queue, change)
		w.merge(e, p)
		return nil
	}
	change.Then = func(err error) error { return e.item.locate(w.explainFault(p, e, err)) }
	check.Row, check.Then = inspect, finish
	w.queue = append(w.queue, change, check)
	return nil
}

// unasked returns what triggers have made of a row: the values that changed
// without being set, and those that were not restored as they were given.
func (e *edit) unasked(after *found) (im image) {
	if after == nil || e.before == nil && !e.restoring {
		return nil
	}
	for _, f := range after.image {
		expected, given := e.values.get(f.property)
		if !given && e.before != nil {
			expected, _ = e.before.image.get(f.property)
		}
		if (e.restoring || !given) && !f.property.Computed && !slices.Contains(e.defaults, f.property) && !same(f.value, expected) {
			im = append(im, f)
		}
	}
	return im
}
