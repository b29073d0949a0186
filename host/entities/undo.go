package entities

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

var (
	findChange = state("SELECT actor, partial, serial FROM " + database.ChangesTable + " WHERE id = $1")
	// readSteps also says whether an entity's id has since gone to a new one, as SQLite's do.
	readSteps = state(`SELECT h.step, h.subject, h.op, h.type, h.entity, h.locator, h.before, h.after,
		h.op <> 'delete' AND EXISTS (SELECT 1 FROM ` + database.HistoryTable + ` n JOIN ` + database.ChangesTable + ` c ON c.id = n.change
			WHERE n.type = h.type AND n.entity = h.entity AND n.op = 'create' AND n.subject = 'entity' AND c.serial > $3 AND c.undoes IS NULL
			AND NOT EXISTS (SELECT 1 FROM ` + database.HistoryTable + ` d JOIN ` + database.ChangesTable + ` e ON e.id = d.change
				WHERE d.type = h.type AND d.entity = h.entity AND d.op = 'delete' AND d.subject IN ('entity', 'sealed') AND e.serial >= c.serial))
		FROM ` + database.HistoryTable + ` h WHERE h.change = $1 AND h.step < $2 ORDER BY h.step DESC LIMIT 256`)
)

const laterCure = "get_history shows what has happened since; undo the later change first"

// step is a row of the history.
type step struct {
	number      int64
	subject, op string
	// owner is the entity's type, and t that of the row: another for a share or an attachment.
	owner, t               *model.EntityType
	entity                 string
	locator, before, after image
	// lost says that the row had properties which the type no longer has.
	lost bool
}

// readStep reads the columns step, subject, op, type, entity, locator, before
// and after. It returns nil for a type that the caller does not see.
func (s *session) readStep(cells []value.Value) (st *step, err error) {
	st = &step{number: cells[0].Int, subject: cells[1].Text, op: cells[2].Text, owner: s.Model.Type(cells[3].Text, s.view.Sees), entity: cells[4].Text}
	switch st.t = st.owner; {
	case st.owner == nil:
		return nil, nil
	case st.subject == subjectShare:
		st.t = s.sharesType()
	case st.subject == subjectAttachment:
		st.t = s.attachmentsType()
	}
	for i, part := range []struct {
		t    *model.EntityType
		into *image
	}{{st.owner, &st.locator}, {st.t, &st.before}, {st.t, &st.after}} {
		var lost bool
		if *part.into, lost, err = decodeImage(part.t, cells[5+i]); err != nil {
			return nil, err
		}
		st.lost = st.lost || lost
	}
	return st, nil
}

// Undo is undo_change. It reverses a change's steps, last first, as a new
// change. A member may undo their own, as far as their rights let them now.
func (s *Service) Undo(ctx context.Context, agent Agent, args *abi.Undo) (*abi.Written, error) {
	return s.write(ctx, agent, options{dryRun: args.DryRun}, func(w *writer) error {
		serial, err := w.findChange(ctx, args.ChangeID)
		if err != nil {
			return err
		}
		w.journal.undoes = args.ChangeID
		for below, more := int64(math.MaxInt32), true; more; {
			var rows [][]value.Value
			read := w.statement(readSteps, value.Text(args.ChangeID), value.Integer(below), value.Integer(serial))
			read.Row = func(cells []value.Value) error {
				rows, below = append(rows, slices.Clone(cells)), cells[0].Int
				return nil
			}
			if err := w.flush(ctx, read); err != nil {
				return asConflict(err)
			}
			for _, cells := range rows {
				if err := w.reverse(ctx, cells); err != nil {
					return asConflict(err)
				}
			}
			more = len(rows) > 0
		}
		return nil
	})
}

// asConflict recasts a value that the source refuses: it held that value once, so something has changed since.
func asConflict(err error) error {
	if refused, ok := errors.AsType[*abi.Error](err); ok && (refused.Code == abi.CodeInvalid || refused.Code == abi.CodeConflict) {
		return conflict(laterCure, "the change cannot be undone: %s", refused.Message)
	}
	return err
}

