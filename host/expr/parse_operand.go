package expr

import "strings"

func (p *parser) operand() *node {
	first := p.token
	switch first.kind {
	case tokenNumber:
		return p.leaf(nodeNumber)
	case tokenText:
		return p.leaf(nodeText)
	case tokenParam:
		return p.leaf(nodeParam)
	case tokenWord:
		p.advance()
		return p.afterWord(first)
	case tokenQuotedName:
		p.advance()
		return p.pathFrom(first)
	case tokenEnd, tokenSymbol:
	}
	if !p.accept("(") {
		p.fail("expected a value but found "+p.found(), p.cureOr("give a property, a number, 'text' or a function here"))
		return &node{}
	}
	inner := p.disjunction()
	if p.accept("from") {
		inner = p.related(nodeFrom, first.at, inner)
	}
	p.expect(")")
	return inner
}

func (p *parser) leaf(kind nodeKind) *node {
	defer p.advance()
	return p.node(kind, p.token.at, p.token.text)
}

func (p *parser) afterWord(first token) *node {
	switch word, at := strings.ToLower(first.text), first.at; {
	case word == "null":
		return p.node(nodeNull, at, "")
	case word == "true" || word == "false":
		return p.node(nodeBoolean, at, word)
	case word == "current_date":
		return p.node(nodeCall, at, "today")
	case word == "current_timestamp":
		return p.node(nodeCall, at, "now")
	case word == "case":
		return p.cases(at)
	case word == "$user":
		if !p.accept(".") {
			p.fail("expected `.` but found "+p.found(), "write $user.name for the caller's name, or $user.KEY for an attribute of theirs")
		}
		return p.node(nodeUser, at, strings.ToLower(p.identifier()))
	case clauseCures[word] != "" && p.seesOperand():
		p.token.at = at
		p.fail("`"+word+"` is not part of an expression", clauseCures[word])
	case word == "interval" && (p.token.kind == tokenText || p.token.kind == tokenNumber || p.token.kind == tokenParam):
		return p.interval(at)
	case (word == "date" || word == "timestamp") && p.token.kind == tokenText:
		return p.node(nodeCall, at, strings.Replace(word, "timestamp", "datetime", 1), p.leaf(nodeText))
	case word == "exists" && p.accept("("):
		defer p.expect(")")
		return p.related(nodeExists, at)
	case p.accept("("):
		return p.call(at, word)
	}
	return p.pathFrom(first)
}

func (p *parser) pathFrom(first token) *node {
	n := p.node(nodePath, first.at, "")
	n.path, n.marked = p.restOfPath(first.text), first.kind == tokenQuotedName
	return n
}

func (p *parser) restOfPath(first string) []string {
	path := []string{first}
	for p.accept(".") {
		path = append(path, p.identifier())
	}
	return path
}

func (p *parser) call(at int, name string) *node {
	if name == "count" && p.accept("*") {
		p.expect(")")
		return p.node(nodeCall, at, name)
	}
	if _, known := functions[name]; !known && !isAggregate(name) {
		p.token.at = at
		p.failWith(unknownFunction(name))
	}
	distinct := p.accept("distinct")
	n := p.node(nodeCall, at, name, p.list()...)
	n.marked = distinct
	return n
}

// related parses `TYPE [via PROPERTY] [where CONDITION]`.
func (p *parser) related(kind nodeKind, at int, measure ...*node) *node {
	first := p.token
	path, via := p.restOfPath(p.identifier()), ""
	if first.kind == tokenWord && strings.EqualFold(first.text, "select") && p.seesOperand() {
		p.token.at = first.at
		p.fail("`select` is not part of an expression", subqueryCure)
	}
	if p.accept("via") {
		via = p.identifier()
	}
	condition := p.node(nodeBoolean, at, "true")
	if p.accept("where") {
		condition = p.disjunction()
	}
	n := p.node(kind, at, via, append([]*node{condition}, measure...)...)
	n.path = path
	return n
}

// cases parses both forms of `case`, and turns the one with a subject into the other.
func (p *parser) cases(at int) *node {
	var subject *node
	before := p.nodes
	if !p.sees("when") {
		subject = p.disjunction()
	}
	subjectSize := p.nodes - before
	var args []*node
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		condition := p.disjunction()
		if subject != nil {
			p.nodes += subjectSize // it is compiled once for each branch
			condition = p.node(nodeOperator, condition.at, "=", subject, condition)
		}
		p.expect("then")
		args = append(args, condition, p.disjunction())
	}
	otherwise := p.node(nodeNull, at, "")
	if p.accept("else") {
		otherwise = p.disjunction()
	}
	p.expect("end")
	return p.node(nodeCase, at, "", append(args, otherwise)...)
}

// interval parses `interval '3 months'`, `interval 3 month` and `interval :n month`.
func (p *parser) interval(at int) *node {
	amount, unit, _ := strings.Cut(strings.TrimSpace(p.token.text), " ")
	kind := nodeNumber
	if p.token.kind == tokenParam {
		kind = nodeParam
	}
	p.advance()
	if unit == "" {
		unit = p.identifier()
	}
	return p.node(nodeInterval, at, strings.TrimSuffix(strings.ToLower(strings.TrimSpace(unit)), "s"), p.node(kind, at, amount))
}
