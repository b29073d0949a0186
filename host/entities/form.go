package entities

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// keepsHistory reports whether what is saved through the agent's form is recorded.
func (s *session) keepsHistory() bool {
	return s.Form == "" || !slices.ContainsFunc(s.Model.Design.Forms, func(f *model.Form) bool { return f.Name == s.Form && isOff(f.History) })
}

// withImages is the function of that name, but for a person in a form, who sees
// the images themselves and so may take some out.
func (w *writer) withImages(values, stored image) (image, error) {
	if w.Form != "" {
		stored = slices.DeleteFunc(slices.Clone(stored), func(f field) bool {
			given, _ := values.get(f.property)
			return f.property.Type.Kind == model.Text && !richtext.HasPlaceholder(given.Text)
		})
		for i, f := range stored {
			if given, _ := values.get(f.property); f.property.Design.Multilingual {
				stored[i].value = withoutReplaced(f.value, given)
			}
		}
	}
	return withImages(values, stored)
}

// OpenForm is open_form.
func (s *Service) OpenForm(ctx context.Context, agent Agent, args *abi.OpenForm) (*abi.Opened, error) {
	return run(ctx, s, agent, func(s *session) (*abi.Opened, error) {
		t, missing := s.Type(args.Type)
		if missing != nil {
			return nil, missing
		}
		st, opened := &stage{}, &abi.Opened{}
		defer st.close()
		scripts := slices.Concat(st.scriptsOf(s.Model.Design, t, model.BeforeOpen), st.scriptsOf(s.Model.Design, t, model.AfterOpen))
		if scripts = slices.DeleteFunc(scripts, func(script *model.Script) bool { return script.Form != "" && script.Form != s.Form }); len(scripts) == 0 {
			return opened, s.read(ctx)
		}
		about, err := s.opening(ctx, t, args)
		if err != nil {
			return nil, err
		}
		var changed image
		about.change = func(more image) { about.pending, changed = about.pending.with(more), changed.with(more) }
		for _, script := range scripts {
			effects, err := st.run(ctx, s, nil, script, about)
			if err != nil {
				return nil, err
			}
			opened.Hidden, opened.Locked = append(opened.Hidden, s.known(t, effects.Hidden)...), append(opened.Locked, s.known(t, effects.Locked)...)
			opened.Messages = append(opened.Messages, effects.Messages...)
		}
		for _, f := range changed {
			if s.showsOn(about.stored, f) {
				put(&opened.Values, f.property.Name, json.RawMessage(expr.FormatOf(f.property).Append(nil, f.value)))
			}
		}
		return opened, nil
	})
}

// opening returns the entity that a form is opened for.
func (s *session) opening(ctx context.Context, t *model.EntityType, args *abi.OpenForm) (*subject, error) {
	if args.ID != nil {
		if len(args.Values) > 0 {
			return nil, invalid("leave them out", "only a new entity begins with `values`")
		}
		f, err := s.readWhole(ctx, t, args.ID)
		return &subject{t: t, old: f, stored: f}, err
	}
	// The values are held to what a save of them would be, though the tool itself only reads.
	creator := s.Agent
	creator.Reach.Write = []string{t.Name}
	w := s.service.session(creator, s.record, s.snapshot).reader()
	if w.view.Can(t)&rights.Create == 0 {
		return nil, forbidden(rights.Create, t.Name)
	}
	values, err := w.given(ctx, t, args.Values)
	if err != nil {
		return nil, err
	}
	return &subject{t: t, pending: values}, cmp.Or(w.vet(ctx, &edit{action: rights.Create, t: t, values: values}), s.read(ctx))
}

// readWhole returns an entity that the caller may read, with what they cannot see of it too.
func (s *session) readWhole(ctx context.Context, t *model.EntityType, id any) (*found, error) {
	w, row := s.reader(), s.query(nil).From(s.view, t)
	w.dryRun = true // which inspects what the caller sees
	where := expr.All(row.HasID(id), row.Readable())
	var rows []*found
	statement := collect(row.Query.Statement("SELECT "+w.inspection(row, expr.True)+fromWhere(row, where)+" LIMIT 1"), t, &rows)
	if err := row.Query.Err(); err != nil {
		return nil, err
	}
	if err := s.read(ctx, statement); err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, notFound(t, id)
	}
	return rows[0], nil
}

// showsOn reports whether the caller sees a property's value on an entity, or if that is nil on a new one.
func (s *session) showsOn(stored *found, f field) bool {
	if stored == nil {
		return s.Shows(f.property)
	}
	_, shown := reveal(s.view, stored.t, image{f}, stored.sight, true)
	return shown != nil
}

// known leaves out the names of properties that are hidden from the caller.
func (s *session) known(t *model.EntityType, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return t.Property(name, nil) != nil && t.Property(name, s.Has) == nil })
}
