package modelling

import (
	"context"

	"cellarer/host/ddl"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

func indexItems(t *model.EntityType) (items []abi.Item) {
	for _, index := range ddl.Indexes(t) {
		items = append(items, itemOf(model.IndexKind, index.ID(), index))
	}
	return items
}

func (s *schemaWork) createIndex(ctx context.Context, it *item) error {
	delete(it.set, "label") // every other kind has one, and nothing would show it
	index, err := merge[ddl.Index](it, nil)
	switch {
	case err != nil:
		return err
	case index.EntityType == "":
		return invalid("add to set the type's name or temporary id", "it has no `entity_type`")
	}
	if err = s.checkWritable(); err == nil {
		err = s.editor.CreateIndex(ctx, index)
		it.id = index.ID()
	}
	return err
}

func (s *schemaWork) findIndex(ctx context.Context, it *item) (*ddl.Index, error) {
	if made := s.temporary[it.given]; made != nil {
		it.id = made.id
	}
	return s.editor.FindIndex(ctx, it.id)
}

// updateIndex replaces an index with another, which has another id.
func (s *schemaWork) updateIndex(ctx context.Context, it *item) error {
	old, err := s.findIndex(ctx, it)
	if err != nil {
		return err
	}
	old.Name = ""
	index, err := merge(it, old)
	if err != nil || index.ID() == old.ID() {
		return err
	}
	if err = s.checkWritable(); err == nil {
		err = s.editor.DropIndex(ctx, old)
	}
	if err == nil {
		err = s.editor.CreateIndex(ctx, index)
	}
	return err
}

func (s *schemaWork) deleteIndex(ctx context.Context, it *item) error {
	index, err := s.findIndex(ctx, it)
	if err == nil {
		err = s.checkWritable()
	}
	if err == nil {
		err = s.editor.DropIndex(ctx, index)
	}
	return err
}
