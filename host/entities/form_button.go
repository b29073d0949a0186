package entities

import (
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// PressButton is press_button. Whoever may read the entity may press. Where
// the database takes no writes, the script runs all the same, and only reads.
func (s *Service) PressButton(ctx context.Context, agent Agent, args *abi.PressButton) (*abi.Pressed, error) {
	_, record, err := s.databases.Of(ctx, agent.Caller)
	if err != nil {
		return nil, err
	}
	if !record.TakesWrites() {
		return run(ctx, s, agent, func(s *session) (*abi.Pressed, error) { return s.pressReading(ctx, args) })
	}
	var effects *Effects
	written, err := s.write(ctx, agent, options{mayIdle: true}, func(w *writer) (err error) {
		effects, err = w.press(ctx, args)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &abi.Pressed{ChangeID: written.ChangeID, Messages: effects.Messages, Open: effects.Open}, nil
}

func (s *session) button(st *stage, args *abi.PressButton) (*model.EntityType, *model.Script, error) {
	t, missing := s.Type(args.Type)
	if missing != nil {
		return nil, nil, missing
	}
	if !slices.ContainsFunc(s.Reach.Write, func(name string) bool { return name == abi.AllTypes || s.Model.Type(name, nil) == t }) {
		return nil, nil, abi.Errorf(abi.CodeForbidden, "the tool `%s` may not write %s, and so may not press its buttons", s.Tool, t.Name)
	}
	for _, script := range st.scriptsOf(s.Model.Design, t, "") {
		if script.Name == args.Script {
			return t, script, nil
		}
	}
	return nil, nil, abi.Errorf(abi.CodeNotFound, "%s has no script `%.200s` for a button", t.Name, args.Script).WithHint("such a script has no event")
}

func (s *session) pressReading(ctx context.Context, args *abi.PressButton) (*abi.Pressed, error) {
	st := &stage{}
	defer st.close()
	t, script, err := s.button(st, args)
	if err != nil {
		return nil, err
	}
	f, err := s.readWhole(ctx, t, args.ID)
	if err != nil {
		return nil, err
	}
	effects, err := st.run(ctx, s, nil, script, &subject{t: t, old: f, stored: f})
	if err != nil {
		return nil, err
	}
	return &abi.Pressed{Messages: effects.Messages, Open: effects.Open}, nil
}

// press saves what the script changes on its entity as if the person had typed it, and so under their rights.
func (w *writer) press(ctx context.Context, args *abi.PressButton) (*Effects, error) {
	t, script, err := w.button(&w.stage, args)
	if err != nil {
		return nil, err
	}
	about, chosen := &subject{t: t}, choice{ids: []any{args.ID}}
	var changed image
	if checkWritable(t) != nil {
		about.stored, err = w.service.sessionIn(&pin{w.session.record, w.snapshot, w}, w.Agent).readWhole(ctx, t, args.ID)
	} else {
		var locked []*found
		if locked, err = w.chooseByID(ctx, t, chosen, rights.Update, nil, noColumns); err == nil {
			about.stored, about.change = locked[0], func(values image) { changed = values }
		}
	}
	if about.old = about.stored; err != nil {
		return nil, err
	}
	effects, err := w.fire(ctx, script, about)
	if err != nil || len(changed) == 0 {
		return effects, err
	}
	locked, err := w.choose(ctx, t, chosen, rights.Update, changed.properties(), noColumns)
	if err != nil {
		return nil, err
	}
	return effects, w.updateOne(ctx, &edit{action: rights.Update, t: t, before: locked[0], values: changed})
}

func noColumns(*expr.Row) []string { return nil }
