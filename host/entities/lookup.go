package entities

import (
	"context"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
)

// lookupKey names a statement that reads about one row. Its slots are the row's locator.
type lookupKey struct {
	purpose   string
	t         *model.EntityType
	reference *model.Reference
	action    rights.Actions
	shape     string
}

// lookup compiles such a statement once, and fills it for a row.
func (w *writer) lookup(key lookupKey, locator image, compile func(*expr.Query) string) (store.Statement, error) {
	template, ok := w.lookups[key]
	if !ok {
		q := w.query(nil)
		if template = q.Template(compile(q)); q.Err() != nil {
			return store.Statement{}, q.Err()
		}
		put(&w.lookups, key, template)
	}
	return template.Fill(locator.values()), nil
}

// relocation locks a row whether or not the caller may see it. It is allowed if they can, and the guard admits it.
func (w *writer) relocation(q *expr.Query, t *model.EntityType, action rights.Actions, guard expr.Guard) string {
	row := q.From(w.sight(t), t)
	return w.selection(row, action, located(t, row.Alias, q.Slot), expr.All(row.Readable(), row.Meets(guard)), 1)
}

// relocate runs a relocation, and returns nil if the row is gone.
func (w *writer) relocate(ctx context.Context, t *model.EntityType, locator image, guard expr.Guard) (*found, error) {
	q := w.query(nil)
	statement := q.Template(w.relocation(q, t, rights.Update, guard)).Fill(locator.values())
	if err := q.Err(); err != nil {
		return nil, err
	}
	var rows []*found
	if err := w.flush(ctx, collect(statement, t, &rows)); err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}

// refersTo is the condition that one row refers to another. The target is on
// the left, so that SQLite compares by its collation, as it does for the foreign key.
func refersTo(r *model.Reference, from, to string) string {
	return holds(to, r.Targets, func(i int) string { return from + "." + r.Properties[i].Column })
}

// referrers finds those who refer to an entity, seen or not. Each is allowed if
// the caller may read it and do the action to it. With the action read, two are enough.
func (w *writer) referrers(f *found, r *model.Reference, action rights.Actions, into *[]*found) (store.Statement, error) {
	statement, err := w.lookup(lookupKey{purpose: "referrers", reference: r, action: action}, f.locator(), func(q *expr.Query) string {
		target := q.Alias()
		tables := r.To.Table + " " + target + " CROSS JOIN " + r.From.Table
		row, allowed, limit := q.FromTable(expr.Everything{}, r.From, tables), expr.False, MaxTouched+1
		var set []*model.Property
		switch action {
		case rights.Update:
			set = r.Properties
		case rights.Read:
			limit = 2
		}
		if guard, err := w.guard(action, r.From, set); err == nil && w.view.Sees(r.From) {
			row = q.FromTable(w.view, r.From, tables)
			allowed = expr.All(row.Readable(), row.Meets(guard))
		}
		return w.selection(row, action, expr.All(located(r.To, target, q.Slot), refersTo(r, row.Alias, target)), allowed, limit)
	})
	return collect(statement, r.From, into), err
}

// survey is a row as it is just before it goes, with what holds on to it.
type survey struct {
	*found

	// sealed says that a share closes it to someone.
	sealed     bool
	belongings bool
	// holding are the references through which other rows refer to it.
	holding []*model.Reference
}

// survey fills into, unless the row is gone. The row must have been locked by
// an earlier statement, or PostgreSQL could miss a referrer that it waited for.
func (w *writer) survey(f *found, into *survey) (store.Statement, error) {
	t := f.t
	statement, err := w.lookup(lookupKey{purpose: "survey", t: t}, f.locator(), func(q *expr.Query) string {
		row := q.From(w.view, t)
		ties := []string{expr.False, hasBelongings(row)}
		if guard := w.snapshot.Rights.Barred(t); guard != nil {
			ties[0] = row.Meets(guard)
		}
		for _, r := range t.Referrers {
			other := q.Alias()
			where := refersTo(r, other, row.Alias)
			if r.From == t && len(t.Locator) > 0 {
				where = expr.All(where, expr.NotTrue(located(t, other, q.Slot)))
			}
			ties = append(ties, "EXISTS (SELECT 1 FROM "+r.From.Table+" "+other+" WHERE "+where+")")
		}
		return "SELECT " + w.inspection(row, expr.True, ties...) + fromWhere(row, located(t, row.Alias, q.Slot))
	})
	statement.Row = func(cells []value.Value) error {
		current := readFound(t, cells)
		*into = survey{found: current, sealed: current.extra[0].Int == 1, belongings: current.extra[1].Int == 1}
		for i, r := range t.Referrers {
			if current.extra[2+i].Int == 1 {
				into.holding = append(into.holding, r)
			}
		}
		return nil
	}
	return statement, err
}
