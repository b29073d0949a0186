package expr

import (
	"cellarer/host/model"
)

// A list is an array in PostgreSQL, and a JSON array in SQLite.

// items are the items of a list, as a table.
type items struct {
	// from is the table, and position orders its rows.
	from, position string
	item           Term
}

func (q *Query) itemsOf(list Term) items {
	single, alias := *list.property, q.Alias()
	single.Type.List, single.Tight = false, false
	from := q.Pick("json_each("+validJSON(list.sql)+") "+alias, "unnest("+list.sql+") WITH ORDINALITY "+alias+"(value, key)")
	return items{from, alias + ".key", q.property(&single, alias+".value", false)}
}

// joined returns a text for each item, in order and with commas between. It is null for no items.
func (q *Query) joined(all items, text string) string {
	return "(SELECT " + q.Pick("group_concat(", "string_agg(") + text + ", ', ' ORDER BY " + all.position + ") FROM " + all.from + ")"
}

func (t Term) isDesignedList() bool {
	return t.Type.List && t.property != nil && t.property.Design.List
}

func (q *Query) listAsText(list Term) string {
	if q.postgres && (!list.isDesignedList() || list.Type.Kind == model.Text) {
		return "array_to_string(" + list.sql + ", ', ')"
	}
	all := q.itemsOf(list)
	return q.joined(all, q.as(all.item, model.Text).sql)
}

func (q *Query) listLength(list Term) Term {
	sql := q.Pick("json_array_length("+validJSON(list.sql)+")", "cardinality("+list.sql+")")
	if list.isDesignedList() { // an empty one is stored as null
		sql = "coalesce(" + sql + ", 0)"
	}
	return Term{Type: integerType, sql: sql}
}

// hasItem is the condition that a list has an item which equals a value.
func (q *Query) hasItem(list, wanted Term) string {
	all := q.itemsOf(list)
	return "EXISTS (SELECT 1 FROM " + all.from + " WHERE " + q.equal(all.item, wanted, false) + ")"
}

// listContains is [Query.hasItem], but ignores the case of free text.
func (q *Query) listContains(list, wanted Term) string {
	if !list.isDesignedList() {
		item := q.changeCase("lower", Term{Type: textType, sql: "item"}).sql
		return "EXISTS (SELECT FROM unnest(" + list.sql + "::text[]) item WHERE " + item + " = " + q.changeCase("lower", wanted).sql + ")"
	}
	if list.property.Design.Type != model.TextType {
		return q.hasItem(list, wanted)
	}
	all := q.itemsOf(list)
	return "EXISTS (SELECT 1 FROM " + all.from + " WHERE " + q.changeCase("lower", all.item).sql + " = " + q.changeCase("lower", wanted).sql + ")"
}

// comparableKey returns the row's key in the form that a list of references holds.
func (r *Row) comparableKey() string {
	key := r.Type.Key[0]
	if key.Type.Kind == model.UUID || r.Query.postgres {
		return r.Term(key).sql
	}
	return r.Stored(key) // which its index serves
}

// listedIn is the condition that a list of references has the row.
func (r *Row) listedIn(list Term) string {
	all := r.Query.itemsOf(list)
	return "(" + r.comparableKey() + " IN (SELECT " + all.item.stored + " FROM " + all.from + "))"
}

// AmongItems is the condition that the row's key is in a list, which is SQL for a value of the list of references p.
func (r *Row) AmongItems(p *model.Property, list string) string {
	return r.listedIn(r.Query.listValue(p, list))
}

// SharesItem is the condition that the row's list p has an item of another, which is SQL for a value of p.
func (r *Row) SharesItem(p *model.Property, list string) string {
	q := r.Query
	if q.postgres {
		return "(" + r.Stored(p) + " && " + q.listValue(p, list).sql + ")"
	}
	own, other := q.itemsOf(r.Term(p)), q.itemsOf(q.listValue(p, list))
	return "EXISTS (SELECT 1 FROM " + own.from + " WHERE " + own.item.stored + " IN (SELECT " + other.item.stored + " FROM " + other.from + "))"
}

func (q *Query) listValue(p *model.Property, list string) Term {
	return q.property(p, q.Pick(list, list+"::"+p.Native), false)
}

// FollowsItems reports whether a property is, for the caller, a list of references.
func (s Schema) FollowsItems(p *model.Property) bool {
	return p != nil && p.Items != nil && s.Sight.Sees(p.Owner) && s.Sight.Sees(p.Items) && s.Shows(p)
}
