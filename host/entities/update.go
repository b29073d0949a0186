package entities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// update changes the chosen entities. The expressions of set are worked out
// when the rows are locked, under the caller's rights, and their results are
// then checked like any value that the caller could have given.
func (w *writer) update(ctx context.Context, t *model.EntityType, c choice, values image, set map[string]string) error {
	names := slices.Sorted(maps.Keys(set))
	computed, err := w.computable(t, names, values)
	if err != nil {
		return err
	}
	if len(values)+len(computed) == 0 {
		return invalid("", "an update needs `values` or `set`")
	}
	kinds := make([]model.Kind, len(names))
	results := func(row *expr.Row) []string {
		columns := make([]string, len(names))
		for i, name := range names {
			term := row.Value(row.Query.Parse(expr.Parse, "set."+name, set[name]))
			row.Query.Advise("`set` holds expressions: put a literal in `values`")
			if kinds[i], columns[i] = term.Type.Kind, row.Query.Spelled(term); kinds[i] == model.Any && computed[i].Type.Kind == model.Any {
				columns[i] = term.SQL()
			}
		}
		return columns
	}
	return w.chooseThen(ctx, t, c, append(withoutKey(t, values).properties(), computed...), results, func(chosen []*found) error {
		return w.updateChosen(ctx, chosen, values, computed, kinds, c.filter != "")
	})
}

// updateChosen gives each entity values, and the results of the expressions for computed, which are of kinds.
func (w *writer) updateChosen(ctx context.Context, chosen []*found, values image, computed []*model.Property, kinds []model.Kind, byFilter bool) error {
	for _, f := range chosen {
		own, err := w.withImages(values, f.image)
		for i := 0; err == nil && i < len(computed); i++ {
			own, err = w.addComputed(ctx, own, computed[i], kinds[i], f.extra[i])
			if last := len(own) - 1; err == nil && computed[i].Design.Multilingual {
				own[last].value, err = inDefaultLanguage(own[last], f.image)
			}
		}
		if refused, ok := errors.AsType[*abi.Error](err); ok && refused.Code == abi.CodeInvalid && byFilter {
			return invalid(refused.Hint, "%s %s: %s", f.t.Name, f.entity, refused.Message)
		}
		if err == nil {
			err = w.updateOne(ctx, &edit{action: rights.Update, t: f.t, before: f, values: own, computed: computed})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// computable finds the properties that `set` names.
func (w *writer) computable(t *model.EntityType, names []string, values image) ([]*model.Property, error) {
	computed := make([]*model.Property, len(names))
	for i, name := range names {
		p, err := w.settable(t, name)
		if err != nil {
			return nil, err
		}
		if _, given := values.get(p); given || slices.Contains(computed, p) {
			return nil, invalid("", "`%s` is given twice", p.Name)
		}
		if computed[i] = p; p.Type.List || p.Type.Kind == model.Binary || p.Design.Type == model.FileType {
			return nil, invalid("give it in values", "`%s` cannot be set to an expression", p.Name)
		}
	}
	return computed, nil
}

// addComputed takes the result of an expression of a kind, which is text unless the property has no type either.
func (w *writer) addComputed(ctx context.Context, values image, p *model.Property, kind model.Kind, result value.Value) (image, error) {
	if result.Class != value.ClassText {
		return append(values, field{p, result}), nil
	}
	a, err := w.acceptor(ctx, p)
	if err != nil {
		return nil, err
	}
	text, rounded := a.rounded(result.Text)
	if rounded {
		w.result.Rounded++
	}
	var v value.Value
	var refused *abi.Error
	switch truth, _ := result.Truth(); {
	case kind.IsNumber():
		v, refused = a.accept(json.Number(text))
	case kind == model.Boolean:
		v, refused = a.accept(truth)
	case kind == model.JSON:
		v, refused = a.spelled(text)
	default:
		v, refused = a.accept(text)
	}
	if refused != nil {
		return nil, refused
	}
	return append(values, field{p, v}), nil
}

func withoutKey(t *model.EntityType, values image) image { return values.without(t.Locator) }

// updateOne queues the update of an entity that is locked.
func (w *writer) updateOne(ctx context.Context, e *edit) error {
	if err := cmp.Or(w.refresh(ctx, e), e.leaveKey()); err != nil {
		return err
	}
	if err := w.beforeSave(ctx, e); err != nil {
		return err
	}
	if err := w.checkReferrers(e.before, e.values.differing(e.before.image)); err != nil {
		return err
	}
	if err := w.save(ctx, e); err != nil {
		return err
	}
	return w.pace(ctx)
}

// leaveKey takes the key out of an update's values, which may only repeat it.
func (e *edit) leaveKey() error {
	for _, p := range e.t.Locator {
		format := expr.FormatOf(p)
		old, _ := e.before.image.get(p)
		if v, given := e.values.get(p); given && !bytes.Equal(format.Append(nil, v), format.Append(nil, old)) {
			return invalid("create a new entity, and delete this one", "`%s` is part of the key, and cannot be changed", p.Name)
		}
	}
	e.values = withoutKey(e.t, e.values)
	return nil
}

// checkReferrers queues a refusal to change a value that other entities refer
// to, which the source would pass on to them unrecorded.
func (w *writer) checkReferrers(f *found, changed []*model.Property) error {
	for _, r := range f.t.Referrers {
		if !slices.ContainsFunc(r.Targets, func(p *model.Property) bool { return slices.Contains(changed, p) }) {
			continue
		}
		lock, err := w.lookup(lookupKey{purpose: "lock", t: f.t}, f.locator(), func(q *expr.Query) string { return w.relocation(q, f.t, rights.Delete, nil) })
		if err != nil {
			return err
		}
		statement, err := w.referrers(f, r, rights.Read, nil)
		if err != nil {
			return err
		}
		it := w.item
		statement.Row = func([]value.Value) error {
			return it.locate(conflict("point them elsewhere first", "%s cannot change while other entities refer to it", w.spell(f.t, model.Names(r.Targets))))
		}
		w.queue = append(w.queue, lock, statement)
	}
	return nil
}