func (w *writer) findChange(ctx context.Context, id string) (serial int64, err error) {
	missing := abi.Errorf(abi.CodeNotFound, "no change with the id `%.60s` that you may undo", id).WithHint("get_history gives the ids; only an admin may undo another's change")
	if uuid.Validate(id) != nil {
		return 0, missing
	}
	outcome, find := error(missing), w.statement(findChange, value.Text(id))
	find.Row = func(cells []value.Value) error {
		switch serial = cells[2].Int; {
		case !w.Caller.Admin && !strings.EqualFold(cells[0].Text, w.Caller.User):
		case cells[1].Int == 1:
			outcome = conflict("", "the change touched a type that keeps no history, so it cannot be undone")
		default:
			outcome = nil
		}
		return nil
	}
	if err := w.flush(ctx, find); err != nil {
		return 0, err
	}
	return serial, outcome
}

func (w *writer) reverse(ctx context.Context, cells []value.Value) error {
	st, err := w.readStep(cells)
	switch {
	case err != nil:
		return err
	case st == nil:
		return conflict("", "it touched an entity type that is gone, or is not visible to you")
	case st.lost || len(st.locator) != len(locatorOf(st.owner)):
		return conflict("", "the properties of %s have changed", st.owner.Name)
	case cells[len(cells)-1].Int == 1:
		return st.gone()
	case st.t != st.owner:
		return w.reverseBelonging(ctx, st)
	case st.op == abi.OpDelete:
		put(&w.restored, rowName{st.t, st.locator.encode().Text}, true)
		return w.apply(&edit{action: rights.Create, t: st.t, values: settable(st.before), restoring: true})
	}
	action, restored := rights.Delete, settable(st.before)
	if st.op == abi.OpUpdate {
		action = rights.Update
	}
	current, err := w.unchanged(ctx, st, action, restored.properties())
	switch {
	case err != nil:
		return err
	case action == rights.Delete:
		return (&deletion{writer: w, alone: true}).remove(ctx, current)
	case len(restored) == 0:
		return nil
	}
	if err := w.checkReferrers(ctx, current, restored.properties()); err != nil {
		return err
	}
	return w.apply(&edit{action: action, t: st.t, before: current, values: restored, restoring: true})
}

func settable(im image) image {
	return slices.DeleteFunc(slices.Clone(im), func(f field) bool { return f.property.Computed })
}

func (st *step) gone() error {
	return conflict("", "%s %s has since been deleted, or is no longer yours to change", st.owner.Name, st.entity)
}

// unchanged locks a step's entity, if it is still as the step left it.
func (w *writer) unchanged(ctx context.Context, st *step, action rights.Actions, set []*model.Property) (*found, error) {
	guard, err := w.guard(action, st.t, set)
	if err != nil {
		return nil, err
	}
	current, err := w.relocate(ctx, st.t, st.locator, guard)
	switch {
	case err != nil:
		return nil, err
	case current == nil || !current.allowed:
		return nil, st.gone()
	}
	if changed := settable(st.after).differing(current.image); changed != nil {
		return nil, conflict("", "%s of %s %s has since been changed", w.spell(st.t, model.Names(changed)), st.t.Name, st.entity)
	}
	return current, nil
}

func (w *writer) reverseBelonging(ctx context.Context, st *step) error {
	var guard expr.Guard
	var err error
	switch {
	case w.restored[rowName{st.owner, st.locator.encode().Text}]: // they come back with their entity
	case st.subject == subjectShare:
		guard, err = w.managing(st.owner)
	default:
		guard, err = w.guard(rights.Update, st.owner, nil)
	}
	if err != nil {
		return err
	}
	owner, err := w.relocate(ctx, st.owner, st.locator, guard)
	switch {
	case err != nil:
		return err
	case owner == nil || !owner.allowed && !w.restored[owner.name()]:
		return st.gone()
	case st.op == abi.OpDelete:
		return w.apply(&edit{action: rights.Create, t: st.t, values: st.before, owner: owner, restoring: true})
	}
	current, err := w.relocate(ctx, st.t, st.after.only(st.t.Locator), nil)
	if err != nil {
		return err
	}
	if current == nil || st.after.differing(current.image) != nil {
		return conflict("", "the %s of %s %s has since been changed", st.subject, st.owner.Name, st.entity)
	}
	return w.apply(&edit{action: rights.Delete, t: st.t, before: current, owner: owner})
}
