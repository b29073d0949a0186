package expr

import (
	"strconv"

	"cellarer/host/model"
)

// nulling is the sight under which a formula is worked out. Its author may name
// anything, so all exists here; but what the reader may not see is null.
type nulling struct{ reader Sight }

func never(*Row) string { return False }

func (nulling) Sees(*model.EntityType) bool { return true }

func (n nulling) Rows(t *model.EntityType) Guard {
	if !n.reader.Sees(t) {
		return never
	}
	return n.reader.Rows(t)
}

func (n nulling) Property(p *model.Property) Access {
	access := n.reader.Property(p)
	if !access.Shown {
		return Access{Shown: true, ShownIf: never}
	}
	return Access{Shown: true, ShownIf: access.ShownIf}
}

// formula works out a formula or a title, which is null where shown is not met.
// What it joins stays in a subquery, so a type's formulas never use up a statement's joins.
func (r *Row) formula(p *model.Property, shown Guard) Term {
	q := r.Query
	if q.checker != nil && !q.checker.admit(q, p) {
		return nullTerm
	}
	if p.Broken != "" {
		return q.invalid("an admin finds the cause in get_model", "the formula `%s` on %s cannot be worked out any more", p.Name, r.Type.Name)
	}
	sight := r.Sight
	if _, nulls := sight.(nulling); !nulls {
		sight = nulling{sight}
	}
	own := &Row{Schema: Schema{r.Model, sight}, Query: q, Type: r.Type, Alias: r.Alias, frame: &frame{from: "(SELECT 1) " + q.Alias()}}
	// Errors name the reader's expression: the formula's own text may name what is hidden from them.
	at, failed := q.at, q.err != nil
	current := q.current
	q.current = nil
	t := q.result(scope{row: own}.compile(q.parsed(p).root), p.Design.Scale)
	if q.current, q.at = current, at; !failed && q.err != nil && current != nil {
		q.err = current.locate(q.err, at)
	}
	if len(own.frame.joins) > 0 {
		t.sql = "(SELECT " + t.sql + " FROM " + own.Tables() + ")"
	}
	where := All(r.present, r.Meets(shown))
	if own.reads == 0 && len(r.Type.Properties) > 0 { // an aggregate that names no column of its row would be one of the outer query
		column := r.Alias + "." + r.Type.Properties[0].Column
		where = All(where, Any(column+" IS NULL", column+" IS NOT NULL"))
	}
	if where != True {
		t.sql = "CASE WHEN " + where + " THEN " + t.sql + " END"
	}
	return t
}

// parsed parses a formula once in a call.
func (q *Query) parsed(p *model.Property) *Expression {
	if q.formulas[p] == nil {
		if q.formulas == nil {
			q.formulas = map[*model.Property]*Expression{}
		}
		q.formulas[p] = q.Parse(Parse, "the formula", p.Design.Formula)
	}
	return q.formulas[p]
}

// result makes a formula's value a plain one: no constant, no list and no column.
func (q *Query) result(t Term, scale *int) Term {
	switch {
	case scale != nil:
		return q.round([]Term{t, q.number(strconv.Itoa(*scale))})
	case t.Type.List || t.isNull():
		t = q.as(t, model.Text)
	case t.isNumber():
		t.sql = q.exact(t)
		t.approximate = t.is(model.Float)
	}
	return Term{Type: t.Type, sql: t.sql, approximate: t.approximate}
}
