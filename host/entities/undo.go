package entities

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"cellarer/host/database"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

var (
	findChange = state(`SELECT actor, partial, serial, EXISTS (SELECT 1 FROM ` + database.ChangesTable + ` u WHERE u.undoes = c.id
		AND NOT EXISTS (SELECT 1 FROM ` + database.ChangesTable + ` r WHERE r.undoes = u.id)) FROM ` + database.ChangesTable + ` c WHERE id = $1`)
	// readSteps also says whether the entity's id has since been given out, whether triggers have ever changed it,
	// and whether a share or an attachment came with its entity.
	readSteps = state(`SELECT h.step, h.subject, h.op, h.type, h.entity, h.locator, h.before, h.after, h.automatic,
		(SELECT 1` + ofEntity + `n.type = h.type AND n.entity = h.entity AND n.op = 'create' AND c.serial > $3 LIMIT 1),
		(SELECT 1 FROM ` + database.HistoryTable + ` n WHERE n.type = h.type AND n.entity = h.entity AND n.automatic IS NOT NULL LIMIT 1),
		(SELECT 1 FROM ` + database.HistoryTable + ` n WHERE h.subject <> 'entity' AND n.type = h.type AND n.entity = h.entity
			AND n.op = 'create' AND n.subject = 'entity' AND n.change = h.change AND n.step < h.step LIMIT 1)
		FROM ` + database.HistoryTable + ` h WHERE h.change = $1 AND h.step < $2 AND h.step >= $2 - ` + strconv.Itoa(stepsAtOnce) + ` ORDER BY h.step DESC`)
	countSteps = state("SELECT coalesce(max(step), 0) FROM " + database.HistoryTable + " WHERE change = $1")
)

// stepsAtOnce is the range of steps that one statement reads. An edit that changed nothing leaves a gap in it.
const stepsAtOnce = 256

const laterCure = "get_history shows what has happened since; undo the later change first"

// The cells of [readSteps] after those that [session.readStep] reads.
const (
	cellAutomatic = 8 + iota
	cellReissued
	cellTriggered
	cellWithEntity
)

// undoing takes one change back.
type undoing struct {
	*writer

	serial int64
	// met are the entities whose later history has been looked at, and restored those that have been brought back.
	met, restored map[rowName]bool
	// closed are those from which a noaccess share has been taken.
	closed map[rowName]bool
	// automatic are the values that triggers last gave to entities. They are nobody's change, and so no conflict.
	automatic map[rowName]image
}

// Undo is undo_change. It reverses a change's steps, last first, as a new
// change. A member may undo their own, as far as their rights let them now.
func (s *Service) Undo(ctx context.Context, agent Agent, args *abi.Undo) (*abi.Written, error) {
	return s.write(ctx, agent, options{dryRun: args.DryRun, noScripts: isOff(args.Scripts), undoes: args.ChangeID}, func(w *writer) error {
		serial, err := w.findChange(ctx, args.ChangeID)
		if err != nil {
			return err
		}
		return asConflict((&undoing{writer: w, serial: serial}).run(ctx))
	})
}

func (u *undoing) run(ctx context.Context) error {
	var below int64
	count := u.statement(countSteps, value.Text(u.undoes))
	count.Row = func(cells []value.Value) error {
		below = cells[0].Int + 1
		return nil
	}
	err := u.flush(ctx, count)
	for ; err == nil && below > 1; below -= stepsAtOnce {
		var rows [][]value.Value
		read := u.statement(readSteps, value.Text(u.undoes), value.Integer(below), value.Integer(u.serial))
		read.Row = func(cells []value.Value) error {
			rows = append(rows, slices.Clone(cells))
			return nil
		}
		err = u.flush(ctx, read)
		for i := 0; err == nil && i < len(rows); i++ {
			err = u.reverse(ctx, rows[i])
		}
	}
	// What was queued came first, so a failure there is the one to report.
	return cmp.Or(u.flush(ctx), err)
}

// asConflict recasts a value that the source refuses: it held that value once, so something has changed since.
func asConflict(err error) error {
	if refused, ok := errors.AsType[*abi.Error](err); ok && (refused.Code == abi.CodeInvalid || refused.Code == abi.CodeConflict) {
		return conflict(laterCure, "the change cannot be undone: %s", refused.Message)
	}
	return err
}

func (w *writer) findChange(ctx context.Context, id string) (serial int64, err error) {
	missing := abi.Errorf(abi.CodeNotFound, "no change with the id `%.60s` that you may undo", id).WithHint("get_history gives the ids; a change of the model cannot be undone, and only an admin may undo another's change")
	if uuid.Validate(id) != nil {
		return 0, missing
	}
	outcome, find := error(missing), w.statement(findChange, value.Text(id))
	find.Row = func(cells []value.Value) error {
		switch serial = cells[2].Int; {
		case !w.Caller.Admin && !strings.EqualFold(cells[0].Text, w.Caller.User):
		case cells[1].Int == 1:
			outcome = conflict("", "the change touched a type that keeps no history, so it cannot be undone")
		case cells[3].Int == 1:
			outcome = conflict("nothing more is needed", "the change has already been undone")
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

func settable(im image) image {
	return slices.DeleteFunc(slices.Clone(im), func(f field) bool { return f.property.Computed })
}

func (st *step) gone() error {
	return conflict("", "%s %s has since been deleted, or is no longer yours to change", st.owner.Name, st.entity)
}
