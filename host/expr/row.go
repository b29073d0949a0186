package expr

import (
	"strings"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// frame is the FROM clause of one SELECT, which grows as references are followed.
type frame struct {
	from  string
	joins []string
}

func (f *frame) String() string { return f.from + strings.Join(f.joins, "") }

// Row is an entity in a statement, as a caller sees it.
type Row struct {
	Schema
	Query *Query
	Type  *model.EntityType
	Alias string

	frame *frame
	// present, on a row that was joined, is true where the join found one.
	present string
	hops    map[*model.Reference]*Row
	// outer is the row whose names a subquery may use too.
	outer *Row
	full  *Row
	// reads counts the names resolved here.
	reads int
}

// From starts a SELECT over a type that the sight sees. Its WHERE clause must
// hold [Row.Readable].
func (q *Query) From(sight Sight, t *model.EntityType) *Row { return q.FromTable(sight, t, t.Table) }

// FromTable is From for another table or subquery that has the type's columns.
func (q *Query) FromTable(sight Sight, t *model.EntityType, table string) *Row {
	alias := q.Alias()
	return &Row{Schema: Schema{q.model, sight}, Query: q, Type: t, Alias: alias, frame: &frame{from: table + " " + alias}}
}

// Tables returns the FROM clause for all that has been compiled so far.
func (r *Row) Tables() string { return r.frame.String() }

// Readable returns the condition that the caller may read the row.
func (r *Row) Readable() string { return r.Meets(r.Sight.Rows(r.Type)) }

// Meets compiles a guard for this row.
func (r *Row) Meets(guard Guard) string {
	if guard == nil {
		return True
	}
	if r.present == "" {
		return guard(r.Unrestricted())
	}
	// A join's own condition cannot name the tables that are joined after it.
	full := r.unrestrictedIn(&frame{from: "(SELECT 1) " + r.Query.Alias()})
	condition := guard(full)
	if len(full.frame.joins) == 0 {
		return condition
	}
	return "EXISTS (SELECT 1 FROM " + full.Tables() + " WHERE " + condition + ")"
}

// Unrestricted returns the same row with no rights applied, for rules and for writing.
func (r *Row) Unrestricted() *Row {
	if r.full == nil {
		r.full = r.unrestrictedIn(r.frame)
	}
	return r.full
}

func (r *Row) unrestrictedIn(f *frame) *Row {
	return &Row{Schema: Schema{r.Model, Everything{}}, Query: r.Query, Type: r.Type, Alias: r.Alias, frame: f}
}

// Follow joins the entity that a reference leads to. Where there is none, or
// the caller may not read it, all its properties are null.
func (r *Row) Follow(reference *model.Reference) *Row {
	if target := r.hops[reference]; target != nil {
		return target
	}
	target := &Row{Schema: r.Schema, Query: r.Query, Type: reference.To, Alias: r.Query.Alias(), frame: r.frame}
	target.present = target.Alias + "." + reference.Targets[0].Column + " IS NOT NULL"
	condition := All(link(reference, r, target), target.Readable())
	if r.frame.joins = append(r.frame.joins, " LEFT JOIN "+reference.To.Table+" "+target.Alias+" ON "+condition); len(r.frame.joins) > MaxJoins {
		r.Query.tooLarge("the call follows more than %d references", MaxJoins)
	}
	if r.hops == nil {
		r.hops = map[*model.Reference]*Row{}
	}
	r.hops[reference] = target
	return target
}

// link is the condition that from refers to target.
func link(reference *model.Reference, from, target *Row) string {
	pairs := make([]string, len(reference.Properties))
	for i, p := range reference.Properties {
		pairs[i] = target.Stored(reference.Targets[i]) + " = " + from.Stored(p)
	}
	return All(pairs...)
}

// Stored returns a property as the source holds it, or null where it is not shown.
func (r *Row) Stored(p *model.Property) string {
	r.use(p)
	column := r.Alias + "." + p.Column
	switch access := r.Sight.Property(p); {
	case !access.Shown:
		return r.Query.Pick("NULL", "NULL::"+p.Native)
	case access.ShownIf != nil:
		return "CASE WHEN " + r.Meets(access.ShownIf) + " THEN " + column + " END"
	}
	return column
}

// Term returns a property's value, for use in an expression.
func (r *Row) Term(p *model.Property) Term {
	access := r.Sight.Property(p)
	if !access.Shown {
		return r.Query.Fail(abi.Errorf(abi.CodeForbidden, "`%s` on %s is masked", p.Name, r.Type.Name).
			WithHint("a masked property can be listed in props, but not filtered, sorted, grouped or computed on"))
	}
	if p.IsFormula() {
		r.use(p)
		return r.formula(p, access.ShownIf)
	}
	return r.Query.property(p, r.Stored(p), access.ShownIf == nil)
}

// Filter compiles a condition that decides which rows are kept.
func (r *Row) Filter(e *Expression) string {
	return r.Query.within(e, func() Term { return boolean(scope{row: r}.filter(e.root)) }).sql
}

// Value compiles an expression.
func (r *Row) Value(e *Expression) Term {
	return r.Query.within(e, func() Term { return scope{row: r}.compile(e.root) })
}

// Rule compiles a row rule. One that cannot be compiled, because the user lacks
// an attribute or the schema has changed, admits nothing; the error says why.
func (r *Row) Rule(e *Expression) (string, *abi.Error) {
	q := r.Query
	if q.err != nil {
		return False, nil //nolint:nilerr // the query's error is not this rule's, and the query keeps it
	}
	params, products, work, language := q.context.Params, q.products, q.work, q.language
	q.context.Params, q.products, q.work, q.language = nil, 0, 0, ""
	condition := r.Filter(e)
	err := q.err
	q.context.Params, q.products, q.work, q.language = params, products, work, language
	if err == nil {
		return condition, nil
	}
	if err.Code == abi.CodeLimit { // the call is too large, which must not look like a want of rights
		q.err = abi.Errorf(abi.CodeLimit, "the call is too large").WithHint("write it more simply, or split it into several")
	} else {
		q.err = nil
	}
	return False, err
}
