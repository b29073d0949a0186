package entities

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
)

// create queues a new entity. id is its key, a temporary id, or nil.
func (w *writer) create(ctx context.Context, t *model.EntityType, values image, id any) error {
	if err := w.settle(ctx); err != nil {
		return err
	}
	values, err := w.withID(ctx, t, values, id)
	if err != nil {
		return err
	}
	done, err := w.reserve(id)
	if err != nil {
		return err
	}
	if values, err = withImages(values, nil); err != nil {
		return err
	}
	if w.view.Can(t)&rights.Create == 0 {
		return forbidden(rights.Create, t.Name)
	}
	e := &edit{action: rights.Create, t: t, values: w.withoutBlanks(t, values), done: done}
	if err := w.beforeSave(ctx, e); err != nil {
		return err
	}
	e.values = w.withoutBlanks(t, e.values)
	for _, p := range t.Properties {
		if e.values, err = w.complete(ctx, e.values, p); err != nil {
			return err
		}
	}
	return w.save(ctx, e)
}

// withoutBlanks takes null for a key to mean that it is to be given out, and a file's empty cell that the default is to hold.
func (w *writer) withoutBlanks(t *model.EntityType, values image) image {
	return slices.DeleteFunc(values, func(f field) bool {
		return f.value.IsNull() && (slices.Contains(t.Key, f.property) || w.bulk && f.property.HasDefault && f.property.Required)
	})
}

// complete makes sure that a new entity has what it needs for one property.
func (w *writer) complete(ctx context.Context, values image, p *model.Property) (image, error) {
	t := p.Owner
	_, given := values.get(p)
	switch isKey := slices.Contains(t.Key, p); {
	case isKey && p.HasDefault && p.Type.Kind == model.Integer:
		w.keepSequence(p, given)
	case p.Design.Type == model.CounterType:
		return w.number(ctx, values, p)
	case given:
	case p.Assigned() && p.Type.Kind == model.UUID:
		v, err := w.accept(ctx, p, uuid.NewString())
		return append(values, field{p, v}), err
	// Without a rowid, SQLite could not find the row by a key that it made itself.
	case p.Needed() && w.Has(p), isKey && !p.Assigned() && !t.RowID && w.Model.Dialect == store.SQLite:
		return nil, invalid("give it in values", "`%s` is required on %s", p.Name, t.Name)
	}
	return values, nil
}
