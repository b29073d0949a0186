package entities

import (
	"cmp"
	"context"

	"cellarer/host/model"
	"cellarer/host/rights"
)

// typed is what a writer keeps for counters and lists of references,
// which the source does not look after by itself.
type typed struct {
	counts map[*model.Property]*count
	// listed are the items whose entities must exist when the work is done.
	listed []listing
	// unlisted are the keys of deleted entities, which no list may have by then.
	unlisted map[*model.EntityType]keySet
}

// checkTyped queues the tests that come before an edit.
func (w *writer) checkTyped(e *edit) error {
	for _, f := range e.values {
		var err error
		switch p := f.property; {
		case p.Items != nil:
			err = w.checkItems(e, f)
		case p.Design.Type == model.CounterType && e.action == rights.Update && w.undoes == "":
			if old, _ := e.before.image.get(p); old != f.value {
				err = givenCounter(p)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recordTyped follows up an edit that has been made.
func (w *writer) recordTyped(e *edit, after *found) error {
	if len(e.t.ListReferrers) > 0 && e.action != rights.Update {
		w.noteListable(cmp.Or(after, e.before), e.action == rights.Delete)
	}
	for _, p := range e.t.Files {
		if err := w.keepFile(p, e.before, after); err != nil {
			return err
		}
	}
	return nil
}

// settleTyped ends a writer's work, once its queue has run.
func (w *writer) settleTyped(ctx context.Context) error {
	w.returnNumbers()
	if err := w.checkUnlisted(ctx); err != nil {
		return err
	}
	return w.checkListed(ctx)
}
