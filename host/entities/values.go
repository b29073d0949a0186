package entities

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// settable finds a property that a call names in `values` or `set`.
func (w *writer) settable(t *model.EntityType, name string) (*model.Property, error) {
	p, err := w.Property(t, strings.Trim(name, `"`))
	if exact := t.Property(name, w.Has); exact != nil {
		p, err = exact, nil
	}
	if err != nil {
		return nil, err
	}
	if p.Computed {
		return nil, invalid("leave it out", "`%s` is computed, and cannot be set", p.Name)
	}
	return p, nil
}

// given turns a change's `values` into what is to be stored, in the order of the properties.
func (w *writer) given(ctx context.Context, t *model.EntityType, values map[string]any) (image, error) {
	im := make(image, 0, len(values)+1)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p, err := w.settable(t, name)
		if err != nil {
			return nil, err
		}
		if _, twice := im.get(p); twice {
			return nil, invalid("", "`%s` is given twice", p.Name)
		}
		v, err := w.accept(ctx, p, values[name])
		if err != nil {
			return nil, err
		}
		im = append(im, field{p, v})
	}
	slices.SortFunc(im, func(a, b field) int { return a.property.Position - b.property.Position })
	return im, nil
}

func (w *writer) accept(ctx context.Context, p *model.Property, given any) (value.Value, error) {
	if text, ok := given.(string); ok {
		if text == expr.Mask && w.view.Property(p).Masked {
			return value.Value{}, invalid("leave it out to keep its value", "`%s` was given its mask", p.Name)
		}
		if v, temporary, err := w.temporaryValue(ctx, p, text); temporary {
			return v, err
		}
	}
	a, err := w.acceptor(ctx, p)
	if err != nil {
		return value.Value{}, err
	}
	v, refused := a.accept(given)
	if refused != nil {
		return v, refused
	}
	return v, nil
}

// acceptor looks, once, at how a SQLite column spells its times or UUIDs.
func (w *writer) acceptor(ctx context.Context, p *model.Property) (acceptor, error) {
	a := acceptor{Property: p, dialect: w.Model.Dialect}
	if a.dialect == store.Postgres || !p.Type.Kind.IsTime() && p.Type.Kind != model.UUID {
		return a, nil
	}
	if known, ok := w.acceptors[p]; ok {
		return known, nil
	}
	err := w.flush(ctx, store.Statement{
		SQL: "SELECT v FROM (SELECT " + p.Column + " AS v FROM " + p.Owner.Table + " LIMIT 1000) WHERE v IS NOT NULL LIMIT 1",
		Row: func(cells []value.Value) error { a.example = cells[0]; return nil },
	})
	put(&w.acceptors, p, a)
	return a, err
}

// withImages puts the images of the stored texts in place of the placeholders
// in new ones. Emptying a text drops its images.
func withImages(values, stored image) (image, error) {
	restored := slices.Clone(values)
	for i, f := range values {
		if f.value.Class != value.ClassText || f.value.Text == "" {
			continue
		}
		old, _ := stored.get(f.property)
		text, err := richtext.Restore(f.value.Text, old.Text)
		if err != nil {
			return nil, invalid(err.Hint, "`%s`: %s", f.property.Name, err.Message)
		}
		restored[i].value = value.Text(text)
	}
	return restored, nil
}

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

// withID adds the key that a create gives as its id.
func (w *writer) withID(ctx context.Context, t *model.EntityType, values image, id any) (image, error) {
	if _, temporary := isTemporary(id); id == nil || temporary {
		return values, nil
	}
	if len(t.Key) != 1 {
		return nil, invalid("give the key in values; a temporary id starts with $", "a new %s cannot be given an id", t.Name)
	}
	v, err := w.accept(ctx, t.Key[0], id)
	have, given := values.get(t.Key[0])
	switch {
	case err != nil || given && have == v:
		return values, err
	case given:
		return nil, invalid("", "the id `%s` is not the `%s` in values", fmt.Sprint(id), t.Key[0].Name)
	}
	return append(values, field{t.Key[0], v}), nil
}
