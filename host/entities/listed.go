package entities

import (
	"context"
	"maps"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// A list of references has no foreign key. This file and unlisted.go do its work.

// keySet has keys by their text, which is the same in a list and in the key's own column.
type keySet map[string]value.Value

func keysIn(list value.Value) keySet {
	items, _, _ := expr.ParseList(list)
	keys := make(keySet, len(items))
	for _, key := range items {
		keys[key.String()] = key
	}
	return keys
}

// bind returns SQL for the keys as a list.
func (keys keySet) bind(q *expr.Query, dialect store.Dialect) string {
	list, _ := expr.SpellList(dialect, slices.Collect(maps.Values(keys))) // keys are numbers and texts
	return q.Bind(list)
}

// listing is the items that an edit has added to a list.
type listing struct {
	item     item
	property *model.Property
	keys     keySet
	// view is that of whoever has added them.
	view *rights.View
}

// realItems replaces the temporary ids in a list of references.
func (w *writer) realItems(ctx context.Context, p *model.Property, given any) (any, error) {
	items, ok := itemsIn(given)
	if !ok {
		return given, nil
	}
	items = slices.Clone(items)
	for i, id := range items {
		var err error
		if items[i], err = w.realID(ctx, p.Items, id); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// checkItems tests that the writer sees what an edit adds to a list. That comes
// before the write, which a row rule might read. Where it can tell nothing, it waits
// for the end, so that an import or an undo may name an entity that it has yet to make.
func (w *writer) checkItems(e *edit, f field) error {
	added := listing{w.item, f.property, keysIn(f.value), w.view}
	if slices.Contains(e.scripted, f.property) { // the caller's own were tested before the script ran
		added.view = w.asAdmin().view
	}
	if e.before != nil {
		old, _ := e.before.image.get(f.property)
		for key := range keysIn(old) {
			delete(added.keys, key)
		}
	}
	switch target := f.property.Items; {
	case len(added.keys) == 0:
		return nil
	case !added.view.Sees(target):
		return w.noItem(added)
	case w.undoes != "" || w.bulk && w.view.Rows(target) == nil && e.t == target:
		w.listed = append(w.listed, added)
		return nil
	}
	test, err := w.itemsTest(added)
	w.queue = append(w.queue, test)
	return err
}

func (w *writer) checkListed(ctx context.Context) error {
	for _, added := range w.listed {
		maps.DeleteFunc(added.keys, func(key string, _ value.Value) bool { // those have been found in no list
			_, deleted := w.unlisted[added.property.Items][key]
			return deleted
		})
		test, err := w.itemsTest(added)
		if w.queue = append(w.queue, test); err != nil {
			return err
		}
		if err := w.pace(ctx); err != nil {
			return err
		}
	}
	if w.listed == nil {
		return nil
	}
	return w.flush(ctx)
}

// itemsTest also keeps the entities from being deleted until the transaction ends.
func (w *writer) itemsTest(added listing) (store.Statement, error) {
	q, p := w.query(nil), added.property
	target := q.From(added.view, p.Items)
	where := expr.All(target.AmongItems(p, added.keys.bind(q, w.Model.Dialect)), target.Readable())
	lock := " FOR KEY SHARE OF " + target.Alias
	if _, onlyReads := w.tx.(*readingTx); onlyReads {
		lock = ""
	}
	test, met := q.Statement("SELECT "+target.IDText()+fromWhere(target, where)+q.Pick("", lock)), 0
	test.Row = func(cells []value.Value) error {
		if _, exact := added.keys[cells[0].Text]; exact { // a key's collation may match more
			met++
		}
		return nil
	}
	test.Then = func(err error) error {
		if err == nil && met < len(added.keys) {
			return w.noItem(added)
		}
		return err
	}
	return test, q.Err()
}

func (w *writer) noItem(added listing) error {
	p := added.property
	return added.item.locate(w.noTarget(&model.Reference{From: p.Owner, To: p.Items, Properties: []*model.Property{p}, Targets: p.Items.Key}))
}
