package expr

import (
	"slices"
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
func ParseSort(place, source string) (*Expression, *abi.Error) {
	return parse(place, source, func(p *parser) {
		p.name()
		p.expression.Descending = !p.accept("asc") && p.accept("desc")
		if p.accept("nulls") && !p.accept("last") {
			p.expect("first")
			p.expression.NullsFirst = true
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
		p.fail("unexpected "+p.found(), `an operator may be missing; a name with spaces goes in "double quotes", and text in 'single quotes'`)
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
		p.fail("expected `"+text+"` but found "+p.found(), "add `"+text+"`, or check the parentheses and quotes before it")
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

func (p *parser) disjunction() *node {
	return p.nested(func() *node {
		return p.series("or", func() *node { return p.series("and", p.negation) })
	})
}

func (p *parser) series(operator string, operand func() *node) *node {
	first := operand()
	if !p.sees(operator) {
		return first
	}
	operands := []*node{first}
	for p.accept(operator) {
		operands = append(operands, operand())
	}
	return p.node(nodeOperator, first.at, operator, operands...)
}

func (p *parser) negation() *node {
	if at := p.token.at; p.accept("not") {
		return p.node(nodeOperator, at, "not", p.nested(p.negation))
	}
	return p.comparison()
}

var comparisons = map[string]string{"=": "=", "==": "=", "!=": "!=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}

func (p *parser) comparison() *node {
	left, at := p.concatenation(), p.token.at
	if operator, ok := comparisons[p.token.text]; ok && p.token.kind == tokenSymbol {
		p.advance()
		return p.node(nodeOperator, at, operator, left, p.concatenation())
	}
	if p.accept("is") {
		operator := "="
		if p.accept("not") {
			operator = "!="
		}
		if !p.sees("true") && !p.sees("false") && !p.sees("null") {
			p.fail("expected `null` but found "+p.found(), "write `is null` or `is not null`, and compare values with `=`")
		}
		return p.node(nodeOperator, at, operator, left, p.operand())
	}
	negated := p.accept("not")
	test := p.test(left, at)
	switch {
	case !negated:
		return test
	case test == left:
		p.fail("expected `in`, `between` or `like` but found "+p.found(), "write `is not null` or `!=`")
	case test.text == "in":
		test.text = "not in"
		return test
	}
	return p.node(nodeOperator, at, "not", test)
}

// test parses `in`, `between` or `like` after left, and returns left if none follows.
func (p *parser) test(left *node, at int) *node {
	switch {
	case p.accept("like") || p.accept("ilike"):
		return p.node(nodeOperator, at, "like", left, p.concatenation())
	case p.accept("between"):
		low := p.concatenation()
		p.expect("and")
		return p.node(nodeOperator, at, "between", left, low, p.concatenation())
	case !p.accept("in"):
		return left
	case p.token.kind == tokenParam || p.sees("$user"):
		list := p.node(nodeOperator, at, "in", left, p.operand())
		list.marked = true
		return list
	}
	if p.token.kind == tokenQuotedName {
		p.fail("expected `(` but found "+p.found(), "write the list as in ('a', 'b')")
	}
	p.expect("(")
	return p.node(nodeOperator, at, "in", append([]*node{left}, p.list()...)...)
}

// list parses expressions up to and including the closing parenthesis.
func (p *parser) list() (items []*node) {
	for more := !p.sees(")"); more; more = p.accept(",") {
		items = append(items, p.disjunction())
	}
	p.expect(")")
	return items
}

func (p *parser) concatenation() *node { return p.binary(p.sum, "||") }
func (p *parser) sum() *node           { return p.binary(p.product, "+", "-") }
func (p *parser) product() *node       { return p.binary(p.signed, "*", "/", "%") }

func (p *parser) binary(operand func() *node, operators ...string) *node {
	left := operand()
	for p.token.kind == tokenSymbol && slices.Contains(operators, p.token.text) {
		operator := p.token
		p.advance()
		left = p.node(nodeOperator, operator.at, operator.text, left, operand())
	}
	return left
}

func (p *parser) signed() *node {
	at := p.token.at
	switch {
	case p.accept("+"):
		return p.nested(p.signed)
	case !p.accept("-"):
		return p.operand()
	case p.token.kind == tokenNumber:
		p.token.text = "-" + p.token.text
		return p.operand()
	}
	return p.node(nodeOperator, at, "-", p.node(nodeNumber, at, "0"), p.nested(p.signed))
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
