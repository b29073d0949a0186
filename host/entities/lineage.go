package entities

import (
	"cellarer/host/database"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// ofEntity selects, as n and c, the steps of committed changes that are about one entity.
const ofEntity = " FROM " + database.HistoryTable + " n JOIN " + database.ChangesTable + " c ON c.id = n.change WHERE n.subject IN ('entity', 'sealed') AND "

var (
	readLives     = state("SELECT c.serial, c.id, c.undoes, n.op" + ofEntity + "n.type = $1 AND n.entity = $2 AND n.op IN ('create', 'delete') ORDER BY c.serial, n.step")
	readAutomatic = state("SELECT n.automatic" + ofEntity + "n.type = $1 AND n.entity = $2 AND n.automatic IS NOT NULL ORDER BY c.serial DESC, n.step DESC LIMIT 1")
)

// checkLineage queues a refusal if a step's id now names another entity than it
// did after the change. SQLite gives out a deleted entity's id again, and so may a caller.
func (u *undoing) checkLineage(st *step) {
	// An entity is known by the serial of the change that made it. An undo brings back the one from before what it undoes.
	const none = -1
	var then, now int64
	before := map[string]int64{}
	statement := u.statement(readLives, value.Text(st.owner.Name), value.Text(st.entity))
	statement.Row = func(cells []value.Value) error {
		serial, id := cells[0].Int, cells[1].Text
		if _, seen := before[id]; !seen {
			before[id] = now
		}
		earlier, undone := before[cells[2].Text]
		switch now = serial; {
		case cells[3].Text == abi.OpDelete:
			now = none
		case undone:
			now = earlier
		}
		if serial <= u.serial {
			then = now
		}
		return nil
	}
	statement.Then = func(err error) error {
		if err == nil && now != then && then != none {
			return st.gone()
		}
		return err
	}
	u.queue = append(u.queue, statement)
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
