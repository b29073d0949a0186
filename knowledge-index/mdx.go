package knowledge

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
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
func withoutProgram(root ast.Node, source []byte) []byte {
	var out []byte
	partials, copied := map[string]string{}, 0
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		lines := node.Lines()
		if node.Kind() != ast.KindParagraph && node.Kind() != ast.KindHTMLBlock || lines.Len() == 0 {
			continue
		}
		start, end := lines.At(0).Start, lines.At(lines.Len()-1).Stop
		out = append(append(out, source[copied:start]...), rewriteBlock(string(source[start:end]), partials)...)
		copied = end
	}
	return append(out, source[copied:]...)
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
