package knowledge

import (
	"fmt"
	"strings"
	"unicode"
)

// pathSeparator joins the headings in a section's name.
const pathSeparator = " > "

// Document is one page, cut into sections.
type Document struct {
	// Path identifies the page in its index.
	Path     string
	Title    string
	Sections []Section
}

// Section is a heading with the text up to the next heading of any level.
type Section struct {
	// Headings leads from the outermost heading below the title to this
	// section's own. It is empty for the text that opens the page.
	Headings []string `json:",omitempty"`
	// Anchor is the heading's id, where the author chose one.
	Anchor string `json:",omitempty"`
	// Text is the section as Markdown, heading included.
	Text string `json:",omitempty"`
	// Plain is what is searched: the text without its heading and markup.
	// Document leaves it out.
	Plain string `json:"-"`
}

// Outline returns the name of each section: its headings joined by " > ", or
// the title for the opening text. A name that recurs is numbered: "Usage (2)".
func (d *Document) Outline() []string {
	names := make([]string, len(d.Sections))
	uses := make(map[string]int, len(names))
	for i, section := range d.Sections {
		base := d.Title
		if len(section.Headings) > 0 {
			base = strings.Join(section.Headings, pathSeparator)
		}
		name := base
		for uses[name] > 0 {
			uses[base]++
			name = fmt.Sprintf("%s (%d)", base, uses[base])
		}
		uses[name]++
		names[i] = name
	}
	return names
}

// Find returns the position of the section that a name from Outline stands
// for. Failing that, it takes the first section with such an anchor, or whose
// last headings have the name's letters and digits.
func (d *Document) Find(name string) (position int, ok bool) {
	outline := d.Outline()
	anchor, wanted := strings.TrimPrefix(name, "#"), lettersOf(name)
	for _, matches := range []func(int) bool{
		func(i int) bool { return outline[i] == name },
		func(i int) bool { return anchor != "" && d.Sections[i].Anchor == anchor },
		func(i int) bool { return strings.HasSuffix(outline[i], pathSeparator+name) },
		func(i int) bool { return wanted != "" && endsIn(d.Title+pathSeparator+outline[i], wanted) },
	} {
		for i := range outline {
			if matches(i) {
				return i, true
			}
		}
	}
	return 0, false
}

func endsIn(name, letters string) bool {
	for more := true; more; _, name, more = strings.Cut(name, pathSeparator) {
		if lettersOf(name) == letters {
			return true
		}
	}
	return false
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// End returns the position after the last subsection of the section at position.
func (d *Document) End(position int) int {
	depth, end := len(d.Sections[position].Headings), position+1
	for depth > 0 && end < len(d.Sections) && len(d.Sections[end].Headings) > depth {
		end++
	}
	return end
}
