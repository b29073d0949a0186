package app

import (
	"net/url"
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/value"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
	"cellarer/sdk/abi"
)

const (
	// hitsOfType keeps a type with many matches from hiding the others.
	hitsOfType = 5
	// excerptWords is how many words stand on each side of the one that was found.
	excerptWords = 8
)

type searchPage struct {
	Query   string
	Places  []tile
	Results []*result
}

// result is the first matches in one type.
type result struct {
	Label, All, Problem string
	Count               int
	Hits                []hit
}

// hit has an excerpt from the property that matched, unless that is the title.
type hit struct{ Title, Number, Path, Property, Excerpt string }

func serveSearch(v *screen.Visit) error {
	navigation, err := v.Navigation()
	if err != nil {
		return err
	}
	data := &searchPage{Query: strings.TrimSpace(v.Query("q"))}
	if words := value.Words(data.Query); len(words) > 0 {
		if err := data.search(v, navigation.Entries, words); err != nil {
			return err
		}
	}
	return v.Show(Bundle, page.View{Template: "search.html", Title: v.T("Search"), Data: data}, page.Link{Label: v.T("Search")})
}

func (s *searchPage) search(v *screen.Visit, entries []*apps.Entry, words []string) error {
	for _, entry := range entries {
		if entry.Entries == nil && value.HasWords(entry.Label, words) {
			s.Places = append(s.Places, tileOf(v, entry))
		}
		if entry.Kind == apps.TypeEntry {
			if err := s.searchType(v, entry, words); err != nil {
				return err
			}
		}
		if err := s.search(v, entry.Entries, words); err != nil {
			return err
		}
	}
	return nil
}

func (s *searchPage) searchType(v *screen.Visit, entry *apps.Entry, words []string) error {
	t, err := v.Type(entry.Name)
	if err != nil || !t.Searchable || !t.CanRead {
		return err
	}
	r := &result{Label: t.Label, All: v.TypePath(t.Name) + "?" + url.Values{"q": {s.Query}}.Encode()}
	found, err := v.Search(abi.Search{Type: t.Name, Query: s.Query, Props: []string{v.LabelProp(), "*"}, Limit: new(hitsOfType)})
	if screen.HasCode(err, abi.CodeTimeout, abi.CodeUnavailable) {
		r.Problem, s.Results = v.T("This could not be searched."), append(s.Results, r)
		return nil
	}
	if err != nil || found.Count == 0 {
		return err
	}
	for _, row := range found.Entities {
		h := hit{Title: row.Title(), Number: numberOf(row.ID(), row.Title()), Path: v.EntityPath(t.Name, row.ID())}
		h.Property, h.Excerpt = excerpt(v, t, row, slices.DeleteFunc(slices.Clone(words), func(word string) bool { return value.HasWord(h.Title, word) }))
		r.Hits = append(r.Hits, h)
	}
	r.Count, s.Results = found.Count, append(s.Results, r)
	return nil
}

// excerpt finds the first of the words in an entity's texts.
func excerpt(v *screen.Visit, t *apps.Type, row screen.Row, words []string) (property, text string) {
	for _, p := range t.Properties {
		if len(words) == 0 || !slices.Contains([]model.PropertyType{model.TextType, model.RichTextType, model.ChoiceType, model.AnyType}, p.Type) {
			continue
		}
		all := strings.Fields(v.Text(p, row[p.Name]))
		if at := slices.IndexFunc(all, func(part string) bool { return value.HasWord(part, words[0]) }); at >= 0 {
			from, to := max(at-excerptWords, 0), min(at+excerptWords+1, len(all))
			return p.Label, strings.Repeat("…", min(from, 1)) + plaintext.Shorten(strings.Join(all[from:to], " "), 300) + strings.Repeat("…", min(len(all)-to, 1))
		}
	}
	return "", ""
}
