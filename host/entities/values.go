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
	p := t.Property(name, w.Has)
	if p == nil {
		var missing *abi.Error
		if p, missing = w.Property(t, strings.Trim(name, `"`)); missing != nil {
			return nil, missing
		}
	}
	if p.IsFormula() {
		return nil, invalid("leave it out, and set what it is worked out from", "`%s` is a formula, and cannot be set", p.Name)
	}
	if p.Computed {
		return nil, invalid("leave it out", "`%s` is computed, and cannot be set", p.Name)
	}
	return p, nil
}

// namedProperty is a property with the name that a call has for it.
type namedProperty struct {
	name     string
	property *model.Property
}

// given turns a change's `values` into what is to be stored, in the order of the properties.
func (w *writer) given(ctx context.Context, t *model.EntityType, values map[string]any) (image, error) {
	if err := w.resolve(t, values); err != nil {
		return nil, err
	}
	im := make(image, len(values), len(values)+1)
	for i, n := range w.named {
		v, err := w.accept(ctx, n.property, values[n.name])
		if err != nil {
			return nil, err
		}
		im[i] = field{n.property, v}
	}
	return im, nil
}

// resolve finds the properties that values names, unless the last item named the same.
func (w *writer) resolve(t *model.EntityType, values map[string]any) error {
	differs := func(n namedProperty) bool {
		_, given := values[n.name]
		return !given || n.property.Owner != t
	}
	if len(w.named) == len(values) && !slices.ContainsFunc(w.named, differs) {
		return nil
	}
	w.named = make([]namedProperty, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p, err := w.settable(t, name)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(w.named, func(n namedProperty) bool { return n.property == p }) {
			return invalid("", "`%s` is given twice", p.Name)
		}
		w.named = append(w.named, namedProperty{name, p})
	}
	slices.SortFunc(w.named, func(a, b namedProperty) int { return a.property.Position - b.property.Position })
	return nil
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
	if p.Design.Type == model.FileType && given != nil {
		return w.acceptFile(ctx, p, given)
	}
	a, err := w.acceptor(ctx, p)
	if err == nil && p.Items != nil {
		given, err = w.realItems(ctx, p, given)
	}
	if err != nil {
		return value.Value{}, err
	}
	v, refused := a.accept(given)
	if refused != nil {
		return v, refused
	}
	return v, nil
}

// acceptor looks, once, at how a SQLite column spells its times, UUIDs or truth values.
func (w *writer) acceptor(ctx context.Context, p *model.Property) (acceptor, error) {
	a := acceptor{Property: p, dialect: w.Model.Dialect}
	if a.dialect == store.Postgres || p.Type.List || !p.Type.Kind.IsTime() && p.Type.Kind != model.UUID && p.Type.Kind != model.Boolean {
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

// withImages completes new values from the stored ones: with the images that
// their placeholders stand for, the languages that they leave out, and the file that an id names.
func withImages(values, stored image) (image, error) {
	restored := slices.Clip(values)
	for i, f := range values {
		if f.value.Class != value.ClassText || f.value.Text == "" { // emptying a text drops its images
			continue
		}
		old, _ := stored.get(f.property)
		whole, err := f.over(old)
		if err != nil {
			return nil, err
		}
		if whole != f.value {
			restored = slices.Clone(restored)
			restored[i].value = whole
		}
	}
	return restored, nil
}

func (f field) over(old value.Value) (value.Value, *abi.Error) {
	switch {
	case f.property.Design.Multilingual:
		return withLanguages(f, old)
	case f.property.Design.Type == model.FileType:
		return keptFile(f, old)
	}
	text, err := richtext.Restore(f.value.Text, old.Text)
	if err != nil {
		return f.value, invalid(err.Hint, "`%s`: %s", f.property.Name, err.Message)
	}
	return value.Text(text), nil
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
