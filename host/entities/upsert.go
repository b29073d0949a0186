package entities

import (
	"bytes"
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/rights"
	"cellarer/host/value"
)

// upsert updates the entity that has the values of key, or creates one if the caller sees none.
func (w *writer) upsert(ctx context.Context, t *model.EntityType, keyNames []string, values image, id any) error {
	values, err := w.withID(ctx, t, values, id)
	if err != nil {
		return err
	}
	key, err := w.upsertKey(t, keyNames)
	if err != nil {
		return err
	}
	row := w.query(nil).From(w.view, t)
	conditions := make([]string, len(key))
	for i, p := range key {
		v, _ := values.get(p)
		if v.IsNull() {
			return invalid("give it in values", "`%s` is part of the upsert's key, and has no value", p.Name)
		}
		conditions[i] = row.HasValue(p, v)
	}
	changing := values.without(key)
	guard, mayNot := w.guard(rights.Update, t, withoutKey(t, changing).properties())
	w.takeTurn(t)
	selection, err := w.finding(row, rights.Update, expr.All(conditions...), guard, 2)
	if err != nil {
		return err
	}
	_, temporary := isTemporary(id)
	return w.await(ctx, &sought{t: t, selection: selection, key: values.only(key), urgent: temporary, then: func(matches []*found) error {
		switch {
		case len(matches) == 0:
			return w.create(ctx, t, values, id)
		case len(matches) > 1:
			return conflict("match on properties that tell entities apart", "more than one %s has this %s", t.Name, w.spell(t, model.Names(key)))
		case mayNot != nil:
			return mayNot
		case !matches[0].allowed:
			return forbidden(rights.Update, t.Name+" "+matches[0].entity)
		}
		return w.updateMatch(ctx, matches[0], changing, id)
	}})
}

// updateMatch updates the entity that an upsert has found.
func (w *writer) updateMatch(ctx context.Context, match *found, changing image, id any) error {
	if done, err := w.reserve(id); err != nil {
		return err
	} else if done != nil {
		done(match)
	}
	changing, err := w.withImages(changing, match.image)
	if err != nil {
		return err
	}
	if w.bulk {
		changing = slices.DeleteFunc(slices.Clone(changing), func(f field) bool { return f.respells(match.image) })
	}
	return w.updateOne(ctx, &edit{action: rights.Update, t: match.t, before: match, values: changing})
}

// respells reports whether a file's cell is only what an export has made of the stored value.
func (f field) respells(stored image) bool {
	old, _ := stored.get(f.property)
	if f.value.IsNull() {
		return old == value.Text("")
	}
	if kind := f.property.Type.Kind; kind != model.Boolean && kind != model.UUID && kind != model.JSON && !kind.IsTime() || richtext.Describe(old.Text) != old.Text {
		return false
	}
	format := expr.FormatOf(f.property)
	return bytes.Equal(format.Append(nil, f.value), format.Append(nil, old))
}

func (w *writer) upsertKey(t *model.EntityType, names []string) (key []*model.Property, err error) {
	for _, name := range names {
		p, err := w.settable(t, name)
		if err != nil {
			return nil, err
		}
		key = append(key, p)
	}
	if key == nil {
		key = t.Key
	}
	if len(key) == 0 {
		return nil, invalid("list the properties to match on in `key`", "%s has no key", t.Name)
	}
	return key, nil
}
