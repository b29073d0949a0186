package screen

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// balanced closes the elements that sanitized markup leaves open, and drops the
// end tags that would close those of the page around it.
func balanced(markup string) string {
	nodes, err := html.ParseFragment(strings.NewReader(markup), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	if err != nil { // it is nested too deeply
		return html.EscapeString(plainText(markup))
	}
	var whole strings.Builder
	for _, node := range nodes {
		_ = html.Render(&whole, node) // a builder takes all that it is given
	}
	return whole.String()
}
