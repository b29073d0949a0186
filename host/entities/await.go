package entities

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// An update by id and an upsert each lock their entity before they change it.
// In PostgreSQL, a run of them does that in one round trip, where it is sure that
// no change can bear on what a later one finds.

// longestRun is how many changes wait together for their entities.
const longestRun = 100

// isPlain says that changing a row of a table changes no other, and that its texts are equal only if their bytes are.
const isPlain = `SELECT relkind = 'r' AND NOT (relhasrules OR relhassubclass OR relrowsecurity)
	AND NOT EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
	AND NOT EXISTS (SELECT 1 FROM pg_attribute a JOIN pg_collation l ON l.oid = attcollation WHERE attrelid = c.oid AND NOT collisdeterministic)
	FROM pg_class c WHERE oid = $1::regclass`

// sought is a change that needs to find its entity first.
type sought struct {
	t         *model.EntityType
	selection store.Statement
	// key is what an upsert matches on, with its values.
	key image
	// urgent says that later changes may need to know its outcome.
	urgent bool
	then   func(matches []*found) error

	item    item
	matches []*found
}

// awaited is the run of changes whose selections have been queued.
type awaited struct {
	waiting []*sought
	// plain has the answers of [isPlain].
	plain map[*model.EntityType]bool
}

// await calls a change's then with what its selection finds: at once, or when the run is settled.
func (w *writer) await(ctx context.Context, s *sought) error {
	waits := w.mayWait(s)
	if len(w.waiting) > 0 {
		if last := w.waiting[len(w.waiting)-1]; !waits || len(w.waiting) == longestRun || last.t != s.t || !slices.Equal(last.key.properties(), s.key.properties()) {
			if err := w.settle(ctx); err != nil {
				return err
			}
			waits = w.mayWait(s)
		}
	}
	if !waits {
		return w.findNow(ctx, s)
	}
	if _, asked := w.plain[s.t]; !asked {
		put(&w.plain, s.t, true)
		w.queue = append(w.queue, store.Statement{SQL: isPlain, Args: []value.Value{value.Text(s.t.Table)}, Row: func(cells []value.Value) error {
			w.plain[s.t] = cells[0].Int == 1
			return nil
		}})
	}
	selection := collect(s.selection, s.t, &s.matches)
	s.item, selection.Then = w.item, w.retrace
	w.queue, w.waiting = append(w.queue, selection), append(w.waiting, s)
	return nil
}

func (w *writer) mayWait(s *sought) bool {
	if plain, asked := w.plain[s.t]; !w.several || w.Model.Dialect != store.Postgres || w.tracing || s.urgent || asked && !plain {
		return false
	}
	hasSpellings := func(f field) bool {
		kind := f.property.Type.Kind
		return f.property.Foreign || kind != model.Integer && kind != model.Text && kind != model.UUID && kind != model.Date
	}
	readsOthers := strings.Count(s.selection.SQL, " FROM ") > 1 || strings.Contains(s.selection.SQL, " JOIN ")
	return !readsOthers && !slices.ContainsFunc(s.key, hasSpellings) &&
		len(s.t.Files)+len(w.scriptsOf(s.t, model.BeforeSave))+len(w.scriptsOf(s.t, model.AfterSave)) == 0
}

func (w *writer) findNow(ctx context.Context, s *sought) error {
	var matches []*found
	if err := w.flush(ctx, collect(s.selection, s.t, &matches)); err != nil {
		return err
	}
	return s.then(matches)
}

// settle makes the changes that have waited. It must come before whatever else writes.
func (w *writer) settle(ctx context.Context) error {
	waiting := w.waiting
	if w.waiting = nil; len(waiting) == 0 {
		return nil
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	defer func(current item) { w.item = current }(w.item)
	met := make(map[string]bool, len(waiting))
	for _, s := range waiting {
		name := s.key.encode().Text
		if s.key == nil && len(s.matches) > 0 {
			name = s.matches[0].entity
		}
		var err error
		if w.item = s.item; met[name] || !w.plain[s.t] {
			err = w.findNow(ctx, s)
		} else {
			err = s.then(s.matches)
		}
		if met[name] = true; err != nil {
			return s.item.locate(err)
		}
	}
	return nil
}
