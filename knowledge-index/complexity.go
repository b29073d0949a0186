package knowledge

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/yuin/goldmark/ast"
)

// The time to parse a paragraph can grow with its length times its markup
// characters, and with the square of a line's nesting or of a page's link
// definitions. These bounds lie far above any prose.
const (
	maxEffort      = 1_000_000_000
	maxNesting     = 64
	maxDefinitions = 10_000
)

var (
	errTooDense  = errors.New("has a paragraph with thousands of brackets or emphasis marks; put data in a code block")
	errTooNested = errors.New("has quotes or lists nested more than 64 deep")
	errTooLinked = errors.New("has more than 10,000 link definitions; split it into pages")

	containerMarker = regexp.MustCompile(`^[ \t]*(>|[-+*][ \t]|\d{1,9}[.)][ \t])`)
)

func effortOf(text []byte) int64 {
	marks := 0
	for _, mark := range []string{"[", "*", "_", "`", "<"} {
		marks += bytes.Count(text, []byte(mark))
	}
	return int64(marks) * int64(len(text))
}

// checkDensity takes a page whose blocks are parsed.
func checkDensity(root ast.Node, source []byte) error {
	var effort int64
	return ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Type() == ast.TypeBlock && !node.IsRaw() {
			if effort += effortOf(node.Lines().Value(source)); effort > maxEffort {
				return ast.WalkStop, errTooDense
			}
		}
		return ast.WalkContinue, nil
	})
}

// checkLines takes a page that is not parsed yet.
func checkLines(source []byte) error {
	if bytes.Count(source, []byte("]:")) > maxDefinitions {
		return errTooLinked
	}
	for line := range bytes.Lines(source) {
		depth := 0
		// A long line of "- - -" is a rule.
		for rule := len(bytes.Trim(line, "-* \t\n")) == 0; !rule; depth++ {
			marker := containerMarker.Find(line)
			if marker == nil {
				break
			}
			if line = line[len(marker):]; depth == maxNesting {
				return errTooNested
			}
		}
	}
	return nil
}
