package ddl

import (
	"context"

	"cellarer/host/model"
	"cellarer/host/textindex"
)

// noteTextIndex has [Editor.Finish] look after a type's text index, if it has one.
func (e *Editor) noteTextIndex(ctx context.Context, t *model.EntityType) error {
	_, err := e.hasTextIndex(ctx, t)
	return err
}

func (e *Editor) hasTextIndex(ctx context.Context, t *model.EntityType) (bool, error) {
	states, err := textindex.Find(ctx, e.tx, e.model)
	has := states[e.model.Type(t.Name, nil)] != textindex.Absent
	if has {
		e.textIndexed[t.Name] = true
	}
	return has, err
}

// suspendTextIndex drops a type's text index until [Editor.Finish].
func (e *Editor) suspendTextIndex(ctx context.Context, t *model.EntityType) error {
	if has, err := e.hasTextIndex(ctx, t); err != nil || !has {
		return err
	}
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
