package entities

import (
	"cmp"

	"cellarer/host/database"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// ofEntity selects, as n and c, the steps of committed changes that are about one entity.
const ofEntity = " FROM " + database.HistoryTable + " n JOIN " + database.ChangesTable + " c ON c.id = n.change WHERE n.subject IN ('entity', 'sealed') AND "

var (
	readLives     = state("SELECT c.serial, c.id, c.undoes, n.op" + ofEntity + "n.type = $1 AND n.entity = $2 AND n.op IN ('create', 'delete') ORDER BY c.serial, n.step")
	readUpdates   = state("SELECT c.serial, c.id, c.undoes, n.after, n.automatic" + ofEntity + "n.type = $1 AND n.entity = $2 AND n.op = 'update' AND c.serial > $3 ORDER BY c.serial, n.step")
	readAutomatic = state("SELECT n.automatic" + ofEntity + "n.type = $1 AND n.entity = $2 AND n.automatic IS NOT NULL ORDER BY c.serial DESC, n.step DESC LIMIT 1")
)

// origin follows which change, by its serial, made something what it is. An undo brings back the one from before what it undoes.
type origin struct {
	serial int64
	before map[string]int64
}

// follow takes a step's cells, which begin with its change's serial, id and what that undoes.
func (o *origin) follow(cells []value.Value) {
	if _, seen := o.before[cells[1].Text]; !seen {
		put(&o.before, cells[1].Text, o.serial)
	}
	earlier, undone := o.before[cells[2].Text]
	if o.serial = cells[0].Int; undone {
		o.serial = earlier
	}
}

// checkLineage queues a refusal if a step's id now names another entity than it
// did after the change. SQLite gives out a deleted entity's id again, and so may a caller.
func (u *undoing) checkLineage(st *step) {
	const none = -1
	var then int64
	var now origin
	statement := u.statement(readLives, value.Text(st.owner.Name), value.Text(st.entity))
	statement.Row = func(cells []value.Value) error {
		if now.follow(cells); cells[3].Text == abi.OpDelete {
			now.serial = none
		}
		if cells[0].Int <= u.serial {
			then = now.serial
		}
		return nil
	}
	statement.Then = func(err error) error {
		if err == nil && now.serial != then && then != none {
			return st.gone()
		}
		return err
	}
	u.queue = append(u.queue, statement)
}

// checkUnseen queues a refusal if a later change has set a value of a step that
// the caller may not see: comparing the values alone would test a guess. It does
// the same for a property that is newer than the step, which has no value to compare.
func (u *undoing) checkUnseen(st *step) {
	unseen := st.gained()
	for _, f := range settable(st.after) {
		if access := u.view.Property(f.property); !access.Shown || access.ShownIf != nil {
			unseen = append(unseen, f.property)
		}
	}
	if len(unseen) == 0 {
		return
	}
	origins := make([]origin, len(unseen))
	statement := u.statement(readUpdates, value.Text(st.owner.Name), value.Text(st.entity), value.Integer(u.serial))
	statement.Row = func(cells []value.Value) error {
		after, _, err := decodeImage(st.t, cells[3])
		automatic, _, failed := decodeImage(st.t, cells[4])
		for i, p := range unseen {
			if _, set := after.without(automatic.properties()).get(p); set {
				origins[i].follow(cells)
			}
		}
		return cmp.Or(err, failed)
	}
	statement.Then = func(err error) error {
		for i, p := range unseen {
			if err == nil && origins[i].serial != 0 {
				return u.changedSince(st, p)
			}
		}
		return err
	}
	u.queue = append(u.queue, statement)
}

func (u *undoing) changedSince(st *step, properties ...*model.Property) error {
	return conflict("", "%s of %s %s has since been changed", u.spell(st.t, model.Names(properties)), st.t.Name, st.entity)
}

// recallAutomatic queues the reading of the values that triggers last gave a step's entity.
func (u *undoing) recallAutomatic(st *step, name rowName) {
	statement := u.statement(readAutomatic, value.Text(st.owner.Name), value.Text(st.entity))
	statement.Row = func(cells []value.Value) error {
		automatic, _, err := decodeImage(st.owner, cells[0])
		put(&u.automatic, name, automatic)
		return err
	}
	u.queue = append(u.queue, statement)
}
