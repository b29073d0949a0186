package entities

import (
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// This file has the three statements that change a row. Every write, undo,
// cascade, share and attachment goes through them, and so into the journal.

// edit is one row's change, before it is made.
type edit struct {
	action rights.Actions
	t      *model.EntityType
	// before is nil in a create.
	before *found
	values image
	// defaults are set to their default values, in an update.
	defaults []*model.Property
	// restoring says that the values come from history, so the writer need not
	// be allowed to set each of them in a create.
	restoring bool
	// owner is the entity that a share or an attachment belongs to.
	owner *found
	// sealed says that the entity which is deleted was closed to someone.
	sealed bool
	// done receives the row as the source has stored it.
	done func(after *found)
}

type planKey struct {
	action rights.Actions
	t      *model.EntityType
	shape  string
}

// plan is the SQL for the edits of one shape. Its slots are the edit's values
// and then its locator's.
type plan struct {
	// On SQLite, check is a statement of its own that inspects the changed row.
	change, check expr.Template
	// targets tests references, with the slots that [edit.referenceValues] gives.
	targets    expr.Template
	references []*model.Reference
	// hides says that the caller cannot see all that the references could lead to.
	hides bool
}

func (e *edit) key() planKey {
	shape := make([]byte, 0, 4*len(e.values))
	for _, f := range e.values {
		shape = append(strconv.AppendInt(shape, int64(f.property.Position), 36), ',')
	}
	for _, p := range e.defaults {
		shape = append(strconv.AppendInt(shape, int64(p.Position), 36), 'd')
	}
	return planKey{e.action, e.t, string(strconv.AppendBool(shape, e.restoring))}
}

// guard says on which rows the caller may make edits of this shape.
func (w *writer) guard(action rights.Actions, t *model.EntityType, properties []*model.Property) (expr.Guard, error) {
	if subjectOf(t) != subjectEntity {
		return nil, nil
	}
	if w.view.Can(t)&action == 0 {
		return nil, forbidden(action, t.Name)
	}
	guard, barred := w.view.Allows(action, t, properties)
	if barred != nil {
		return nil, abi.Errorf(abi.CodeForbidden, "you may not set %s on %s", w.spell(t, []string{barred.Name}), t.Name).WithHint("leave it out")
	}
	return guard, nil
}

func (w *writer) plan(e *edit) (*plan, error) {
	key := e.key()
	if p := w.plans[key]; p != nil {
		return p, nil
	}
	properties := append(e.values.properties(), e.defaults...)
	checked := properties
	if e.restoring && e.action == rights.Create {
		checked = nil
	}
	guard, err := w.guard(e.action, e.t, checked)
	if err != nil {
		return nil, err
	}
	p, q := &plan{}, w.query(nil)
	change, where := e.sql(q)
	if q.Postgres() {
		row := q.FromTable(w.sight(e.t), e.t, "changed")
		columns := w.inspection(row, row.Meets(guard))
		p.change = q.Template("WITH changed AS (" + change + " RETURNING " + returning(e.t) + ") SELECT " + columns + fromWhere(row, expr.True))
	} else {
		row := q.From(w.sight(e.t), e.t)
		columns := w.inspection(row, row.Meets(guard))
		p.change, p.check = q.Template(change), q.Template("SELECT "+columns+fromWhere(row, "changes() = 1 AND "+where(row.Alias)))
		if e.action == rights.Delete {
			p.check = q.Template("SELECT 1 WHERE changes() = 1")
		}
	}
	w.planTargets(q, p, e.t, e.values.properties())
	put(&w.plans, key, p)
	return p, q.Err()
}

func returning(t *model.EntityType) string {
	columns := make([]string, len(t.Properties))
	for i, p := range t.Properties {
		columns[i] = p.Column
	}
	return strings.Join(columns, ", ")
}

// sql returns the statement, and the condition by which SQLite finds its row afterwards.
func (e *edit) sql(q *expr.Query) (change string, where func(alias string) string) {
	t := e.t
	if e.action == rights.Create {
		return e.insertion(q)
	}
	where = func(alias string) string {
		return located(t, alias, func(i int) string { return q.Slot(len(e.values) + i) })
	}
	if e.action == rights.Delete {
		return "DELETE FROM " + t.Table + " AS w WHERE " + where("w"), where
	}
	var settings []string
	for i, f := range e.values {
		settings = append(settings, f.property.Column+" = "+q.Slot(i))
	}
	for _, p := range e.defaults {
		settings = append(settings, p.Column+" = "+p.Default)
	}
	// OR ABORT overrules a table that says ON CONFLICT REPLACE, which would delete a row in silence.
	return q.Pick("UPDATE OR ABORT ", "UPDATE ") + t.Table + " AS w SET " + strings.Join(settings, ", ") + " WHERE " + where("w"), where
}

func (e *edit) insertion(q *expr.Query) (change string, where func(alias string) string) {
	t := e.t
	var columns, values []string
	slots := map[*model.Property]string{}
	for i, f := range e.values {
		slots[f.property] = q.Slot(i)
		columns, values = append(columns, f.property.Column), append(values, slots[f.property])
	}
	if e.countsOn() {
		key := t.Key[0]
		slots[key] = "(SELECT coalesce(max(" + key.Column + "), 0) FROM " + t.Table + q.Pick(" WHERE "+key.Column+" < '')", ")")
		columns, values = append(columns, key.Column), append(values, slots[key]+" + 1")
	}
	change = q.Pick("INSERT OR ABORT INTO ", "INSERT INTO ") + t.Table + " DEFAULT VALUES"
	if columns != nil {
		change = strings.TrimSuffix(change, "DEFAULT VALUES") + "(" + strings.Join(columns, ", ") + ")" + q.Pick("", " OVERRIDING SYSTEM VALUE") + " VALUES (" + strings.Join(values, ", ") + ")"
	}
	return change, func(alias string) string {
		if t.RowID {
			return alias + "." + model.RowID + " = last_insert_rowid()"
		}
		return located(t, alias, func(i int) string { return slots[t.Locator[i]] })
	}
}

// countsOn reports whether a new entity's key is one more than the highest.
func (e *edit) countsOn() bool {
	if e.action != rights.Create || len(e.t.Key) != 1 {
		return false
	}
	_, given := e.values.get(e.t.Key[0])
	return !given && e.t.Key[0].Assigned()
}

// apply queues an edit. The row must meet the caller's rules afterwards; that it did before is the caller's to check.
func (w *writer) apply(e *edit) error {
	p, err := w.plan(e)
	if err != nil {
		return err
	}
	if e.countsOn() && w.Model.Dialect == store.Postgres && !w.locked[e.t] {
		put(&w.locked, e.t, true)
		w.queue = append(w.queue, store.Statement{SQL: "SELECT pg_advisory_xact_lock($1::regclass::oid::int8)", Args: []value.Value{value.Text(e.t.Table)}})
	}
	it, slots := w.item, e.values.values()
	if e.before != nil {
		slots = append(slots, e.before.locator().values()...)
	}
	w.queueTargets(p, e)
	change, check := p.change.Fill(slots), p.check.Fill(slots)
	var after *found
	changed := false
	inspect := func(cells []value.Value) error {
		if changed = true; e.action != rights.Delete {
			after = readFound(e.t, cells)
		}
		return nil
	}
	finish := func(err error) error {
		switch {
		case err != nil:
			err = w.explainFault(p, e, err)
		case !changed:
			err = conflict("", "the source ignored the change to %s: a trigger or a rule of its own is in the way", e.t.Name)
		case after != nil && !after.allowed:
			err = forbidden(e.action, "a "+e.t.Name+" with these values")
		default:
			err = w.record(e, after)
		}
		return it.locate(err)
	}
	if check.SQL == "" {
		change.Row, change.Then = inspect, finish
		w.queue = append(w.queue, change)
		return nil
	}
	change.Then = func(err error) error { return it.locate(w.explainFault(p, e, err)) }
	check.Row, check.Then = inspect, finish
	w.queue = append(w.queue, change, check)
	return nil
}
