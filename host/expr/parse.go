package expr

import (
	"strings"

	"cellarer/sdk/abi"
)

// The limits of one expression.
const (
	MaxLength = 200_000
	MaxDepth  = 64
	// MaxNodes counts the items of an `in` list too.
	MaxNodes = 12_000
)

// reserved are the words that must be quoted to be names. Any other word is a
// keyword only where a name could not stand.
var reserved = []string{"not", "case", "when", "null", "true", "false", "distinct", "current_date", "current_timestamp"}

// parser descends recursively. After its first error it sees only the end of
// the input, so every loop ends and no caller has to check.
type parser struct {
	expression  *Expression
	source      string
	token       token
	offset      int
	previousEnd int
	nesting     int
	nodes       int
	err         *abi.Error
}

// Parse parses a condition or a value. place names it in error messages.
func Parse(place, source string) (*Expression, *abi.Error) {
	return parse(place, source, func(*parser) {})
}

// ParseNamed parses an item that may end in `as NAME`.
func ParseNamed(place, source string) (*Expression, *abi.Error) {
	return parse(place, source, (*parser).name)
}

// ParseSort parses an item that may end in `asc` or `desc`, and `nulls first` or `nulls last`.
// A minus before a name turns the direction round, whatever its type.
func ParseSort(place, source string) (*Expression, *abi.Error) {
	return parse(place, source, func(p *parser) {
		p.name()
		e := p.expression
		e.Descending = !p.accept("asc") && p.accept("desc")
		if n := e.root; n.kind == nodeOperator && n.marked && n.text == "-" && n.args[1].kind == nodePath {
			e.root, e.Descending = n.args[1], !e.Descending
		}
		if p.accept("nulls") && !p.accept("last") {
			p.expect("first")
			e.NullsFirst = true
		}
	})
}

func parse(place, source string, ending func(*parser)) (*Expression, *abi.Error) {
	if len(source) > MaxLength {
		return nil, abi.Errorf(abi.CodeLimit, "%s is longer than %d bytes", place, MaxLength).WithHint("split the call into several")
	}
	e := &Expression{Place: place, Source: source}
	p := parser{expression: e, source: source}
	p.advance()
	e.root = p.disjunction()
	e.Name = strings.TrimSpace(source[:p.previousEnd])
	ending(&p)
	if p.token.kind != tokenEnd {
		p.fail("unexpected "+p.found(), p.cureOr(`an operator may be missing; a name with spaces goes in "double quotes", and text in 'single quotes'`))
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

func (p *parser) name() {
	if p.accept("as") {
		if p.token.kind == tokenText {
			p.token.kind = tokenQuotedName
		}
		p.expression.Name = p.identifier()
	}
}

func (p *parser) failWith(err *abi.Error) {
	if p.err == nil {
		p.err = p.expression.locate(err, p.token.at)
	}
	p.token.kind, p.token.text = tokenEnd, ""
}

func (p *parser) fail(message, cure string) {
	p.failWith(&abi.Error{Code: abi.CodeInvalid, Message: message, Hint: cure})
}

func (p *parser) found() string {
	if p.token.kind == tokenEnd {
		return "the end"
	}
	return "`" + strings.ToValidUTF8(p.source[p.token.at:min(p.offset, p.token.at+40)], "") + "`"
}

// sees reports whether the token is this keyword or symbol.
func (p *parser) sees(text string) bool {
	return (p.token.kind == tokenWord || p.token.kind == tokenSymbol) && strings.EqualFold(p.token.text, text)
}

func (p *parser) accept(text string) bool {
	seen := p.sees(text)
	if seen {
		p.advance()
	}
	return seen
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected `"+text+"` but found "+p.found(), p.cureOr("add `"+text+"`, or check the parentheses and quotes before it"))
	}
}

func (p *parser) identifier() string {
	name := p.token.text
	if p.token.kind != tokenWord && p.token.kind != tokenQuotedName {
		p.fail("expected a name but found "+p.found(), `an unusual name goes in "double quotes"`)
	}
	p.advance()
	return name
}

var errTooDeep = abi.Errorf(abi.CodeLimit, "the expression is nested more than %d deep", MaxDepth).WithHint("write it more simply")

func (p *parser) node(kind nodeKind, at int, text string, args ...*node) *node {
	n := &node{kind: kind, at: at, text: text, args: args}
	for _, arg := range args {
		n.depth = max(n.depth, arg.depth+1)
	}
	if p.nodes++; p.nodes > MaxNodes {
		p.failWith(abi.Errorf(abi.CodeLimit, "the expression has more than %d parts", MaxNodes).WithHint("split the call into several"))
	} else if n.depth > MaxDepth {
		p.failWith(errTooDeep)
	}
	return n
}

// nested parses a part that may hold itself.
func (p *parser) nested(part func() *node) *node {
	if p.nesting++; p.nesting > MaxDepth {
		p.failWith(errTooDeep)
	}
	defer func() { p.nesting-- }()
	return part()
}

// Parse parses the source with one of this package's parsers. If that fails,
// the query does, and the expression is null.
func (q *Query) Parse(parse func(place, source string) (*Expression, *abi.Error), place, source string) *Expression {
	e, err := parse(place, source)
	if err != nil {
		q.Fail(err)
		return &Expression{root: &node{}}
	}
	return e
}
