package expr

import (
	"slices"
	"strings"
)

// Unnamed returns the expression's source without its `as NAME` or its direction.
func (e *Expression) Unnamed() string {
	bare, _ := parse(e.Place, e.Source, func(p *parser) { p.token.kind = tokenEnd }) // it has been parsed before
	return bare.Name
}

// Shape tells a page how to head and spell the expression's values. It returns
// the function that is called last, if any, and the path that the expression or
// that function's first argument is, if any. It looks through `round` and `coalesce`.
func (e *Expression) Shape() (function string, path []string) {
	n := e.root
	for n.kind == nodeCall && len(n.args) > 0 && slices.Contains([]string{"round", "coalesce"}, strings.ToLower(n.text)) {
		n = n.args[0]
	}
	if n.kind == nodeCall {
		if function = strings.ToLower(n.text); len(n.args) > 0 {
			n = n.args[0]
		}
	}
	if n.kind == nodePath {
		path = n.path
	}
	return function, path
}

// IsPath reports whether the expression is no more than a property, of its own row or at the end of references.
func (e *Expression) IsPath() bool { return e.root.kind == nodePath }
