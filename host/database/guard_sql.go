package database

import "cellarer/host/expr"

// Holds is the guard of a writable PostgreSQL source as a condition, for a
// statement whose commit does not wait for what [Snapshot.Guard] would find.
func (s *Snapshot) Holds(q *expr.Query) string {
	return "EXISTS (SELECT 1 FROM " + PolicyTable + " WHERE version = " + q.Integer(s.versions.policy) + " AND design = " + q.Integer(s.versions.design) + ")"
}
