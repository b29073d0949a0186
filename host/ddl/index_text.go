package ddl

import (
	"context"

	"cellarer/host/model"
	"cellarer/host/textindex"
)

func hasTextIndex(t *model.EntityType) bool { return t.TextIndexes[textindex.Name(t)] != nil }

// noteTextIndex has [Editor.Finish] look after a type's text index, if it has one.
func (e *Editor) noteTextIndex(t *model.EntityType) {
	if _, decided := e.textIndexed[t.Name]; !decided && hasTextIndex(t) {
		e.textIndexed[t.Name] = true
	}
}

// suspendTextIndex drops a type's text index until [Editor.Finish].
func (e *Editor) suspendTextIndex(ctx context.Context, t *model.EntityType) error {
	if e.noteTextIndex(t); !hasTextIndex(t) {
		return nil
	}
	e.moved(t, reshaped)
	return e.exec(ctx, textindex.Drop(e.model, t)...)
}

func (e *Editor) makeTextIndex(ctx context.Context, t *model.EntityType) error {
	if textindex.Check(e.model, t) != nil {
		e.Effects = append(e.Effects, effect((&Index{EntityType: t.Name, Text: true}).ID(), "the index goes, as the type has no text left"))
		return e.exec(ctx, textindex.Drop(e.model, t)...)
	}
	statements, err := textindex.Create(e.model, t)
	if err != nil {
		return err
	}
	return e.exec(ctx, statements...)
}
