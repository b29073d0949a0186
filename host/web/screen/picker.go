package screen

import (
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"cellarer/host/value"
	"cellarer/sdk/abi"
)

const (
	// mostChoices is how many entities a picker offers at once.
	mostChoices = 20
	// mostCandidates is how many matches it chooses them from.
	mostCandidates = 100
)

// Picker is a control that finds an entity of a type and holds its id.
type Picker struct {
	// ID is the element's that a label is for, and Name the field's.
	ID, Name string
	// Form is the id of the form that the field belongs to, if it does not stand in it.
	Form string
	Type string
	// Value is the id of the entity that is chosen, and Label what that is called.
	Value, Label string
	// DescribedBy lists the ids of its hint and its error.
	DescribedBy       string
	Required, Invalid bool
}

// Picker draws a picker.
func (v *Visit) Picker(p Picker) (template.HTML, error) {
	if p.Value != "" {
		p.Label = Title(p.Value, p.Label)
	}
	data := struct {
		Picker
		Choices, Entity string
	}{Picker: p, Choices: v.TypePath(p.Type) + "/choices"}
	if p.Value != "" {
		data.Entity = v.EntityPath(p.Type, p.Value)
	}
	return v.HTML(Bundle, "picker.html", data)
}

type choice struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	URL   string `json:"url"`
}

// choices is the answer to a picker.
type choices struct {
	Choices []choice `json:"choices"`
	More    bool     `json:"more"`
	// Early says that the words have not been looked for, and asks for a second request with `words`.
	Early bool `json:"early,omitempty"`
}

// serveChoices answers a picker with the entity that has the text as its id, and
// the first that have its words. Those can take a scan to find, so an entity
// that its key has found is sent ahead of them.
func (v *Visit) serveChoices() error {
	t, err := v.Type(v.Name("type"))
	if err != nil {
		return err
	}
	text := strings.TrimSpace(v.Query("q"))
	found, err := v.withID(t.Name, strings.TrimPrefix(text, "#"))
	if err != nil {
		return err
	}
	searches := text == "" || t.Searchable && len(value.Words(text)) > 0
	answer := choices{Choices: []choice{}, Early: searches && found != nil && v.Query("words") == ""}
	if searches && !answer.Early {
		matches, err := v.withWords(t.Name, text)
		if err != nil {
			return err
		}
		found = append(found, slices.DeleteFunc(matches, func(row Row) bool { return found != nil && row.ID() == found[0].ID() })...)
	}
	answer.More = len(found) > mostChoices
	for _, row := range found[:min(len(found), mostChoices)] {
		answer.Choices = append(answer.Choices, choice{row.ID(), row.Title(), v.Link(v.EntityPath(t.Name, row.ID()))})
	}
	return v.JSON(http.StatusOK, answer)
}

// withID returns the entity that has an id, or nil.
func (v *Visit) withID(typeName, id string) ([]Row, error) {
	if id == "" {
		return nil, nil
	}
	exact, err := Ask[struct{ Entity Row }](v, "get_entity", abi.Get{Type: typeName, ID: id, Props: []string{v.LabelProp()}})
	switch {
	case err == nil:
		return []Row{exact.Entity}, nil
	case HasCode(err, abi.CodeNotFound, abi.CodeInvalid):
		return nil, nil
	}
	return nil, err
}

// withWords returns the first matches, those with the words in their labels on
// top. The source neither counts nor sorts, so it stops as soon as it has enough.
func (v *Visit) withWords(typeName, text string) ([]Row, error) {
	found, err := v.Search(abi.Search{Type: typeName, Query: text, Props: []string{v.LabelProp()}, Limit: new(mostCandidates), Count: new(false)})
	if err != nil {
		return nil, err
	}
	words := value.Words(text)
	rank := func(row Row) int {
		if value.HasWords(row.Title(), words) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found.Entities, func(a, b Row) int { return rank(a) - rank(b) })
	return found.Entities, nil
}

// HasCode reports whether an error is a refusal with one of the codes.
func HasCode(err error, codes ...abi.Code) bool {
	refusal, ok := errors.AsType[*abi.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}
