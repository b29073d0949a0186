package expr

import "slices"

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
	if !p.accept("(") {
		p.fail("expected `(` but found "+p.found(), "write the list as in ('a', 'b'); for an item of a list property, write contains(PROPERTY, 'a')")
	}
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
	negative := p.node(nodeOperator, at, "-", p.node(nodeNumber, at, "0"), p.nested(p.signed))
	negative.marked = true
	return negative
}
