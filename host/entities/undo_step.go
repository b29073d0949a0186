package entities

import (
	"context"
	"slices"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// reverse queues the opposite of a row of [readSteps], and before it the tests that nothing has come between.
func (u *undoing) reverse(ctx context.Context, cells []value.Value) error {
	st, err := u.readStep(cells)
	switch {
	case err != nil:
		return err
	case st == nil:
		return conflict("", "it touched an entity type that is gone, or is not visible to you")
	case st.lost || len(st.locator) != len(locatorOf(st.owner)):
		return conflict("", "the properties of %s have changed", st.owner.Name)
	}
	name, reissued, triggered := rowName{st.owner, st.locator.encode().Text}, !cells[cellReissued].IsNull(), !cells[cellTriggered].IsNull()
	if (reissued || triggered) && !u.met[name] {
		if put(&u.met, name, true); reissued {
			u.checkLineage(st)
		}
		u.recallAutomatic(st, name)
	}
	if st.t != st.owner {
		if st.subject == subjectShare && st.op == abi.OpCreate && rights.Level(st.after.named("level").Int) == rights.NoAccess {
			put(&u.closed, name, true)
		}
		return u.reverseBelonging(ctx, st, u.restored[name] || !cells[cellWithEntity].IsNull())
	}
	automatic, _, err := decodeImage(st.t, cells[cellAutomatic])
	if err != nil {
		return err
	}
	e := &edit{action: rights.Create, t: st.t, values: settable(st.before), restoring: true}
	e.done = func(after *found) {
		if unasked := e.unasked(after); unasked != nil {
			put(&u.automatic, name, unasked)
		}
	}
	switch st.op {
	case abi.OpDelete:
		put(&u.restored, name, true)
		return u.reverseDelete(ctx, e)
	case abi.OpCreate:
		e.action, e.values = rights.Delete, nil
		return u.reverseCreate(ctx, st, name, e)
	}
	if e.scripted, err = decodeScripted(st.t, cells[cellAutomatic]); err != nil {
		return err
	}
	e.action, e.automatic = rights.Update, append(automatic.properties(), e.scripted...)
	return u.reverseUpdate(ctx, st, name, e)
}

// unchanged queues the locking of a step's entity, which must still be as the
// step left it. Until that has run, the edit's before is what history knows.
func (u *undoing) unchanged(st *step, name rowName, e *edit) error {
	set := e.values.without(e.automatic).properties()
	guard, err := u.guard(e.action, st.t, set)
	if err != nil {
		return err
	}
	statement, err := u.lookup(lookupKey{purpose: "unchanged", t: st.t, action: e.action, shape: e.key().shape}, st.locator,
		func(q *expr.Query) string { return u.relocation(q, st.t, e.action, guard) })
	e.before = &found{t: st.t, image: slices.Concat(st.locator, st.after)}
	statement.Row = func(cells []value.Value) error {
		e.before = readFound(st.t, cells)
		return nil
	}
	statement.Then = func(err error) error {
		if err != nil {
			return err
		}
		if !e.before.allowed {
			return st.gone()
		}
		automatic := u.automatic[name]
		excused := automatic.without(automatic.differing(e.before.image)).properties()
		if changed := st.left().without(excused).differing(e.before.image); changed != nil {
			return u.changedSince(st, changed...)
		}
		return nil
	}
	if err == nil {
		u.checkUnseen(st)
		u.queue = append(u.queue, statement)
	}
	return err
}

// gained returns the properties that the type has been given since the step created its entity.
func (st *step) gained() []*model.Property {
	if st.op != abi.OpCreate {
		return nil
	}
	return settable(image(nil).only(st.t.Properties)).without(st.after.properties()).properties()
}

// left returns the values that the step's entity has if nothing has changed it since, as far as they are known.
func (st *step) left() image {
	values := settable(st.after)
	for _, p := range st.gained() {
		if !p.HasDefault && p.Design.Type != model.CounterType {
			values = append(values, field{property: p})
		}
	}
	return values
}

// reverseDelete numbers the entity for a counter that was added in its absence, as nobody could do that later.
func (u *undoing) reverseDelete(ctx context.Context, e *edit) (err error) {
	for _, p := range e.t.Properties {
		if _, had := e.values.get(p); !had && p.Design.Type == model.CounterType {
			if e.values, err = u.number(ctx, e.values, p); err != nil {
				return err
			}
		}
	}
	return u.restore(ctx, e)
}

func (u *undoing) reverseUpdate(ctx context.Context, st *step, name rowName, e *edit) error {
	if err := u.unchanged(st, name, e); err != nil || len(e.values) == 0 {
		return err
	}
	// Testing a reference of several parts takes those that history does not have.
	if slices.ContainsFunc(st.t.References, func(r *model.Reference) bool { return len(r.Properties) > 1 }) {
		if err := u.flush(ctx); err != nil {
			return err
		}
	}
	if err := u.checkReferrers(e.before, e.values.properties()); err != nil {
		return err
	}
	return u.restore(ctx, e)
}

// reverseCreate deletes the entity alone: whatever holds on to it came later.
func (u *undoing) reverseCreate(ctx context.Context, st *step, name rowName, e *edit) error {
	if err := u.unchanged(st, name, e); err != nil {
		return err
	}
	var s survey
	statement, err := u.survey(e.before, &s)
	if err != nil {
		return err
	}
	statement.Then = func(err error) error {
		if e.sealed = s.sealed || u.closed[name]; err != nil {
			return err
		}
		if s.belongings {
			return conflict("", "%s %s has since been given a share or an attachment", st.t.Name, st.entity)
		}
		return u.checkFree(st, s.holding)
	}
	u.queue = append(u.queue, statement)
	return u.restore(ctx, e)
}

// checkFree leaves it to the source to refuse where the referrers may be the
// change's own, which a deferred key lets come before their target.
func (u *undoing) checkFree(st *step, holding []*model.Reference) error {
	for _, r := range holding {
		if r.OnDelete != model.Refuse {
			return u.referredTo(st, r)
		}
		u.referred = u.referredTo(st, r)
	}
	return nil
}

// referredTo names the type that is in the way only to a caller who sees all of it.
func (u *undoing) referredTo(st *step, r *model.Reference) *abi.Error {
	if u.Follows(r) && u.view.Rows(r.From) == nil {
		return conflict(laterCure, "entities of %s have since come to refer to %s %s", r.From.Name, st.t.Name, st.entity)
	}
	return conflict(laterCure, "other entities have since come to refer to %s %s", st.t.Name, st.entity)
}

func (u *undoing) reverseBelonging(ctx context.Context, st *step, withEntity bool) error {
	var guard expr.Guard
	var err error
	switch {
	case withEntity: // they come and go with their entity, whose own step is checked
	case st.subject == subjectShare:
		guard, err = u.managing(st.owner)
	default:
		guard, err = u.guard(rights.Update, st.owner, nil)
	}
	if err != nil {
		return err
	}
	owner, err := u.relocate(ctx, st.owner, st.locator, guard)
	switch {
	case err != nil:
		return err
	case owner == nil || !owner.allowed && !withEntity:
		return st.gone()
	case st.op == abi.OpDelete:
		return u.apply(&edit{action: rights.Create, t: st.t, values: st.before, owner: owner, restoring: true})
	}
	current, err := u.relocate(ctx, st.t, st.after.only(st.t.Locator), nil)
	if err != nil {
		return err
	}
	if current == nil || st.after.differing(current.image) != nil {
		return conflict("", "the %s of %s %s has since been changed", st.subject, st.owner.Name, st.entity)
	}
	return u.apply(&edit{action: rights.Delete, t: st.t, before: current, owner: owner})
}
