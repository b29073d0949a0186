package entities

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
)

type planKey struct {
	action rights.Actions
	t      *model.EntityType
	shape  string
}

// keptWritePlans is how many plans the service keeps from one call to the next.
const keptWritePlans = 256

// writeShape is all that a plan depends on.
type writeShape struct {
	getShape
	planKey

	writes          string
	dryRun, tracing bool
}

// plan is the SQL for the edits of one shape. Its slots are the edit's values
// and then its locator's.
type plan struct {
	// On SQLite, check is a statement of its own that inspects the changed row.
	change, check expr.Template
	// targets tests references, with the slots that [edit.pointsAt] gives.
	targets    expr.Template
	references []*model.Reference
	// inspecting and recording are change for [together] creates, once they have been needed.
	inspecting, recording lazyTemplate
	// committing is the statement of [writer.sendWithCommit].
	committing lazyTemplate
	// guarded says that the changed row must meet a rule.
	guarded bool
	// hides says that the caller cannot see all that the references could lead to.
	hides bool
}

// lazyTemplate is compiled by the first of the calls that share it to need it.
type lazyTemplate struct{ compiled atomic.Pointer[expr.Template] }

func (l *lazyTemplate) get(w *writer, compile func(*expr.Query) string) (*expr.Template, error) {
	if template := l.compiled.Load(); template != nil {
		return template, nil
	}
	q := w.query(nil)
	template := new(q.Template(compile(q)))
	if q.Err() == nil {
		l.compiled.Store(template)
	}
	return template, q.Err()
}

func (e *edit) key() planKey {
	shape := make([]byte, 0, 4*len(e.values))
	for _, f := range e.values {
		shape = append(strconv.AppendInt(shape, int64(f.property.Position), 36), ',')
	}
	for _, p := range e.defaults {
		shape = append(strconv.AppendInt(shape, int64(p.Position), 36), 'd')
	}
	for _, p := range e.automatic {
		shape = append(strconv.AppendInt(shape, int64(p.Position), 36), 'a')
	}
	return planKey{e.action, e.t, string(strconv.AppendBool(shape, e.restoring))}
}

// checked returns the properties that the writer must be allowed to set.
func (e *edit) checked() []*model.Property {
	checked := append(e.values.without(e.automatic).properties(), e.defaults...)
	switch {
	case e.action != rights.Create:
		return checked
	case e.restoring:
		return nil
	}
	// Nobody sets a counter, so nobody needs the right to.
	return slices.DeleteFunc(checked, func(p *model.Property) bool { return p.Design.Type == model.CounterType })
}

func (w *writer) plan(e *edit) (*plan, error) {
	key := e.key()
	if p := w.plans[key]; p != nil {
		return p, nil
	}
	shape := writeShape{w.shape(""), key, strings.Join(w.Reach.Write, "\x00"), w.dryRun, w.tracing}
	if p, kept := w.service.writePlans.Get(shape); kept {
		put(&w.plans, key, p)
		return p, nil
	}
	guard, err := w.guard(e.action, e.t, e.checked())
	if err != nil {
		return nil, err
	}
	p, q := &plan{guarded: guard != nil}, w.query(nil)
	change, where := e.sql(q)
	if q.Postgres() {
		p.change = q.Template(w.inspected(q, e.t, change, guard))
	} else {
		row := q.From(w.sight(e.t), e.t)
		columns := w.inspection(row, row.Meets(guard))
		p.change, p.check = q.Template(change), q.Template("SELECT "+columns+fromWhere(row, "changes() = 1 AND "+where(row.Alias)))
		if e.action == rights.Delete {
			p.check = q.Template("SELECT 1 WHERE changes() = 1")
		}
	}
	w.planTargets(q, p, e.t, e.values.properties())
	if err := q.Err(); err != nil {
		return nil, err
	}
	if put(&w.plans, key, p); !q.ReadsClock() {
		w.service.writePlans.Add(shape, p)
	}
	return p, nil
}

// inspected makes a change, in PostgreSQL, select the inspection of its rows.
func (w *writer) inspected(q *expr.Query, t *model.EntityType, change string, guard expr.Guard) string {
	row := q.FromTable(w.sight(t), t, "changed")
	inspection := w.inspection(row, row.Meets(guard))
	return withChanged(t, change) + " SELECT " + inspection + fromWhere(row, expr.True)
}

func withChanged(t *model.EntityType, change string) string {
	return "WITH changed AS (" + change + " RETURNING " + columnList(t.Properties) + ")"
}

func columnList(properties []*model.Property) string {
	columns := make([]string, len(properties))
	for i, p := range properties {
		columns[i] = p.Column
	}
	return strings.Join(columns, ", ")
}

func insertInto(q *expr.Query, t *model.EntityType, properties []*model.Property, rows string) string {
	into := "INSERT " + strictly(t) + "INTO " + t.Table
	if len(properties) == 0 {
		return into + " DEFAULT VALUES"
	}
	return into + " (" + columnList(properties) + ")" + q.Pick("", " OVERRIDING SYSTEM VALUE") + " VALUES " + rows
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
	return "UPDATE " + strictly(t) + t.Table + " AS w SET " + strings.Join(settings, ", ") + " WHERE " + where("w"), where
}

func (e *edit) insertion(q *expr.Query) (change string, where func(alias string) string) {
	t := e.t
	properties := e.values.properties()
	var values []string
	slots := map[*model.Property]string{}
	for i, f := range e.values {
		slots[f.property] = q.Slot(i)
		values = append(values, slots[f.property])
	}
	if e.countsOn() {
		key := t.Key[0]
		slots[key] = "(SELECT coalesce(max(" + key.Column + "), 0) FROM " + t.Table + q.Pick(" WHERE "+key.Column+" < '')", ")")
		properties, values = append(properties, key), append(values, slots[key]+" + 1")
	}
	return insertInto(q, t, properties, "("+strings.Join(values, ", ")+")"), func(alias string) string {
		if t.RowID {
			return alias + "." + model.RowID + " = last_insert_rowid()"
		}
		return located(t, alias, func(i int) string { return slots[t.Locator[i]] })
	}
}

// strictly overrules a table that says ON CONFLICT REPLACE, which would delete a
// row in silence. It is not for every table, since it overrules triggers too.
func strictly(t *model.EntityType) string {
	if t.Lenient {
		return "OR ABORT "
	}
	return ""
}
