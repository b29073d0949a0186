package expr

import (
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"cellarer/host/model"
	"cellarer/host/value"
)

// bound is one side of a comparison, with the operator that leads to it.
type bound struct {
	operator string
	term     Term
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// equal takes `= null` as `is null`, since that is all that anyone means by it.
func (q *Query) equal(a, b Term, filtering bool) string {
	switch {
	case a.isNull() && b.isNull():
		return True
	case b.isNull():
		return "(" + a.asStored() + " IS NULL)"
	case a.isNull():
		return q.equal(b, a, filtering)
	}
	return q.compare(a, filtering, bound{"=", b})
}

// compare returns the condition that subject is within all the bounds.
func (q *Query) compare(subject Term, filtering bool, bounds ...bound) string {
	conditions := make([]string, len(bounds))
	for i, b := range bounds {
		if subject.constant && !b.term.constant {
			conditions[i] = q.compare(b.term, filtering, bound{mirrored[b.operator], subject})
			continue
		}
		kind := q.comparedAs(subject, b.term)
		bounds[i].term = q.as(b.term, kind)
		conditions[i] = q.test(q.as(subject, kind), bounds[i])
	}
	switch exact := All(conditions...); {
	case !filtering:
		return exact
	case !q.postgres && subject.bare:
		return q.narrow(subject, bounds, exact)
	default:
		return All(q.reach(subject, bounds), exact)
	}
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// comparedAs is common, but for text beside a literal date: sources keep dates
// in text columns, and those too must compare rightly.
func (q *Query) comparedAs(a, b Term) model.Kind {
	q.checkPeriod(a, b)
	q.checkChoice(a, b)
	if a.bucket == nil && a.isLoose() && b.is(model.Text) && b.constant && isoDate.MatchString(b.literal.Text) && spells(b.literal, model.Date) && !a.constant {
		return model.DateTime
	}
	return q.common(a, b)
}

// checkChoice refuses a literal that is none of a property's choices, which would quietly match nothing.
func (q *Query) checkChoice(choice, other Term) {
	p := choice.property
	if p == nil || p.Choices == nil || p.Type.List || !other.constant || other.isNull() || slices.Contains(p.Choices, other.literal.String()) {
		return
	}
	q.Fail(NoChoice(p, other.literal.String()))
}

// test compares two terms of one family.
func (q *Query) test(a Term, b bound) string {
	operator, other := b.operator, b.term
	switch {
	case a.is(model.DateTime) && other.is(model.Date) && other.constant && !other.isNull():
		return q.withinDay(a, b)
	case a.isTime() && a.Type.Kind != other.Type.Kind:
		a, other = q.day(a), q.day(other)
	case a.is(model.Text) && (operator != "=" || a.stored == "" || !other.constant):
		a.sql = q.inOrder(a)
	case a.isNumber():
		// A stored float keeps all its digits beside a literal or another such. Beside
		// anything else, PostgreSQL would cast that to a float, which can overflow.
		if whole := a.isWholeFloat() && other.isWholeFloat(); !whole && !other.constant {
			a, other = q.approximated(a), q.approximated(other)
		}
		a, other = q.settle(a), q.settle(other)
	}
	return "(" + a.sql + " " + operator + " " + other.sql + ")"
}

func (t Term) isWholeFloat() bool {
	return t.is(model.Float) && !t.approximate && (t.property == nil || !t.property.Foreign)
}

// approximated takes a float at the digits that count in computing.
func (q *Query) approximated(t Term) Term {
	if !t.is(model.Float) || t.approximate {
		return t
	}
	return Term{Type: floatType, sql: q.exact(t), approximate: !q.postgres} // PostgreSQL's cast has rounded it
}

// withinDay compares a date-time with the whole of a day, in a way that an index can serve.
func (q *Query) withinDay(a Term, b bound) string {
	from := func(operator string, days int64) string {
		return "(" + a.sql + " " + operator + " " + q.constant(dateTimeType, value.Integer(b.term.literal.Int+days*value.Day)).sql + ")"
	}
	switch b.operator {
	case "=":
		return All(from(">=", 0), from("<", 1))
	case "<=":
		return from("<", 1)
	case ">":
		return from(">=", 1)
	}
	return from(b.operator, 0)
}

// inOrder returns SQL that sorts alike on both engines: text by its code points.
func (q *Query) inOrder(t Term) string {
	switch {
	case t.is(model.Text):
		return "(" + t.sql + q.Pick(" COLLATE BINARY)", ` COLLATE "C")`)
	case t.Type.List || t.is(model.JSON):
		return q.inOrder(q.asText(t))
	}
	return q.settle(t).sql
}

func (q *Query) like(subject, pattern Term) Term {
	a, b := q.as(subject, model.Text).sql, q.as(pattern, model.Text).sql
	if !pattern.constant {
		b = "substr(" + b + ", 1, " + strconv.Itoa(maxPattern) + ")"
	} else if utf8.RuneCountInString(pattern.literal.Text) > maxPattern {
		return q.tooLarge("the pattern is longer than %d characters", maxPattern)
	}
	return boolean(q.Pick("cl_like("+a+", "+b+")", "("+q.knowingCase(a)+" ILIKE "+q.knowingCase(b)+" ESCAPE '')"))
}

// knowingCase gives PostgreSQL text a collation that knows all letters.
func (q *Query) knowingCase(sql string) string {
	return "(" + sql + " COLLATE " + q.model.Collation + ")"
}
