package knowledge

import (
	"iter"
	"strings"
	"unicode/utf8"

	"cellarer/knowledge-index/internal/analysis"
)

const (
	// maxPassageBytes is the most text that is ranked as one.
	maxPassageBytes = 4000
	// headWeight is how often a word of the title or a heading counts.
	headWeight = 2
)

// passage is the unit of ranking: a section, or a piece of a long one.
type passage struct {
	title, section, text string
	// head holds the terms of the title and all headings, label those of the
	// section's own heading.
	head, label, body []analysis.Term
}

func passagesOf(doc *Document, analyzer *analysis.Analyzer) iter.Seq[passage] {
	return func(yield func(passage) bool) {
		for i, name := range doc.Outline() {
			section := doc.Sections[i]
			// A heading with nothing but subsections is found through them.
			if section.Plain == "" && doc.End(i) > i+1 {
				continue
			}
			head := analyzer.Terms(doc.Title + "\n" + strings.Join(section.Headings, "\n"))
			label := head
			if depth := len(section.Headings); depth > 0 {
				label = analyzer.Terms(section.Headings[depth-1])
			}
			for _, text := range Split(section.Plain, maxPassageBytes) {
				if !yield(passage{title: doc.Title, section: name, text: text, head: head, label: label, body: analyzer.Terms(text)}) {
					return
				}
			}
		}
	}
}

// Split cuts text into pieces of about equal size and at most limit bytes,
// between paragraphs, lines, sentences or words where it can. Joined, they are
// the text again. The limit must be 16 or more.
func Split(text string, limit int) []string {
	var pieces []string
	for len(text) > limit {
		count := (len(text) + limit - 1) / limit
		end := cutPoint(text, min(limit, len(text)/count*5/4))
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

func cutPoint(text string, limit int) int {
	for _, boundary := range []string{"\n\n", "\n", ". ", " "} {
		if at := strings.LastIndex(text[limit/2:limit], boundary); at >= 0 {
			return limit/2 + at + len(boundary)
		}
	}
	return runeStart(text, limit)
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, at int) int {
	for steps := 1; steps < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); steps++ {
		at--
	}
	return at
}
