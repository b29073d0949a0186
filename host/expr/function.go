package expr

import (
	"strings"

	"cellarer/host/model"
	"cellarer/host/value"
)

type function struct {
	usage       string
	least, most int
	compile     func(q *Query, args []Term) Term
}

func unary(usage string, compile func(*Query, Term) Term) function {
	return function{usage, 1, 1, func(q *Query, args []Term) Term { return compile(q, args[0]) }}
}

func conversion(usage string, convert func(*Query, Term) Term) function {
	return unary(usage, func(q *Query, t Term) Term { return q.computed(convert(q, t)) })
}

func periodFunction(name string, period value.Period) function {
	return unary(name+"(date)", func(q *Query, t Term) Term { return q.period(period, t) })
}

// functions are all that there are, beside the aggregates.
var functions = map[string]function{
	"today": {"today()", 0, 0, func(q *Query, _ []Term) Term {
		return q.constant(dateType, value.Integer(value.StartOfDay(q.now())))
	}},
	"now": {"now()", 0, 0, func(q *Query, _ []Term) Term {
		return q.constant(dateTimeType, value.Integer(q.now()))
	}},
	"year":     periodFunction("year", value.Year),
	"quarter":  periodFunction("quarter", value.Quarter),
	"month":    periodFunction("month", value.Month),
	"week":     periodFunction("week", value.Week),
	"day":      conversion("day(date)", (*Query).day),
	"date":     conversion("date(value)", (*Query).day),
	"datetime": conversion("datetime(value)", (*Query).dateTime),
	"number":   conversion("number(value)", func(q *Query, t Term) Term { return q.as(t, model.Decimal) }),
	"text":     {"text(value) or text(multilingual, language)", 1, 2, (*Query).spelled},
	"label":    {}, // it takes a path, and not its value
	"lower":    unary("lower(text)", func(q *Query, t Term) Term { return q.changeCase("lower", t) }),
	"upper":    unary("upper(text)", func(q *Query, t Term) Term { return q.changeCase("upper", t) }),
	"trim": unary("trim(text)", func(q *Query, t Term) Term {
		return Term{Type: textType, sql: "trim(" + q.as(t, model.Text).sql + ")"}
	}),
	"substr":   {"substr(text, start, length)", 2, 3, (*Query).substring},
	"length":   unary("length(text)", (*Query).length),
	"contains": {"contains(text, part)", 2, 2, (*Query).contains},
	"coalesce": {"coalesce(value, otherwise, …)", 2, 100, (*Query).coalesce},
	"round":    {"round(number, places)", 1, 2, (*Query).round},
	"abs":      {"abs(number)", 1, 1, (*Query).abs},
}

func (s scope) call(n *node) Term {
	if isAggregate(n.text) {
		return s.aggregate(n)
	}
	if n.text == "label" {
		return s.label(n)
	}
	f := functions[n.text]
	if len(n.args) < f.least || len(n.args) > f.most || n.marked {
		return s.row.Query.invalid("write it as "+f.usage, "wrong arguments for `%s`", n.text)
	}
	return f.compile(s.row.Query, s.arguments(n))
}

func (q *Query) changeCase(name string, t Term) Term {
	sql := q.as(t, model.Text).sql
	// Every collation that outlives its function is "C", so that no two can conflict.
	return Term{Type: textType, sql: q.Pick("cl_"+name+"("+sql+")", "("+name+"("+q.knowingCase(sql)+`) COLLATE "C")`)}
}

func (q *Query) length(t Term) Term {
	switch {
	case t.Type.List:
		return q.listLength(t)
	case !t.is(model.Binary):
		t = q.as(t, model.Text)
	}
	return Term{Type: integerType, sql: "length(" + t.sql + ")"}
}

// contains looks for a part of a text or an item of a list, ignoring case.
func (q *Query) contains(args []Term) Term {
	if args[0].Type.List {
		return boolean(q.listContains(args[0], args[1]))
	}
	whole, part := args[0], q.changeCase("lower", args[1]).sql
	return boolean(q.Pick("(instr(", "(strpos(") + q.changeCase("lower", whole).sql + ", " + part + ") > 0)")
}

func (q *Query) coalesce(args []Term) Term {
	whole := q.unify(args)
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = arg.sql
	}
	whole.sql = "coalesce(" + strings.Join(parts, ", ") + ")"
	return whole
}

// substring counts from 1. Its numbers are literal, because the engines differ on negative ones.
func (q *Query) substring(args []Term) Term {
	parts := []string{q.as(args[0], model.Text).sql}
	for _, arg := range args[1:] {
		n := q.as(arg, model.Integer).literal
		if n.Class != value.ClassInteger || n.Int < 1 || n.Int > 1<<29 {
			return q.invalid("write it as in substr(Name, 1, 10)", "substr takes whole numbers from 1 up")
		}
		parts = append(parts, n.String())
	}
	return Term{Type: textType, sql: "substr(" + strings.Join(parts, ", ") + ")"}
}
