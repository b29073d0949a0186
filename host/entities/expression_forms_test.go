package entities_test

import (
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"
)

// This file has the operators and functions that the generator draws from, by the type that they give.

func (g plainGenerator) number() plainTerm { return g.term(plainPick(g, plainDecimals, plainIntegers)) }

func (g plainGenerator) time() plainTerm { return g.term(plainPick(g, plainStamps, plainDates)) }

// plainAlike has, for each kind, the other that it can be compared with.
var plainAlike = [plainKinds]plainKind{plainBooleans, plainDecimals, plainIntegers, plainTexts, plainStamps, plainDates}

func (g plainGenerator) alike(kind plainKind) plainKind { return plainPick(g, kind, plainAlike[kind]) }

func (g plainGenerator) side(kind plainKind) plainTerm {
	return plainPick(g, g.literal, g.term)(g.alike(kind))
}

func (g plainGenerator) condition() plainTerm {
	kind, operator := g.kind(), plainPick(g, "=", "<=", ">", "!=", "<", ">=")
	compare := func(v []any) any { return plainCompare(operator, v[0], v[1]) }
	switch form := plainPick(g, "compare", "compare", "between", "in", "logic", "logic", "not", "null", "like", "contains", "quotient", "exists", "period"); {
	case form == "between":
		return plainCall("(%s between %s and %s)", func(v []any) any {
			return plainLogic(false, plainCompare(">=", v[0], v[1]), plainCompare("<=", v[0], v[2]))
		}, g.term(kind), g.side(kind), g.side(kind))
	case form == "in":
		return g.in(kind)
	case form == "logic":
		word := plainPick(g, "or", "and")
		return plainCall("(%s "+word+" %s)", func(v []any) any { return plainLogic(word == "or", v...) }, g.term(plainBooleans), g.term(plainBooleans))
	case form == "not":
		return plainStrict("(not %s)", func(v []any) any { return !v[0].(bool) }, g.term(plainBooleans))
	case form == "null":
		test := plainPick(g, "is null", "is not null", "= null", "!= null")
		return plainCall("(%s "+test+")", func(v []any) any { return (v[0] == nil) == (test == "is null" || test == "= null") }, g.term(kind))
	case form == "like":
		return plainStrict("(%s like %s)", func(v []any) any { return plainLike(plainText(v[0]), plainText(v[1])) }, g.term(g.alike(plainPick(g, plainTexts, kind))), g.term(plainTexts))
	case form == "contains":
		return plainStrict("contains(%s, %s)", func(v []any) any {
			return strings.Contains(strings.ToLower(plainText(v[0])), strings.ToLower(plainText(v[1])))
		}, g.term(plainTexts), g.term(plainTexts))
	case form == "quotient":
		return plainCall("(%s "+operator+" %s)", compare, g.quotient(), g.number())
	case form == "period":
		name := plainPick(g, "year", "month", "week")
		named := plainDates.parse(plainPick(g, plainSamples[plainDates]...)).(plainTime).period(name)
		return plainCall("(%s "+operator+" %s)", compare, plainPeriod(name, g.time()), plainConstant("'"+plainText(named)+"'", named))
	case form == "exists" && !g.grouped:
		return g.related("exists(%s where %s)", plainTerm{"item", func(items ...*plainItem) any { return len(items) > 0 }})
	}
	return plainCall("(%s "+operator+" %s)", compare, g.term(kind), g.side(kind))
}

func (g plainGenerator) in(kind plainKind) plainTerm {
	word := plainPick(g, "in", "not in")
	args := []plainTerm{g.term(kind), g.literal(g.alike(kind)), g.literal(kind), g.side(kind)}
	withNull := plainPick(g, "", ", null")
	return plainCall("(%s "+word+" (%s, %s, %s"+withNull+"))", func(v []any) any {
		found := plainLogic(true, plainCompare("=", v[0], v[1]), plainCompare("=", v[0], v[2]), plainCompare("=", v[0], v[3]), withNull != "" && v[0] == nil)
		return plainChoose(word == "in", found, !plainHolds(found))
	}, args...)
}

func plainOperator(operator string, a, b plainTerm) plainTerm {
	format := "(%s " + strings.ReplaceAll(operator, "%", "%%") + " %s)"
	return plainStrict(format, func(v []any) any { return plainArithmetic(operator, v[0].(*big.Rat), v[1].(*big.Rat)) }, a, b)
}

func plainAbs(a plainTerm) plainTerm {
	return plainStrict("abs(%s)", func(v []any) any { return new(big.Rat).Abs(v[0].(*big.Rat)) }, a)
}

func (g plainGenerator) integer() plainTerm {
	switch plainPick(g, "operator", "operator", "abs", "length", "year", "days") {
	case "abs":
		return plainAbs(g.term(plainIntegers))
	case "length":
		return plainStrict("length(%s)", func(v []any) any { return plainInt(utf8.RuneCountInString(v[0].(string))) }, g.term(plainTexts))
	case "year":
		return plainPeriod("year", g.time())
	case "days":
		return plainStrict("(%s - %s)", func(v []any) any {
			return big.NewRat(v[0].(plainTime).day().Unix()-v[1].(plainTime).Unix(), 86400)
		}, g.time(), g.term(plainDates))
	}
	return plainOperator(plainPick(g, "+", "-", "*", "%"), g.term(plainIntegers), g.term(plainIntegers))
}

