package knowledge

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// placeholder matches what authors write for a value, as in `--tag <name>`.
var placeholder = regexp.MustCompile(`^<[a-z][\w-]*>$`)

// writePlain writes what a reader sees of a node: no markup, comments or
// addresses behind links.
func writePlain(out *strings.Builder, root ast.Node, source []byte) {
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The walker returns no error.
		if entering {
			out.Write(ownText(node, source))
		} else {
			out.WriteString(separatorAfter(node))
		}
		return ast.WalkContinue, nil
	})
}

func ownText(node ast.Node, source []byte) []byte {
	switch n := node.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return n.Value(source)
		}
		// The colons open or close an admonition.
		text := bytes.TrimPrefix(n.Value(source), []byte(":::"))
		return util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(text)))
	case *ast.AutoLink:
		return n.Label(source)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return n.Lines().Value(source)
	case *ast.HTMLBlock:
		markup := n.Lines().Value(source)
		if n.HasClosure() {
			markup = append(markup, n.ClosureLine.Value(source)...)
		}
		return textOfMarkup(markup)
	case *ast.RawHTML:
		return textOfTag(n.Segments.Value(source))
	}
	return nil
}

func separatorAfter(node ast.Node) string {
	if text, ok := node.(*ast.Text); ok && (text.SoftLineBreak() || text.HardLineBreak()) {
		return " "
	}
	switch {
	case node.Type() != ast.TypeBlock:
		return ""
	case node.Kind() == tables.KindTableCell && node.NextSibling() != nil:
		return " | "
	case node.Kind() == tables.KindTableCell:
		return ""
	case node.Kind() == ast.KindParagraph:
		return "\n\n"
	}
	return "\n"
}

// textOfTag keeps a placeholder, which Markdown takes for a tag. A word that is
// also the name of an inline element, such as <code>, is taken for the element.
func textOfTag(tag []byte) []byte {
	if placeholder.Match(tag) && !isFormatting(atom.Lookup(tag[1:len(tag)-1])) {
		return tag
	}
	return []byte(" ")
}

func isFormatting(element atom.Atom) bool {
	switch element {
	case atom.A, atom.B, atom.Br, atom.Code, atom.Details, atom.Div, atom.Em, atom.I, atom.Kbd, atom.Li, atom.Ol, atom.P,
		atom.Small, atom.Span, atom.Strong, atom.Sub, atom.Summary, atom.Sup, atom.U, atom.Ul:
		return true
	default:
		return false
	}
}

func textOfMarkup(markup []byte) []byte {
	var text []byte
	tokens, hidden := html.NewTokenizer(bytes.NewReader(markup)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		if kind == html.TextToken && !hidden {
			text = append(append(text, token.Data...), ' ')
		}
		hidden = kind == html.StartTagToken && (token.DataAtom == atom.Script || token.DataAtom == atom.Style)
	}
	return text
}
