package expr

import (
	"encoding/hex"
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
)

// One rule holds throughout: text is read as the type that is wanted where it
// spells one. A literal that does not is an error; a stored value is null.

func (t Term) isLoose() bool {
	return !t.Type.List && (t.Type.Kind == model.Text || t.Type.Kind == model.Any)
}

func (t Term) is(kind model.Kind) bool { return t.Type.Kind == kind && !t.Type.List }

func (t Term) isNumber() bool { return t.Type.Kind.IsNumber() && !t.Type.List }

func (t Term) isTime() bool { return t.Type.Kind.IsTime() && !t.Type.List }

func (t Term) describe() string {
	kind := t.Type.Kind.String()
	if t.Type.List {
		kind = "list"
	}
	if t.property != nil {
		return "`" + t.property.Name + "` (" + kind + ")"
	}
	return "a value of type " + kind
}

// as converts a term to the family of a kind: any number will do for Integer.
func (q *Query) as(t Term, kind model.Kind) Term {
	switch {
	case t.isNull():
		return q.constant(model.Type{Kind: kind}, value.Value{})
	case kind == model.Boolean:
		return q.asBoolean(t)
	case kind.IsNumber():
		return q.asNumber(t)
	case kind.IsTime():
		return q.asTime(t)
	case kind == model.UUID && t.constant:
		id, ok := value.Text(strings.ToLower(t.literal.Text)).UUID()
		if !ok {
			return q.invalid("to match a part of one, use `like`", "'%.40s' is not a UUID", t.literal)
		}
		return q.constant(model.Type{Kind: kind}, value.Text(id.String()))
	case kind == model.Binary && t.constant:
		bytes := blobOf(t.literal.String())
		if bytes.IsNull() {
			return q.invalid("write a binary value in hexadecimal", "'%.40s' is not a binary value", t.literal)
		}
		return q.constant(model.Type{Kind: kind}, bytes)
	case t.is(kind):
		return t
	}
	return q.asText(t)
}

func (q *Query) asBoolean(t Term) Term {
	switch {
	case t.is(model.Boolean):
		return t
	case t.isNumber():
		return boolean("(" + q.settle(t).sql + " <> 0)")
	case !t.isLoose():
		return q.invalid("compare it with something, or write `is not null`", "%s is not true or false", t.describe())
	case t.constant:
		truth, ok := t.literal.Truth()
		if !ok {
			return q.invalid("write true or false", "'%.40s' is not true or false", t.literal)
		}
		return q.constant(booleanType, value.Bool(truth))
	}
	return boolean(q.Pick("cl_truth("+t.sql+")", "substring(lower("+q.inOrder(t)+") from '^(?:true|t|yes|y|1|false|f|no|n|0)$')::boolean"))
}

func (q *Query) asNumber(t Term) Term {
	switch {
	case t.isNumber():
		return t
	case t.is(model.Boolean):
		return Term{Type: integerType, sql: q.Pick(t.sql, "("+t.sql+")::int")}
	case !t.isLoose():
		return q.invalid("", "%s is not a number", t.describe())
	case t.constant:
		return q.number(strings.TrimSpace(t.literal.Text))
	}
	const numeral = `'^\s*([-+]?(?:[0-9]{1,38}(?:\.[0-9]{0,38})?|\.[0-9]{1,38})(?:[eE][-+]?[0-9]{1,2})?)\s*$'`
	return Term{Type: numberType, sql: q.Pick(q.atScale(t.sql, value.FreeScale), "substring("+q.inOrder(t)+" from "+numeral+")::numeric")}
}

// asText spells every type as results do.
func (q *Query) asText(t Term) Term {
	sql := t.sql
	switch {
	case t.is(model.Text):
		return t
	case t.constant && t.isNumber():
		return q.text(value.TrimNumeral(t.literal.String()))
	case t.Type.List:
		sql = q.listAsText(t)
	case t.is(model.Boolean):
		sql = "CASE " + sql + " WHEN " + True + " THEN 'true' WHEN " + False + " THEN 'false' END"
	case t.isTime():
		sql = q.timeAsText(t)
	case t.is(model.Binary):
		sql = q.Pick("cl_binary("+sql+")", "encode("+sql+", 'hex')")
	case !q.postgres && t.isNumber() && t.stored != "":
		sql = "cl_text(coalesce(" + sql + ", " + t.stored + "))"
	case !q.postgres:
		sql = "cl_text(" + q.settle(t).sql + ")"
	case t.is(model.Float) && !t.approximate:
		sql = "(" + sql + ")::text::numeric::text" // every digit, and no exponent
	case t.isNumber():
		sql = "trim_scale((" + q.settle(t).sql + ")::numeric)::text"
	default:
		sql = "(" + sql + ")::text"
	}
	return Term{Type: textType, sql: sql}
}

// blobOf reads hexadecimal, with or without a UUID's hyphens, or gives null.
func blobOf(text string) value.Value {
	bytes, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil {
		return value.Value{}
	}
	return value.Blob(string(bytes))
}
