package entities

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
)

// update changes the chosen entities. The expressions of set are worked out
// when the rows are locked, under the caller's rights, and their results are
// then checked like any value that the caller could have given.
func (w *writer) update(ctx context.Context, t *model.EntityType, c choice, values image, set map[string]string) error {
	names := slices.Sorted(maps.Keys(set))
	computed := make([]*model.Property, len(names))
	for i, name := range names {
		p, err := w.settable(t, name)
		if err != nil {
			return err
		}
		if _, given := values.get(p); given || slices.Contains(computed, p) {
			return invalid("", "`%s` is given twice", p.Name)
		}
		if computed[i] = p; p.Type.List || p.Type.Kind == model.Binary {
			return invalid("give it in values", "`%s` cannot be set to an expression", p.Name)
		}
	}
	if len(values)+len(computed) == 0 {
		return invalid("", "an update needs `values` or `set`")
	}
	chosen, err := w.choose(ctx, t, c, rights.Update, append(withoutKey(t, values).properties(), computed...), func(row *expr.Row) []string {
		columns := make([]string, len(names))
		for i, name := range names {
			columns[i] = row.Query.Spelled(row.Value(row.Query.Parse(expr.Parse, "set."+name, set[name])))
		}
		return columns
	})
	if err != nil {
		return err
	}
	for _, f := range chosen {
		own, err := withImages(values, f.image)
		for i := 0; err == nil && i < len(computed); i++ {
			own, err = w.addComputed(ctx, own, computed[i], f.extra[i])
		}
		if err == nil {
			err = w.updateOne(ctx, f, own)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) addComputed(ctx context.Context, values image, p *model.Property, spelled value.Value) (image, error) {
	if spelled.IsNull() {
		return append(values, field{property: p}), nil
	}
	a, err := w.acceptor(ctx, p)
	if err != nil {
		return nil, err
	}
	text, rounded := a.rounded(spelled.Text)
	if rounded {
		w.result.Rounded++
	}
	v, refused := a.accept(text)
	if refused != nil {
		return nil, refused
	}
	return append(values, field{p, v}), nil
}

func withoutKey(t *model.EntityType, values image) image {
	return slices.DeleteFunc(slices.Clone(values), func(f field) bool { return slices.Contains(t.Locator, f.property) })
}

// updateOne queues the update of an entity that is locked.
func (w *writer) updateOne(ctx context.Context, f *found, values image) error {
	for _, p := range f.t.Locator {
		format := expr.FormatOf(p)
		old, _ := f.image.get(p)
		if v, given := values.get(p); given && !bytes.Equal(format.Append(nil, v), format.Append(nil, old)) {
			return invalid("create a new entity, and delete this one", "`%s` is part of the key, and cannot be changed", p.Name)
		}
	}
	if values = withoutKey(f.t, values); len(values) == 0 {
		return w.record(&edit{action: rights.Update, t: f.t, before: f}, f)
	}
	if err := w.checkReferrers(ctx, f, values.differing(f.image)); err != nil {
		return err
	}
	if err := w.apply(&edit{action: rights.Update, t: f.t, before: f, values: values}); err != nil {
		return err
	}
	return w.pace(ctx)
}

// checkReferrers refuses to change a value that other entities refer to, which
// the source would pass on to them unrecorded.
func (w *writer) checkReferrers(ctx context.Context, f *found, changed []*model.Property) error {
	for _, r := range f.t.Referrers {
		if !slices.ContainsFunc(r.Targets, func(p *model.Property) bool { return slices.Contains(changed, p) }) {
			continue
		}
		var referrers []*found
		if err := w.flush(ctx, w.referrers(f, r, rights.Read, 1, &referrers)); err != nil {
			return err
		}
		if len(referrers) > 0 {
			return conflict("", "%s cannot change while other entities refer to it", w.spell(f.t, model.Names(r.Targets)))
		}
	}
	return nil
}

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
	changing := slices.DeleteFunc(slices.Clone(values), func(f field) bool { return slices.Contains(key, f.property) })
	guard, mayNot := w.guard(rights.Update, t, withoutKey(t, changing).properties())
	matches, err := w.find(ctx, row, expr.All(conditions...), guard, 2)
	switch {
	case err != nil:
		return err
	case len(matches) == 0:
		return w.create(ctx, t, values, id)
	case len(matches) > 1:
		return conflict("match on properties that tell entities apart", "more than one %s has this %s", t.Name, w.spell(t, model.Names(key)))
	case mayNot != nil:
		return mayNot
	case !matches[0].allowed:
		return forbidden(rights.Update, t.Name+" "+matches[0].entity)
	}
	if done, err := w.reserve(id); err != nil {
		return err
	} else if done != nil {
		done(matches[0])
	}
	if changing, err = withImages(changing, matches[0].image); err != nil {
		return err
	}
	return w.updateOne(ctx, matches[0], changing)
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
