package entities_test

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// plainTerm is an expression with its meaning. It is given one entity, or all of a group.
type plainTerm struct {
	source string
	value  func(items ...*plainItem) any
}

// plainCall applies a function to the values of terms, whose sources fill the format.
func plainCall(format string, f func(v []any) any, args ...plainTerm) plainTerm {
	sources := make([]any, len(args))
	for i, arg := range args {
		sources[i] = arg.source
	}
	return plainTerm{fmt.Sprintf(format, sources...), func(items ...*plainItem) any {
		values := make([]any, len(args))
		for i, arg := range args {
			values[i] = arg.value(items...)
		}
		return f(values)
	}}
}

// plainStrict is plainCall for a function that gives null for any null.
func plainStrict(format string, f func(v []any) any, args ...plainTerm) plainTerm {
	return plainCall(format, func(v []any) any {
		if slices.Contains(v, nil) {
			return nil
		}
		return f(v)
	}, args...)
}

func plainConstant(source string, v any) plainTerm {
	return plainTerm{source, func(...*plainItem) any { return v }}
}

// plainGenerator draws well-typed expressions over an entity or, if grouped, over a group.
type plainGenerator struct {
	t       *rapid.T
	depth   int
	grouped bool
}

func plainPick[T any](g plainGenerator, choices ...T) T {
	return choices[rapid.IntRange(0, 1<<16).Draw(g.t, "choice")%len(choices)]
}

func (g plainGenerator) kind() plainKind {
	return plainPick(g, plainDecimals, plainStamps, plainTexts, plainDates, plainIntegers, plainBooleans)
}

func (g plainGenerator) term(kind plainKind) plainTerm {
	if g.depth--; g.depth < 0 {
		return g.leaf(kind)
	}
	own := [plainKinds]func() plainTerm{g.condition, g.integer, g.decimal, g.text, g.date, g.stamp}[kind]
	return plainPick(g, own, own, own, own, func() plainTerm { return g.leaf(kind) }, func() plainTerm { return g.branch(kind) })()
}

func (g plainGenerator) leaf(kind plainKind) plainTerm {
	switch {
	case plainPick(g, false, false, true):
		return g.typedLiteral(kind)
	case g.grouped:
		return g.aggregate(kind)
	}
	var names []string
	for _, column := range plainColumns {
		if column.kind == kind {
			names = append(names, column.name)
		}
	}
	name := plainPick(g, names...)
	return g.path(plainTerm{name, func(items ...*plainItem) any { return items[0].values[name] }})
}

func (g plainGenerator) path(end plainTerm) plainTerm {
	if plainPick(g, true, true, true, false) || len(end.source) > len("parent.parent.") {
		return end
	}
	return g.path(plainTerm{"parent." + end.source, func(items ...*plainItem) any {
		if items[0].parent == nil {
			return nil
		}
		return end.value(items[0].parent)
	}})
}

// literal is text where it is a time, so it needs a typed term beside it.
func (g plainGenerator) literal(kind plainKind) plainTerm {
	sample := plainPick(g, plainSamples[kind]...)
	return plainConstant(kind.literal(sample), kind.parse(sample))
}

func (g plainGenerator) typedLiteral(kind plainKind) plainTerm {
	literal, now := g.literal(kind), plainTime{Time: expressionNow}
	switch kind {
	case plainDates:
		return plainPick(g, plainTerm{"date " + literal.source, literal.value}, plainConstant("today()", now.day()))
	case plainStamps:
		return plainPick(g, plainTerm{"datetime(" + literal.source + ")", literal.value}, plainConstant("now()", now))
	default:
		return literal
	}
}

// branch draws a term that passes on the value of another.
func (g plainGenerator) branch(kind plainKind) plainTerm {
	switch form := plainPick(g, "coalesce", "case", "case without else", "from"); {
	case form == "coalesce":
		return plainCall("coalesce(%s, %s)", func(v []any) any { return plainChoose(v[0] != nil, v[0], v[1]) }, g.term(kind), g.term(kind))
	case form == "case":
		return plainCall("case when %s then %s else %s end", func(v []any) any { return plainChoose(v[0], v[1], v[2]) }, g.term(plainBooleans), g.term(kind), g.term(kind))
	case form == "from" && !g.grouped:
		return g.related("(%s from item where %s)", g.aggregate(kind))
	}
	return plainCall("case when %s then %s end", func(v []any) any { return plainChoose(v[0], v[1], nil) }, g.term(plainBooleans), g.term(kind))
}

func plainHolds(condition any) bool {
	holds, _ := condition.(bool)
	return holds
}

func plainChoose(condition, then, otherwise any) any {
	if plainHolds(condition) {
		return then
	}
	return otherwise
}

func (t plainTerm) keep(items []*plainItem) []*plainItem {
	return slices.DeleteFunc(slices.Clone(items), func(item *plainItem) bool { return !plainHolds(t.value(item)) })
}

func (g plainGenerator) related(format string, measure plainTerm) plainTerm {
	condition := g.term(plainBooleans)
	return plainTerm{fmt.Sprintf(format, measure.source, condition.source), func(items ...*plainItem) any {
		return measure.value(condition.keep(items[0].children)...)
	}}
}

func (g plainGenerator) aggregate(kind plainKind) plainTerm {
	name := plainPick(g, "max", "min")
	switch kind {
	case plainIntegers:
		if name = plainPick(g, "sum", "count", "distinct", name); name == "count" || name == "distinct" {
			kind = g.kind()
		}
	case plainDecimals:
		name = plainPick(g, "sum", name)
	default:
	}
	return g.fold(name, kind)
}

func (g plainGenerator) fold(name string, kind plainKind) plainTerm {
	input := plainGenerator{t: g.t, depth: min(g.depth+1, 1)}.term(kind)
	source := name + "(" + input.source + ")"
	if name == "distinct" {
		source = "count(distinct " + input.source + ")"
	}
	return plainTerm{source, func(items ...*plainItem) any {
		values := make([]any, len(items))
		for i, item := range items {
			values[i] = input.value(item)
		}
		return plainAggregate(name, values)
	}}
}

// any draws a term for a place where it is not computed with, so it may be a quotient or a period.
func (g plainGenerator) any() plainTerm {
	typed := func() plainTerm { return g.term(g.kind()) }
	return plainPick(g, typed, typed, typed, typed, g.quotient, g.period)()
}
