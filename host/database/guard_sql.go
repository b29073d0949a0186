package database

import (
	"cellarer/host/expr"
	"cellarer/host/value"
)

// Holds is the guard of a writable PostgreSQL source as a condition, for a statement whose commit does
// not wait for what [Snapshot.Guard] would find. [Snapshot.HoldsSlots] fills its slots, from slot on.
func Holds(q *expr.Query, slot int) string {
	return "EXISTS (SELECT 1 FROM " + PolicyTable + " WHERE version = " + q.Slot(slot) + " AND design = " + q.Slot(slot+1) + ")"
}

// HoldsSlots returns the values with which [Holds] is true while the snapshot is current.
func (s *Snapshot) HoldsSlots() []value.Value {
	return []value.Value{value.Integer(s.versions.policy), value.Integer(s.versions.design)}
}
