package entities

import (
	"cmp"
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
)

// This file sets off the scripts of saves and deletions.

func (w *writer) scriptsOf(t *model.EntityType, event model.Event) []*model.Script {
	if w.noScripts {
		return nil
	}
	return w.stage.scriptsOf(w.Model.Design, t, event)
}

// fire runs a script in the transaction.
func (w *writer) fire(ctx context.Context, script *model.Script, about *subject) (*Effects, error) {
	first := w
	for first.outer != nil {
		first = first.outer
	}
	effects, err := w.stage.run(ctx, first.session, w, script, about)
	return effects, cmp.Or(w.overriding, err, w.broken)
}

func (w *writer) fireAll(ctx context.Context, event model.Event, about *subject) error {
	for _, script := range w.scriptsOf(about.t, event) {
		if _, err := w.fire(ctx, script, about); err != nil {
			return err
		}
	}
	return nil
}

// beforeSave lets the scripts refuse an edit, or change its values.
func (w *writer) beforeSave(ctx context.Context, e *edit) error {
	scripts := w.scriptsOf(e.t, model.BeforeSave)
	if len(scripts) == 0 {
		return nil
	}
	if err := w.vet(ctx, e); err != nil {
		return err
	}
	given := e.values
	about := &subject{t: e.t, change: func(changed image) { e.values = e.values.with(changed) }}
	for _, script := range scripts {
		about.old, about.stored, about.pending = e.before, e.before, e.values
		if _, err := w.fire(ctx, script, about); err != nil {
			return err
		}
		if err := w.refresh(ctx, e); err != nil {
			return err
		}
	}
	// The caller answers for the properties that they have named, and the scripts for the rest.
	e.scripted = e.values.differingOrNew(given)
	e.automatic = slices.DeleteFunc(slices.Clone(e.scripted), func(p *model.Property) bool { _, named := given.get(p); return named })
	return nil
}

// differingOrNew returns the properties of im that other lacks, or has another value for.
func (im image) differingOrNew(other image) (properties []*model.Property) {
	for _, f := range im {
		if have, ok := other.get(f.property); !ok || !same(have, f.value) {
			properties = append(properties, f.property)
		}
	}
	return properties
}

// vet refuses what the caller may not ask for before a script sees it. A
// script's message could otherwise tell a hidden entity from a missing one.
func (w *writer) vet(ctx context.Context, e *edit) error {
	if len(e.values) == 0 || w.seesAll() {
		return nil
	}
	p, err := w.plan(e)
	if err != nil {
		return err
	}
	queued := len(w.queue)
	if p.hides {
		w.queueTargets(p, e)
	}
	if err := w.checkTyped(e); err != nil || len(w.queue) == queued {
		return err
	}
	return w.flush(ctx)
}

// save applies a create or an update, and runs the scripts that follow it.
func (w *writer) save(ctx context.Context, e *edit) error {
	if len(w.scriptsOf(e.t, model.AfterSave)) == 0 {
		return w.apply(e)
	}
	about, done := &subject{t: e.t, old: e.before}, e.done
	e.done = func(after *found) {
		if about.stored = after; done != nil {
			done(after)
		}
	}
	if err := w.apply(e); err != nil {
		return err
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	return w.fireAll(ctx, model.AfterSave, about)
}

func (w *writer) afterDelete(ctx context.Context, f *found) error {
	if len(w.scriptsOf(f.t, model.AfterDelete)) == 0 {
		return nil
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	return w.fireAll(ctx, model.AfterDelete, &subject{t: f.t, old: f, stored: f})
}

// refresh reads again the row that an update is about to change, if a script may have changed it first.
func (w *writer) refresh(ctx context.Context, e *edit) error {
	if e.before == nil || !w.disturbed[e.t] {
		return nil
	}
	statement, err := w.lookup(lookupKey{purpose: "refresh", t: e.t}, e.before.locator(), func(q *expr.Query) string { return w.relocation(q, e.t, rights.Update, nil) })
	if err != nil {
		return err
	}
	var rows []*found
	if err := w.flush(ctx, collect(statement, e.t, &rows)); err != nil {
		return err
	}
	if len(rows) == 0 {
		return conflict("", "%s %s was deleted by a script before it could be changed", e.t.Name, e.before.entity)
	}
	if lost := e.before.image.only(e.computed).differing(rows[0].image); lost != nil {
		return conflict("change these entities one by one", "a script changed %s of %s %s after `set` was worked out for it", w.spell(e.t, model.Names(lost)), e.t.Name, e.before.entity)
	}
	e.before = rows[0]
	return nil
}

// restore applies an edit that undoes another. The scripts that come before
// such a change may refuse it, so that an undo is no way round a rule. All else
// that they do is dropped, and no others run: the change that is being undone
// holds what its own scripts did, and the undo takes that back too.
func (u *undoing) restore(ctx context.Context, e *edit) error {
	event := model.BeforeSave
	if e.action == rights.Delete {
		event = model.BeforeDelete
	}
	if len(u.scriptsOf(e.t, event)) == 0 {
		return u.apply(e)
	}
	if err := u.flush(ctx); err != nil { // which fills e.before, and checks the caller's rights to it
		return err
	}
	if err := u.vet(ctx, e); err != nil {
		return err
	}
	about := &subject{t: e.t, old: e.before, stored: e.before, pending: e.values}
	if event == model.BeforeSave {
		about.change = func(changed image) { about.pending = about.pending.with(changed) }
	}
	u.checking = true
	if err := u.fireAll(ctx, event, about); err != nil {
		return err
	}
	if u.savedPoint {
		u.queue = append(u.queue, store.Statement{SQL: "ROLLBACK TO checking"}, store.Statement{SQL: "RELEASE checking"})
		clear(u.turns) // PostgreSQL lets go of the locks that were taken since
	}
	u.checking, u.savedPoint = false, false
	return u.apply(e)
}
