package knowledge

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// whiteSpace evens out line endings, and the no-break space that a Mac types
// after # and that would keep a line from being a heading.
var whiteSpace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Parse reads a page in the format that its extension names: Markdown (.md,
// .markdown), MDX (.mdx), HTML (.html, .htm) or plain text (.txt, .text). The
// data is UTF-8, or UTF-16 with a byte-order mark. An error says why the file
// is no page, without naming it.
func Parse(filePath string, data []byte) (*Document, error) {
	parse, err := parserFor(filePath)
	if err != nil {
		return nil, err
	}
	decoded, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil || strings.ContainsRune(string(decoded), 0) {
		return nil, errors.New("not UTF-8 text; save it as UTF-8")
	}
	doc, err := parse(whiteSpace.Replace(string(decoded)))
	if err != nil {
		return nil, err
	}
	if len(doc.Sections) == 0 {
		return nil, errors.New("has no text")
	}
	doc.Path = filePath
	if doc.Title == "" {
		doc.Title = titleFromPath(filePath)
	}
	return doc, nil
}

func parserFor(filePath string) (func(source string) (*Document, error), error) {
	switch strings.ToLower(path.Ext(filePath)) {
	case ".md", ".markdown":
		return markdown.parse, nil
	case ".mdx":
		return mdx.parse, nil
	case ".html", ".htm":
		return parseHTML, nil
	case ".txt", ".text":
		return parsePlainText, nil
	}
	return nil, errors.New("not Markdown, MDX, HTML or plain text")
}

// titleFromPath names an index page after its folder.
func titleFromPath(filePath string) string {
	name := strings.TrimSuffix(path.Base(filePath), path.Ext(filePath))
	if folder := path.Dir(filePath); folder != "." && strings.EqualFold(strings.TrimPrefix(name, "_"), "index") {
		return path.Base(folder)
	}
	return name
}
