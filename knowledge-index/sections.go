package knowledge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// maxHeadingBytes bounds a title or heading, which every passage below it repeats.
const maxHeadingBytes = 200

// customAnchor matches {#id} and, as MDX spells it, {/* #id */}.
var customAnchor = regexp.MustCompile(`\s*\{(?:/\*)?\s*#([^\s{}*]+)\s*(?:\*/)?\}$`)

// sectioner cuts a page at its headings.
type sectioner struct {
	source []byte
	doc    Document
	// open holds the levels of the current section's headings.
	open    []int
	current Section
	start   int
	plain   strings.Builder
	// headed is set once a heading has been met.
	headed bool
}

// cutSections builds a document from a parsed page. A top heading that comes
// first is the title, unless the page has another title already.
func cutSections(root ast.Node, source []byte, title string) *Document {
	s := sectioner{source: source, doc: Document{Title: clipHeading(title)}}
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok && heading.Lines().Len() > 0 {
			s.enter(heading)
		} else {
			writePlain(&s.plain, node, source)
		}
	}
	s.close(len(source))
	return &s.doc
}

func (s *sectioner) enter(heading *ast.Heading) {
	text, anchor := s.textOf(heading)
	if text == "" {
		return
	}
	first := !s.headed
	s.headed = true
	if first && heading.Level == 1 && (s.doc.Title == "" || strings.EqualFold(s.doc.Title, text)) {
		s.doc.Title, s.current.Anchor = text, anchor
		return
	}
	start := heading.Lines().At(0).Start
	for start > 0 && s.source[start-1] != '\n' {
		start--
	}
	s.close(start)
	for len(s.open) > 0 && s.open[len(s.open)-1] >= heading.Level {
		s.open = s.open[:len(s.open)-1]
	}
	s.current = Section{Headings: append(slices.Clone(s.current.Headings[:len(s.open)]), text), Anchor: anchor}
	s.open = append(s.open, heading.Level)
}

func (s *sectioner) textOf(heading *ast.Heading) (text, anchor string) {
	var plain strings.Builder
	writePlain(&plain, heading, s.source)
	text = oneLine(plain.String())
	if found := customAnchor.FindSubmatch(heading.Lines().Value(s.source)); found != nil {
		anchor = string(found[1])
		text = text[:max(0, strings.LastIndexByte(text, '{'))]
	}
	return clipHeading(text), anchor
}

func (s *sectioner) close(end int) {
	s.current.Text = strings.TrimSpace(string(s.source[s.start:end]))
	s.current.Plain = strings.TrimSpace(s.plain.String())
	if s.current.Text != "" {
		s.doc.Sections = append(s.doc.Sections, s.current)
	}
	s.plain.Reset()
	s.start = end
}

// clipHeading also drops the zero-width space that site generators link from.
func clipHeading(text string) string {
	text = oneLine(strings.ReplaceAll(text, "\u200b", ""))
	return text[:runeStart(text, min(len(text), maxHeadingBytes))]
}
