package knowledge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// parseHTML reads a page's main content as Markdown, without the site around it.
func parseHTML(source string) (*Document, error) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, fmt.Errorf("unreadable HTML: %w", err)
	}
	title := titleOf(root)
	content := mainContent(root)
	for _, node := range dom.FindAllNodes(content, isFurniture) {
		dom.RemoveNode(node)
	}
	for _, node := range dom.AllNodes(content) {
		if node.Type == html.TextNode && node.Parent.DataAtom != atom.Pre && node.Parent.DataAtom != atom.Code && effortOf([]byte(node.Data)) > maxEffort {
			return nil, errTooDense
		}
		prepare(node)
	}
	converted, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(content)
	if err != nil {
		return nil, fmt.Errorf("unreadable HTML: %w", err)
	}
	if _, err := markdown.parseBlocks(converted); err != nil {
		return nil, err
	}
	// The top heading is the better title: <title> mostly names the site too.
	doc := markdown.cut(converted, "")
	if doc.Title == "" {
		doc.Title = clipHeading(title)
	}
	return doc, nil
}

func titleOf(root *html.Node) string {
	if title := dom.FindFirstNode(root, func(n *html.Node) bool { return n.DataAtom == atom.Title && n.Namespace == "" }); title != nil {
		return dom.CollectText(title)
	}
	return ""
}

func mainContent(root *html.Node) *html.Node {
	for _, marks := range []func(*html.Node) bool{
		func(n *html.Node) bool { return n.DataAtom == atom.Main || attribute(n, "role") == "main" },
		func(n *html.Node) bool { return n.DataAtom == atom.Article },
	} {
		if found := dom.FindAllNodes(root, marks); len(found) == 1 {
			return found[0]
		}
	}
	return root
}

// isFurniture tells the parts of a site from those of its page.
func isFurniture(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Nav, atom.Footer, atom.Button, atom.Svg, atom.Template, atom.Select:
		return true
	case atom.Header:
		return n.Parent.DataAtom == atom.Body && dom.FindFirstNode(n, func(c *html.Node) bool { return c.DataAtom == atom.H1 }) == nil
	case atom.A:
		return strings.HasPrefix(attribute(n, "href"), "#") && lettersOf(dom.CollectText(n)) == "" // a heading's permalink
	default:
		return slices.Contains([]string{"navigation", "banner", "contentinfo", "search"}, attribute(n, "role"))
	}
}

// prepare keeps a heading's id, and keeps embedded images out of the text.
func prepare(n *html.Node) {
	if id := attribute(n, "id"); id != "" && dom.NameIsHeading(n.Data) && !strings.ContainsAny(id, " \t\n{}*") {
		n.AppendChild(&html.Node{Type: html.TextNode, Data: " {#" + id + "}"})
	}
	if n.DataAtom == atom.Img && strings.HasPrefix(attribute(n, "src"), "data:") {
		dom.ReplaceNode(n, &html.Node{Type: html.TextNode, Data: attribute(n, "alt")})
	}
}

func attribute(n *html.Node, name string) string { return dom.GetAttributeOr(n, name, "") }
