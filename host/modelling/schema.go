package modelling

import (
	"context"
	"errors"
	"slices"

	"cellarer/host/ddl"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// schemaWork applies the items that are about types, properties and indexes.
type schemaWork struct {
	*work

	editor *ddl.Editor
	// created are the types that the call makes, along with their properties, and dropped those that it deletes.
	created map[string]*ddl.NewType
	dropped map[string]bool
}

// applySchema makes what others need before them, and deletes it after them.
func (w *work) applySchema(ctx context.Context, items []*item) error {
	s := &schemaWork{work: w, editor: ddl.NewEditor(w.tx, w.before, w.read, w.allowDataLoss), created: map[string]*ddl.NewType{}, dropped: map[string]bool{}}
	for _, it := range items {
		if it.op == opDelete && it.kind == model.TypeKind {
			s.dropped[it.id] = true
		}
	}
	if w.tx != nil && slices.ContainsFunc(only(items, opUpdate, model.PropertyKind), s.retypes) {
		if err := s.editor.ExpectRetyping(ctx); err != nil {
			return err
		}
	}
	if err := s.createTypes(ctx, items); err != nil {
		return err
	}
	for _, step := range []struct {
		op    op
		kind  model.PartKind
		apply func(context.Context, *item) error
	}{
		{opCreate, model.PropertyKind, s.addProperty},
		{opUpdate, model.TypeKind, s.updateType},
		{opUpdate, model.PropertyKind, s.updateProperty},
		{opCreate, model.IndexKind, s.createIndex},
		{opUpdate, model.IndexKind, s.updateIndex},
		{opDelete, model.IndexKind, s.deleteIndex},
		{opDelete, model.PropertyKind, s.deleteProperty},
	} {
		for _, it := range only(items, step.op, step.kind) {
			if err := step.apply(ctx, it); err != nil {
				return it.fail(ddl.Explain(err))
			}
		}
	}
	if err := s.deleteTypes(ctx, only(items, opDelete, model.TypeKind)); err != nil {
		return err
	}
	err := s.editor.Finish(ctx)
	w.ddl, w.effects = append(w.ddl, s.editor.Statements...), append(w.effects, s.editor.Effects...)
	return ddl.Explain(err)
}

func only(items []*item, op op, kind model.PartKind) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.op != op || it.kind != kind })
}

// blame names, in the error of work on several items, the one that it is about or else the first.
func blame(items []*item, err error) error {
	at := 0
	if placed, ok := errors.AsType[*ddl.ElementError](err); ok {
		at = max(slices.IndexFunc(items, func(it *item) bool { return it.id == placed.ID }), 0)
	}
	return items[at].fail(ddl.Explain(err))
}

func (s *schemaWork) checkWritable() error {
	if s.tx == nil {
		return abi.Errorf(abi.CodeForbidden, "the source is attached read-only, so its tables cannot be changed").
			WithHint("labels, descriptions, titles and formulas can be; for the rest, attach it with --writable")
	}
	return nil
}
