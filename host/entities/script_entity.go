package entities

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// This file turns a row into a script's `entity`, and the script's changes back into values.

// with returns im, with other's values in the place of its own.
func (im image) with(other image) image {
	merged := append(make(image, 0, len(im)+len(other)), im...)
	for _, f := range other {
		if at := slices.IndexFunc(merged, func(have field) bool { return have.property == f.property }); at >= 0 {
			merged[at] = f
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// entityOf returns an entity as it would be if it were saved now.
func (st *stage) entityOf(ctx context.Context, w *writer, about *subject) (image, error) {
	if about.stored != nil {
		return about.stored.image.with(about.pending), nil
	}
	defaults, known := st.defaults[about.t]
	if !known {
		var err error
		if defaults, err = w.readDefaults(ctx, about.t); err != nil {
			return nil, err
		}
		put(&st.defaults, about.t, defaults)
	}
	return defaults.with(about.pending), nil
}

// ownValue finds a default that gives each entity another value, and so cannot be known beforehand.
var ownValue = regexp.MustCompile(`(?i)(nextval|random|uuid)\w*\(`)

// readDefaults returns a whole image: the defaults, and null for the rest.
func (w *writer) readDefaults(ctx context.Context, t *model.EntityType) (image, error) {
	defaults, q := image(nil).only(t.Properties), w.query(nil)
	var columns []string
	var places []int
	for i, p := range t.Properties {
		if p.DeclaredDefault != "" && !p.Computed && !ownValue.MatchString(p.DeclaredDefault) {
			columns, places = append(columns, "("+p.DeclaredDefault+")"+q.Pick("", "::"+p.Native)), append(places, i)
		}
	}
	if columns == nil {
		return defaults, nil
	}
	return defaults, w.flush(ctx, store.Statement{SQL: "SELECT " + strings.Join(columns, ", "), Row: func(cells []value.Value) error {
		for i, place := range places {
			defaults[place].value = cells[i]
		}
		return nil
	}})
}

// present returns a script's `entity` and `old`.
func (w *writer) present(ctx context.Context, script *model.Script, about *subject, entity image) (is, was []byte, err error) {
	if is, err = w.object(ctx, script, about.t, about.stored, entity); err != nil || about.old == nil {
		return is, []byte("null"), err
	}
	was, err = w.object(ctx, script, about.t, about.old, about.old.image)
	return is, was, err
}

// object spells an entity as get_entity does for an admin, and so with its credentials masked.
func (w *writer) object(ctx context.Context, script *model.Script, t *model.EntityType, stored *found, entity image) ([]byte, error) {
	text := append(make([]byte, 0, 512), `{"`+expr.IDName+`":`...)
	if stored == nil {
		text = append(text, "null"...)
	} else {
		text = appendValue(text, stored.id())
	}
	for _, p := range t.Properties {
		if p.Name == expr.IDName {
			continue
		}
		text = append(expr.AppendString(append(text, ','), p.Name), ':')
		if v, _ := entity.get(p); p.Credential {
			text = expr.AppendString(text, expr.Mask)
		} else {
			text = expr.FormatOf(p).Append(text, v)
		}
	}
	text, err := w.appendFormulas(ctx, text, script, t, entity)
	return append(text, '}'), err
}

// appendFormulas works out only those that the script names, since they take a query.
func (w *writer) appendFormulas(ctx context.Context, text []byte, script *model.Script, t *model.EntityType, entity image) ([]byte, error) {
	named := func(p *model.Property) bool { return strings.Contains(script.Source, p.Name) }
	if !slices.ContainsFunc(t.Formulas, named) {
		return text, nil
	}
	q := w.query(nil)
	row := q.FromTable(w.asAdmin().view, t, imageTable(q, t, q.Text(entity.encode().Text)))
	var outputs projection
	for _, p := range t.Formulas {
		if named(p) {
			outputs = append(outputs, row.Show(p.Name, p))
		}
	}
	statement := q.Statement("SELECT " + strings.Join(outputs.columns(), ", ") + fromWhere(row, expr.True))
	statement.Row = func(cells []value.Value) error {
		text = outputs.appendMembers(append(text, ','), cells)
		return nil
	}
	if err := q.Err(); err != nil {
		return nil, err
	}
	err := w.flush(ctx, statement)
	return text, err
}

// takeChanges accepts what a script has given to the entity that it was shown.
// It has an admin's rights for that: the caller need not even see these properties.
func (w *writer) takeChanges(ctx context.Context, about *subject, shown image, values map[string]any) (changed image, err error) {
	admin := w.nested(w.asAdmin(), options{})
	for _, name := range slices.Sorted(maps.Keys(values)) {
		p, err := admin.settable(about.t, name)
		if err != nil {
			return nil, err
		}
		if about.stored != nil && slices.Contains(about.t.Locator, p) {
			return nil, invalid("", "`%s` is part of the key, and cannot be changed", p.Name)
		}
		given, err := admin.withoutNoise(p, values[name])
		if err != nil {
			return nil, err
		}
		v, err := admin.accept(ctx, p, given)
		if err != nil {
			return nil, err
		}
		changed = append(changed, field{p, v})
	}
	return withImages(changed, shown)
}

// withoutNoise makes of a number that JavaScript has computed in binary the one
// that was meant: 0.1 * 3 is 0.3, and a decimal is rounded as `set` would round it.
func (w *writer) withoutNoise(p *model.Property, given any) (any, error) {
	number, ok := given.(json.Number)
	if !ok || !p.Type.Kind.IsNumber() {
		return given, nil
	}
	text := string(number)
	if x, err := number.Float64(); err == nil && p.Type.Kind != model.Float {
		switch {
		case math.Abs(x) > 1<<53:
			return nil, invalid("use BigInt, or give it as text", "`%s` was given %s, which is too large for a JavaScript number to hold exactly", p.Name, number)
		case x != math.Trunc(x):
			text = strconv.FormatFloat(value.Fit(x), 'f', -1, 64)
		}
	}
	text, _ = acceptor{Property: p, dialect: w.Model.Dialect}.rounded(text)
	return json.Number(text), nil
}

// valuesWithoutNoise is [writer.withoutNoise] for the values of a change that a script makes.
func (w *writer) valuesWithoutNoise(t *model.EntityType, values map[string]any) (err error) {
	for name, given := range values {
		if p := t.Property(name, w.Has); p != nil && err == nil {
			values[name], err = w.withoutNoise(p, given)
		}
	}
	return err
}
