package expr

import "slices"

// ReadsClock reports whether the expression's SQL depends on when it is compiled.
func (e *Expression) ReadsClock() bool { return e.root.readsClock() }

func (n *node) readsClock() bool {
	return n.kind == nodeCall && (n.text == "now" || n.text == "today") || slices.ContainsFunc(n.args, (*node).readsClock)
}
