package expr

import (
	"cellarer/host/model"
	"cellarer/host/value"
)

// Term is a compiled expression.
type Term struct {
	Type model.Type

	// sql is the value in the form that is computed with. Whatever a loosely
	// typed column holds that is not of its type is null here. On SQLite a time
	// is its microseconds.
	sql string
	// stored is set for a property: its value as the source holds it.
	stored   string
	property *model.Property
	// bare says that stored is the column itself, so that an index may serve it.
	bare bool
	// constant says that the value is known: it is literal. A decimal is its
	// numeral and a time its microseconds.
	constant bool
	literal  value.Value
	// approximate says that only the first [value.Digits] digits count.
	approximate bool
	// bucket is set for a period of a time.
	bucket *bucket
	// coarsens is set for the day or the period of a time: it is that time.
	coarsens *Term
	// texts is set for a multilingual text: it is the object of all its languages.
	texts string
	// products counts the multiplications and divisions in it.
	products int
}

var (
	booleanType  = model.Type{Kind: model.Boolean}
	integerType  = model.Type{Kind: model.Integer}
	numberType   = model.Type{Kind: model.Decimal, Scale: value.FreeScale}
	floatType    = model.Type{Kind: model.Float}
	textType     = model.Type{Kind: model.Text}
	dateType     = model.Type{Kind: model.Date}
	dateTimeType = model.Type{Kind: model.DateTime}

	nullTerm = Term{sql: "NULL", constant: true}
)

func boolean(sql string) Term { return Term{Type: booleanType, sql: sql} }

func (t Term) isNull() bool { return t.constant && t.literal.IsNull() }

// SQL returns the term's value in the form that is computed with.
func (t Term) SQL() string { return t.sql }

// asStored is the stored value of a property, and the computed one of anything else.
func (t Term) asStored() string {
	if t.stored != "" {
		return t.stored
	}
	return t.sql
}

// computed forgets how a property is stored, so that what is not of its type is null throughout.
func (q *Query) computed(t Term) Term {
	if q.postgres || t.stored == "" {
		return t
	}
	result := Term{Type: t.Type, sql: t.sql}
	if t.is(model.Date) {
		result.coarsens = &t
	}
	return result
}

var sqliteReaders = map[model.Kind]string{
	model.Boolean: "cl_truth", model.Integer: "cl_number", model.Float: "cl_number",
	model.Date: "cl_date", model.DateTime: "cl_time", model.UUID: "cl_uuid",
}

func (q *Query) property(p *model.Property, stored string, bare bool) Term {
	if p.Type.Kind.IsTime() && p.DateOrder != value.NotInDoubt {
		stored, bare = inDateOrder(p, stored), false
	}
	t := Term{Type: p.Type, sql: stored, stored: stored, property: p, bare: bare}
	switch kind := p.Type.Kind; {
	case p.Type.List:
	case p.Foreign && kind == model.Text:
		t.sql = q.Pick("cl_text("+stored+")", stored+"::text")
	case p.Foreign && kind == model.Float:
		t.sql = stored + "::text::numeric" // a direct cast keeps six digits
	case p.Foreign:
		t.sql = stored + "::numeric"
	case q.postgres && kind == model.JSON && p.Native != "jsonb":
		t.sql = asJSONB(stored)
	case q.postgres || p.Tight:
	case kind == model.Decimal:
		t.sql = q.atScale(stored, p.Type.Scale)
	case sqliteReaders[kind] != "":
		t.sql = sqliteReaders[kind] + "(" + stored + ")"
	}
	if p.Design.Multilingual {
		return q.inLanguage(t.sql, q.language)
	}
	return t
}

// Property returns the property that the term is, or nil if it is computed.
func (t Term) Property() *model.Property { return t.property }
