package entities

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

func isTemporary(id any) (string, bool) {
	text, ok := id.(string)
	return text, ok && strings.HasPrefix(text, "$")
}

// reserve notes a temporary id, and returns what gives it its entity.
func (w *writer) reserve(id any) (func(*found), error) {
	name, ok := isTemporary(id)
	if !ok {
		return nil, nil
	}
	if _, taken := w.temporary[name]; taken {
		return nil, invalid("", "the temporary id `%s` is used twice", name)
	}
	if len(w.temporary) == MaxTemporary || len(name) > 32 {
		return nil, abi.Errorf(abi.CodeLimit, "a call has %d temporary ids at most, of 32 bytes each", MaxTemporary).WithHint("give one only to an entity that later changes refer to")
	}
	put(&w.temporary, name, nil)
	return func(f *found) { w.temporary[name], w.result.IDs[name] = f, f.id() }, nil
}

// made returns the entity of a temporary id, which must be of a type.
func (w *writer) made(ctx context.Context, name string, t *model.EntityType) (*found, error) {
	if w.temporary[name] == nil {
		if err := w.flush(ctx); err != nil {
			return nil, err
		}
	}
	f := w.temporary[name]
	switch {
	case f == nil:
		return nil, invalid("give it as the id of a create that comes earlier", "no temporary id `%.40s`", name)
	case f.t != t:
		return nil, invalid("", "`%s` is a %s, which does not belong here", name, f.t.Name)
	}
	return f, nil
}

// meansTemporary reports whether text is a temporary id. Where a key is text, it may really begin with $.
func (w *writer) meansTemporary(text string, kind model.Kind) bool {
	_, known := w.temporary[text]
	return known || strings.HasPrefix(text, "$") && kind != model.Text && kind != model.Any
}

func (w *writer) temporaryValue(ctx context.Context, p *model.Property, text string) (v value.Value, temporary bool, err error) {
	if p.Reference == nil || !w.meansTemporary(text, p.Type.Kind) {
		return v, false, nil
	}
	f, err := w.made(ctx, text, p.Reference.To)
	if err == nil {
		v, _ = f.image.get(p.Reference.Targets[slices.Index(p.Reference.Properties, p)])
	}
	return v, true, err
}

func (w *writer) realID(ctx context.Context, t *model.EntityType, id any) (any, error) {
	name, ok := isTemporary(id)
	if !ok || len(t.Key) > 0 && !w.meansTemporary(name, t.Key[0].Type.Kind) {
		return id, nil
	}
	f, err := w.made(ctx, name, t)
	if err != nil {
		return nil, err
	}
	return f.entity, nil
}
