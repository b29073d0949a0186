package expr

import (
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
)

// Order is the sort keys of a statement.
type Order struct {
	query *Query
	keys  []sortKey
}

type sortKey struct {
	sql                             string
	descending, nullsFirst, notNull bool
}

// Order starts an order with no keys.
func (q *Query) Order() *Order { return &Order{query: q} }

// By adds a key, in the direction that e asks for, or rising if e is nil.
func (o *Order) By(t Term, e *Expression) {
	if t.constant {
		return
	}
	key := sortKey{sql: o.query.inOrder(t)}
	if e != nil {
		key.descending, key.nullsFirst = e.Descending, e.NullsFirst
	}
	if t.bare && !o.query.postgres && t.is(model.Integer) && t.property.Identifies() {
		key.sql = t.stored // keys are sorted by their index
	}
	o.keys = append(o.keys, key)
}

// ThenStable ends the order with what tells any two rows apart. It reports
// whether that is so: a view may hold the same row twice.
func (o *Order) ThenStable(r *Row) bool {
	// A column of the statement's own row that cannot be null needs no NULLS
	// clause, which would keep PostgreSQL from reading its index backwards.
	for _, p := range r.Type.Properties {
		for i := range o.keys {
			o.keys[i].notNull = o.keys[i].notNull || p.Required && o.keys[i].sql == r.Alias+"."+p.Column
		}
	}
	var unkeyed []string
	for _, p := range r.Type.Key {
		o.keys = append(o.keys, sortKey{sql: r.Stored(p), notNull: p.Required, nullsFirst: !o.query.postgres})
		if !p.Required && r.Type.RowID {
			unkeyed = append(unkeyed, r.Stored(p)+" IS NULL")
		}
	}
	switch {
	case unkeyed != nil: // SQLite lets many rows have null in their key
		o.keys = append(o.keys, sortKey{sql: "CASE WHEN " + Any(unkeyed...) + " THEN " + r.Alias + "._rowid_ ELSE 0 END", notNull: true})
	case len(r.Type.Key) > 0:
	case r.Type.RowID:
		o.keys = append(o.keys, sortKey{sql: r.ID().sql, notNull: true})
	default:
		for _, p := range r.Type.Properties {
			if r.Shows(p) {
				o.By(r.Term(p), nil)
			}
		}
		return false
	}
	return true
}

// Clause returns the ORDER BY clause, with its leading space.
func (o *Order) Clause() string {
	if len(o.keys) == 0 {
		return ""
	}
	items := make([]string, len(o.keys))
	for i, key := range o.keys {
		items[i] = key.sql
		if key.descending {
			items[i] += " DESC"
		}
		if key.notNull {
			continue
		}
		if key.nullsFirst {
			items[i] += " NULLS FIRST"
		} else {
			items[i] += " NULLS LAST"
		}
	}
	return " ORDER BY " + strings.Join(items, ", ")
}

// Keys returns SQL for the values that [Order.After] takes.
func (o *Order) Keys() []string {
	keys := make([]string, len(o.keys))
	for i, key := range o.keys {
		keys[i] = key.sql
	}
	return keys
}

// After returns the condition that a row comes after the one with these keys.
func (o *Order) After(last []value.Value) string {
	condition := False
	for i, key := range slices.Backward(o.keys) {
		condition = key.after(o.query, last[i], condition)
	}
	return condition
}

// after is the condition that the key is past a value, or at it in a row that meets tie.
func (key sortKey) after(q *Query, last value.Value, tie string) string {
	isNull := "(" + key.sql + " IS NULL)"
	switch {
	case last.IsNull() && key.nullsFirst:
		return Any("(NOT "+isNull+")", tie)
	case last.IsNull():
		return All(isNull, tie)
	}
	bound, operator := q.Bind(last), " >"
	if key.descending {
		operator = " <"
	}
	condition := "(" + key.sql + operator + " " + bound + ")"
	if tie != False { // the first of these is one range of an index
		condition = All("("+key.sql+operator+"= "+bound+")", Any(condition, tie))
	}
	if key.nullsFirst || key.notNull {
		return condition
	}
	return Any(condition, isNull)
}