func (g plainGenerator) decimal() plainTerm {
	switch plainPick(g, "operator", "operator", "operator", "round", "abs", "fraction", "number") {
	case "round":
		places := plainPick(g, 1, 0, 2, -1)
		return plainStrict(fmt.Sprintf("round(%%s, %d)", places), func(v []any) any { return plainRound(v[0].(*big.Rat), places) }, plainPick(g, g.number, g.quotient)())
	case "abs":
		return plainAbs(g.term(plainDecimals))
	case "fraction":
		divisor := plainPick(g, "4", "5", "0", "-0.1")
		return plainOperator("/", g.number(), plainConstant(divisor, plainNumber(divisor)))
	case "number":
		return plainCall("number(text(%s))", func(v []any) any { return v[0] }, g.number())
	}
	return plainOperator(plainPick(g, "+", "-", "*", "%"), g.term(plainDecimals), g.number())
}

// quotient draws a number that may have more digits than are kept.
func (g plainGenerator) quotient() plainTerm {
	switch form := plainPick(g, "divide", "thirds", "days", "avg"); {
	case form == "thirds":
		return plainCall("(%s / 3 * 3)", func(v []any) any { return v[0] }, g.number())
	case form == "days":
		return plainStrict("(%s - %s)", func(v []any) any {
			return big.NewRat(v[0].(plainTime).UnixMicro()-v[1].(plainTime).UnixMicro(), 86400e6)
		}, g.leaf(plainStamps), g.leaf(plainStamps))
	case form == "avg" && g.grouped:
		return g.fold("avg", plainDecimals)
	case form == "avg":
		return g.related("(%s from item where %s)", g.fold("avg", plainDecimals))
	}
	return plainOperator("/", g.number(), g.number())
}

func (g plainGenerator) period() plainTerm {
	return plainPeriod(plainPick(g, "month", "week", "quarter", "year"), g.time())
}

func plainPeriod(name string, of plainTerm) plainTerm {
	return plainStrict(name+"(%s)", func(v []any) any { return v[0].(plainTime).period(name) }, of)
}

func (g plainGenerator) text() plainTerm {
	functions := map[string]func(string) string{
		"lower(%s)": strings.ToLower, "upper(%s)": strings.ToUpper,
		"trim(%s)":         func(s string) string { return strings.Trim(s, " ") },
		"substr(%s, 2, 3)": func(s string) string { r := []rune(s); return string(r[min(1, len(r)):min(4, len(r))]) },
	}
	format := plainPick(g, "join", "period", "lower(%s)", "upper(%s)", "trim(%s)", "substr(%s, 2, 3)")
	if f := functions[format]; f != nil {
		return plainStrict(format, func(v []any) any { return f(v[0].(string)) }, g.term(plainTexts))
	}
	right := g.period
	if format == "join" {
		right = func() plainTerm { return g.term(g.kind()) }
	}
	return plainStrict("(%s || %s)", func(v []any) any { return plainText(v[0]) + plainText(v[1]) }, g.term(plainTexts), right())
}

func (g plainGenerator) date() plainTerm {
	if plainPick(g, false, false, true) {
		return plainStrict("day(%s)", func(v []any) any { return v[0].(plainTime).day() }, g.time())
	}
	return g.moved(plainDates)
}

func (g plainGenerator) stamp() plainTerm {
	switch plainPick(g, "moved", "hours", "coalesce") {
	case "hours":
		return plainStrict("(%s - interval '7 hours')", func(v []any) any { return plainTime{Time: v[0].(plainTime).Add(-7 * time.Hour)} }, g.time())
	case "coalesce":
		either := plainCall("coalesce(%s, %s)", func(v []any) any { return plainChoose(v[0] != nil, v[0], v[1]) }, g.time(), g.term(plainStamps))
		return plainStrict("%s", func(v []any) any { return plainTime{Time: v[0].(plainTime).Time} }, either)
	}
	return g.moved(plainStamps)
}

func (g plainGenerator) moved(kind plainKind) plainTerm {
	operator, sign := "+", plainPick(g, 1, -1)
	if sign < 0 {
		operator = "-"
	}
	if months := plainPick(g, 0, 0, 1, 12, 13); months > 0 {
		return plainStrict(fmt.Sprintf("(%%s %s interval '%d months')", operator, months), func(v []any) any { return v[0].(plainTime).addMonths(sign * months) }, g.term(kind))
	}
	return plainStrict("(%s "+operator+" %s)", func(v []any) any {
		t, days := v[0].(plainTime), int(v[1].(*big.Rat).Num().Int64())
		if max(days, -days) >= 365_000 {
			return nil
		}
		return plainTime{t.AddDate(0, 0, sign*days), t.isDate}
	}, g.term(kind), g.leaf(plainIntegers))
}
