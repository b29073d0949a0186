package knowledge

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// dialect is a kind of Markdown.
type dialect int

const (
	markdown dialect = iota
	// mdx has no indented code, and its tags hold Markdown rather than HTML.
	mdx
)

func (d dialect) parse(source string) (*Document, error) {
	matter, body := cutFrontMatter(source)
	page := []byte(matter.prose() + body)
	blocks, err := d.parseBlocks(page)
	if err != nil {
		return nil, err
	}
	doc := d.cut(withoutProgram(blocks, page), matter.title)
	if len(matter.keywords) > 0 && len(doc.Sections) > 0 {
		doc.Sections[0].Plain += "\n" + strings.Join(matter.keywords, ", ")
	}
	return doc, nil
}

// parseBlocks is the quick first look at a page, which refuses one that cut
// would take too long for.
func (d dialect) parseBlocks(source []byte) (ast.Node, error) {
	if err := checkLines(source); err != nil {
		return nil, err
	}
	root := d.parser().Parse(text.NewReader(source))
	return root, checkDensity(root, source)
}

func (d dialect) cut(source []byte, title string) *Document {
	return cutSections(d.parser(parser.DefaultInlineParsers()...).Parse(text.NewReader(source)), source, title)
}

func (d dialect) parser(inlines ...util.PrioritizedValue) parser.Parser {
	blocks := parser.DefaultBlockParsers()
	if d == mdx {
		blocks = inOrder[parser.BlockParser](
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
			parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(),
			anyIndent{parser.NewParagraphParser()},
		)
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(inOrder[parser.ParagraphTransformer](parser.LinkReferenceParagraphTransformer, extension.NewTableParagraphTransformer())...),
	)
}

func inOrder[T any](parsers ...T) []util.PrioritizedValue {
	values := make([]util.PrioritizedValue, len(parsers))
	for i, p := range parsers {
		values[i] = util.Prioritized(p, i)
	}
	return values
}

// anyIndent lets a paragraph start where Markdown would see indented code.
type anyIndent struct{ parser.BlockParser }

func (anyIndent) CanAcceptIndentedLine() bool { return true }

// parsePlainText knows one piece of structure: a line underlined with = or - is
// a heading.
func parsePlainText(source string) (*Document, error) {
	blocks := inOrder[parser.BlockParser](parser.NewSetextHeadingParser(), anyIndent{parser.NewParagraphParser()})
	data := []byte(source)
	return cutSections(parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(text.NewReader(data)), data, ""), nil
}
