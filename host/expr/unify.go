package expr

import (
	"cellarer/host/model"
	"cellarer/host/value"
)

// common finds the kind in which terms are compared, or given as one result.
func (q *Query) common(terms ...Term) model.Kind {
	var typed *Term
	for i := range terms {
		switch t := &terms[i]; {
		case t.isLoose():
		case t.Type.List || t.is(model.JSON):
			return model.Text
		case typed == nil || t.is(model.Boolean) && typed.isNumber():
			typed = t
		case t.Type.Kind == typed.Type.Kind, t.isNumber() && (typed.isNumber() || typed.is(model.Boolean)), t.isTime() && typed.isTime():
		default:
			q.invalid(mismatchCure(*typed, *t), "%s and %s do not go together", typed.describe(), t.describe())
		}
	}
	if typed == nil {
		return model.Text
	}
	if kind := typed.Type.Kind; kind == model.UUID || kind == model.Binary {
		for _, t := range terms {
			if !t.is(kind) && !t.constant {
				return model.Text
			}
		}
	}
	return typed.Type.Kind
}

func mismatchCure(a, b Term) string {
	if a.isTime() && b.isNumber() || a.isNumber() && b.isTime() {
		return "put a date in quotes, as in '2021-01-31'; compare a year as year(…) = 2021; " + unixTimeCure
	}
	return "convert one with text(), number() or date()"
}

// unify converts the branches of a case or a coalesce to one type. Unlike in a
// comparison, text wins: coalesce(Total, 'none') is text.
func (q *Query) unify(terms []Term) Term {
	kind := q.common(terms...)
	for _, t := range terms {
		if t.is(model.Text) && !t.isNull() && (!t.constant || !spells(t.literal, kind)) {
			kind = model.Text
		}
	}
	whole := Term{Type: model.Type{Kind: kind}}
	first := true
	for i := range terms {
		t := q.as(terms[i], kind)
		switch {
		case t.isNull():
		case first:
			whole.Type, first = t.Type, false
		case kind.IsNumber():
			whole.Type = wider(whole.Type, t.Type)
		case t.is(model.DateTime):
			whole.Type = t.Type
		}
		if kind.IsNumber() {
			t.sql = q.exact(t)
		}
		terms[i] = t
	}
	if whole.is(model.DateTime) {
		for i, t := range terms {
			terms[i] = q.dateTime(t)
		}
	}
	whole.approximate = whole.Type.Kind == model.Float
	return whole
}

// spells reports whether a literal can be read as a kind.
func spells(literal value.Value, kind model.Kind) (ok bool) {
	switch {
	case kind.IsNumber():
		ok = literal.Number().IsNumber()
	case kind.IsTime():
		_, ok = literal.Moment()
	case kind == model.UUID:
		_, ok = literal.UUID()
	}
	return ok
}
