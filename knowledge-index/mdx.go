package knowledge

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	moduleStatement = regexp.MustCompile(`^(import\s+(["']|[^"';]*\sfrom\s+["'])|export\s+((const|let|var)\s+\w+\s*[=:]|(default|function|class)\s[^\n]*[{(;]))`)
	mdxComment      = regexp.MustCompile(`(?s)^\{/\*.*\*/\}\s*$`)
	partialImport   = regexp.MustCompile(`(?m)^import\s+(\w+)\s+from\s+["']([^"']+\.mdx?)["']`)
	loneComponent   = regexp.MustCompile(`(?m)^<(\w+)\s*/>[ \t]*$`)
)

// withoutProgram drops a page's imports, exports and comments, which site
// generators allow in .md files too. Where the page shows another page that it
// imported, a link to that one takes its place.
func (d dialect) withoutProgram(body string) string {
	if !strings.Contains(body, "import") && !strings.Contains(body, "export") && !strings.Contains(body, "{/*") {
		return body
	}
	var out strings.Builder
	partials, copied := map[string]string{}, 0
	root := d.parser().Parse(text.NewReader([]byte(body)))
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		lines := node.Lines()
		if node.Kind() != ast.KindParagraph && node.Kind() != ast.KindHTMLBlock || lines.Len() == 0 {
			continue
		}
		start, end := lines.At(0).Start, lines.At(lines.Len()-1).Stop
		out.WriteString(body[copied:start])
		out.WriteString(rewriteBlock(body[start:end], partials))
		copied = end
	}
	return out.String() + body[copied:]
}

func rewriteBlock(block string, partials map[string]string) string {
	if moduleStatement.MatchString(block) || mdxComment.MatchString(block) {
		for _, found := range partialImport.FindAllStringSubmatch(block, -1) {
			partials[found[1]] = found[2]
		}
		return ""
	}
	if len(partials) == 0 {
		return block
	}
	return loneComponent.ReplaceAllStringFunc(block, func(tag string) string {
		name := loneComponent.FindStringSubmatch(tag)[1]
		if target, ok := partials[name]; ok {
			return "See [" + name + "](" + target + ")."
		}
		return tag
	})
}
