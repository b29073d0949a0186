package expr

import (
	"maps"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// foreignSymbols are what people bring from other languages, with the cure.
var foreignSymbols = map[byte]string{
	'&': "write `and`", '|': "write `or`, or `||` to join text", '!': "write `not`",
	';': "give one expression, not SQL statements", '?': "name a parameter as `:name` and give it in `params`",
	'~': likeCure, '{': "write an expression as in SQL, such as Total > 10", '@': "name a parameter as `:name`, and put text in 'single quotes'",
	':': "use number(), text(), date() or datetime() to convert, and `:name` for a parameter",
}

// foreignFunctions are those of SQL dialects that have a counterpart here.
var foreignFunctions = map[string]string{
	"strftime": periodCure, "date_trunc": periodCure, "to_char": periodCure, "extract": periodCure, "date_part": periodCure, "date_format": periodCure,
	"julianday": daysCure, "datediff": daysCure, "dateadd": daysCure, "date_add": daysCure, "date_sub": daysCure,
	"ifnull": "use coalesce(a, b)", "nvl": "use coalesce(a, b)", "isnull": "write `is null`, or use coalesce(a, b)", "concat": "join text with ||",
	"cast": "use number(), text(), date() or datetime()", "if": caseCure, "iif": caseCure, "nullif": caseCure, "greatest": caseCure, "least": caseCure,
	"substring": substrCure, "left": substrCure, "len": "use length(text)", "instr": containsCure, "strpos": containsCure, "position": containsCure,
	"starts_with": likeCure, "startswith": likeCure, "ends_with": likeCure, "endswith": likeCure, "getdate": "use now()", "curdate": "use today()",
	"to_timestamp": unixTimeCure, "from_unixtime": unixTimeCure, "to_date": "use date(value)", "hour": "write substr(text(datetime(value)), 12, 2)",
	"weekday": weekdayCure, "dayofweek": weekdayCure, "dow": weekdayCure, "mod": "write a % b",
	"floor": wholeCure, "trunc": wholeCure, "ceil": wholeCure, "ceiling": wholeCure,
	"string_agg": listCure, "group_concat": listCure, "array_agg": listCure,
}

const (
	periodCure   = "use year(), quarter(), month(), week() or day()"
	daysCure     = "one date minus another gives days; add days as a number, or interval '3 months'"
	substrCure   = "use substr(text, start, length)"
	containsCure = "use contains(text, part)"
	likeCure     = "use `like`, in which % is any run of characters and _ is any one"
	subqueryCure = "there are no SQL queries; look at related entities with exists(TYPE where …) or (sum(…) from TYPE where …)"
	unixTimeCure = "datetime(number) reads a Unix time"
	weekdayCure  = "write (day(value) - date('1900-01-01')) % 7, which is 0 on a Monday"
	wholeCure    = "x - x % 1 drops the fraction, and round(x) rounds"
	listCure     = "put the value in group_by, or list the entities with search_entities"
	caseCure     = "write case when … then … else … end"
)

func unknownFunction(name string) *abi.Error {
	err := abi.Errorf(abi.CodeInvalid, "no function `%s`", name)
	if cure, ok := foreignFunctions[name]; ok {
		return err.WithHint("%s", cure)
	}
	names := append(slices.Sorted(maps.Keys(functions)), aggregates...)
	return suggest.For(err.WithHint("the functions are %s", strings.Join(names, ", ")), name, names)
}

// NoChoice is the error for a text that is none of a property's choices.
func NoChoice(p *model.Property, text string) *abi.Error {
	err := abi.Errorf(abi.CodeInvalid, "`%s` has no choice '%.40s'", p.Name, text).WithHint("the choices are %.500s", strings.Join(p.Choices, ", "))
	return suggest.For(err, text, p.Choices)
}

// clauseCures are for the words of SQL that begin a clause, not an expression.
var clauseCures = map[string]string{"select": subqueryCure, "where": "leave the word out", "distinct": "use group_by, or count(distinct …)"}

// strayCures are for what follows a whole expression in SQL, and cannot here.
var strayCures = map[string]string{
	"order": "give the order in `sort`", "asc": "give the order in `sort`", "desc": "give the order in `sort`",
	"limit": "give it as the argument `limit`", "group": "use the group_by of aggregate_entities",
	"filter": "write sum(case when … then 1 else 0 end)", "over": "there are no window functions; use aggregate_entities",
	"from": "put it in parentheses, as in (sum(Total) from Invoice)", "join": "follow a reference with a dot, as in CustomerId.Country",
	"escape": "to find % or _ itself, use contains(text, part)", "collate": "`like` and contains() ignore case, and so does comparing lower() of both sides",
	"regexp": likeCure, "glob": likeCure, "similar": likeCure, "contains": containsCure,
}

// cureOr returns the cure for the token that the parser has stumbled on, or else the usual one.
func (p *parser) cureOr(usual string) string {
	if cure := strayCures[strings.ToLower(p.token.text)]; cure != "" && p.token.kind == tokenWord {
		return cure
	}
	switch rest := p.source[p.token.at:]; {
	case strings.HasPrefix(rest, ">") && strings.HasSuffix(p.source[:p.token.at], "-"):
		return "read into JSON with a dot, as in data.key.inner"
	case strings.HasPrefix(rest, ","):
		return "give each expression as an item of its own in the list"
	case strings.HasPrefix(rest, "."):
		return "if a shell has swallowed $user, put the rule in 'single quotes'"
	}
	if comparisons[p.token.text] != "" && p.token.kind == tokenSymbol {
		return "join comparisons with `and`, or use `between`"
	}
	return usual
}

// afterName are the words that may follow a name.
var afterName = []string{"and", "or", "not", "is", "in", "like", "ilike", "between", "as", "asc", "desc", "nulls", "when", "then", "else", "end", "from", "where", "via"}

// seesOperand reports whether what follows a word shows that it was not meant as a name.
func (p *parser) seesOperand() bool {
	switch p.token.kind {
	case tokenEnd:
		return false
	case tokenSymbol:
		return p.sees("*")
	default:
		return !slices.ContainsFunc(afterName, p.sees)
	}
}
