package expr

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cellarer/host/model"
	"cellarer/sdk/abi"
)

type nodeKind uint8

const (
	nodeNull nodeKind = iota
	nodeBoolean
	nodeNumber
	nodeText
	nodeParam
	nodeUser
	nodePath
	// nodeInterval has its unit as text and its amount as its argument.
	nodeInterval
	// nodeOperator has the operator as text. `and` and `or` take any number of
	// arguments, `in` the value and then the list, `between` three.
	nodeOperator
	// nodeCase has conditions and results in turn, and last the result for else.
	nodeCase
	nodeCall
	// nodeExists and nodeFrom look at the entities of the type in path. Their
	// arguments are the condition and, for nodeFrom, the measure.
	nodeExists
	nodeFrom
)

type node struct {
	kind nodeKind
	text string
	path []string
	args []*node
	// marked is a quoted path, a call with distinct, an `in` without parentheses, or a minus sign.
	marked bool
	at     int
	depth  int
}

func (n *node) isLiteral() bool {
	return slices.Contains([]nodeKind{nodeNull, nodeBoolean, nodeNumber, nodeText, nodeParam, nodeUser}, n.kind)
}

// same reports whether two nodes are one expression, apart from the case of names.
func (n *node) same(other *node) bool {
	sameName := func(a, b string) bool { return model.FoldName(a) == model.FoldName(b) }
	return n.kind == other.kind && n.text == other.text && (n.marked == other.marked || n.kind == nodePath) &&
		slices.EqualFunc(n.path, other.path, sameName) && slices.EqualFunc(n.args, other.args, (*node).same)
}

// Expression is a parsed expression. It never changes, so it may be shared.
type Expression struct {
	// Place is the argument that it came from, for error messages.
	Place  string
	Source string
	// Name is what follows `as`, or else the source without its direction.
	Name       string
	Descending bool
	// NullsFirst is false unless a sort item asks for it: nulls come last in both directions.
	NullsFirst bool

	root *node
}

// locate says where in the expression an error lies.
func (e *Expression) locate(err *abi.Error, at int) *abi.Error {
	const around = 40
	excerpt := e.Source
	if len(excerpt) > 3*around {
		excerpt = "…" + strings.ToValidUTF8(excerpt[max(0, at-around):min(len(excerpt), at+around)], "") + "…"
	}
	located := abi.Errorf(err.Code, "%.400s (in %s, at position %d of `%s`)", err.Message, e.Place, utf8.RuneCountInString(e.Source[:at])+1, excerpt)
	located.Hint = err.Hint
	return located
}

// Spell writes a name as an expression needs it: quoted, unless it is a plain word.
func Spell(name string) string {
	if name != "" && span(name, inName) == len(name) && !isDigit(name, 0) && name[0] != '$' && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Operands returns the properties and attributes that an expression reads on its own row.
func (e *Expression) Operands() (operands []*Expression) {
	seen := map[string]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		name := "$user." + n.text
		switch n.kind {
		case nodeExists, nodeFrom:
			return
		case nodePath:
			name = strings.Join(n.path, ".")
		case nodeUser:
		default:
			for _, arg := range n.args {
				visit(arg)
			}
			return
		}
		if !seen[name] {
			seen[name] = true
			operands = append(operands, &Expression{Place: e.Place, Source: e.Source, Name: name, root: n})
		}
	}
	visit(e.root)
	return operands
}
