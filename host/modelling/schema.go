package modelling

import (
	"context"

	"cellarer/host/model"
)

// applySchema writes what is said of types and properties that exist.
func (w *work) applySchema(_ context.Context, items []*item) error {
	for _, it := range items {
		if it.op != opUpdate || it.kind != model.TypeKind {
			return it.fail(invalid("", "the schema cannot be changed"))
		}
		merged, err := merge(it, model.Find[*model.TypeDesign](w.design, it.id))
		if err != nil {
			return it.fail(err)
		}
		merged.Name = it.id
		w.design.Put(merged)
	}
	return nil
}
