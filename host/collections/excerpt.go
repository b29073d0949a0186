package collections

import (
	"strings"

	"cellarer/host/suggest"
	knowledge "cellarer/knowledge-index"
	"cellarer/sdk/abi"
)

// Excerpt is the result of get_doc with a path.
type Excerpt struct {
	PageName
	Section string `json:"section,omitempty"`
	Text    string `json:"text"`
	Paging
	// Outline comes with the first part of a long text. Where it is itself too
	// long it loses its deepest levels, and then its end.
	Outline []OutlineEntry `json:"outline,omitempty"`
}

// OutlineEntry says in which part a section starts.
type OutlineEntry struct {
	Section string `json:"section"`
	Part    int    `json:"part"`
}

// piece is a section's text, or some of a long one's.
type piece struct {
	Text string
	// opens is the position of the section that starts here, or -1.
	opens int
}

func excerptOf(collection string, doc *knowledge.Document, section string, part int) (*Excerpt, error) {
	excerpt := &Excerpt{PageName: PageName{Collection: collection, Path: doc.Path, Title: doc.Title}}
	names := doc.Outline()
	from, to := 0, len(doc.Sections)
	if section != "" {
		var ok bool
		if from, ok = doc.Find(section); !ok {
			return nil, noSection(doc, section)
		}
		excerpt.Section, to = names[from], doc.End(from)
	}
	parts := pack(piecesOf(doc, from, to), textBytes)
	pieces, paging, err := choosePart(parts, part)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.Text)
	}
	excerpt.Text, excerpt.Paging = text.String(), paging
	if paging.Part == 1 {
		excerpt.Outline = outlineOf(doc, names, parts)
	}
	return excerpt, nil
}

func noSection(doc *knowledge.Document, section string) error {
	names := doc.Outline()
	err := abi.Errorf(abi.CodeNotFound, "no section `%.200s` in %s", section, doc.Path).
		WithHint("its sections are: %.2000s", strings.Join(names, "; "))
	return suggest.For(err, section, names)
}

func piecesOf(doc *knowledge.Document, from, to int) []piece {
	var pieces []piece
	for position := from; position < to; position++ {
		text, opens := doc.Sections[position].Text+"\n", position
		if position+1 < to {
			text += "\n"
		}
		for _, text := range knowledge.Split(text, pieceBytes) {
			pieces, opens = append(pieces, piece{Text: text, opens: opens}), -1
		}
	}
	return pieces
}

func outlineOf(doc *knowledge.Document, names []string, parts [][]piece) []OutlineEntry {
	const deepestHeading = 6
	for depth := deepestHeading; ; depth-- {
		var entries []OutlineEntry
		for i, pieces := range parts {
			for _, p := range pieces {
				if p.opens >= 0 && len(doc.Sections[p.opens].Headings) <= depth {
					entries = append(entries, OutlineEntry{Section: names[p.opens], Part: i + 1})
				}
			}
		}
		if groups := pack(entries, outlineBytes); len(groups) == 1 || depth == 1 {
			return groups[0]
		}
	}
}
