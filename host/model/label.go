package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// DefaultLanguage is the language of a text that names none.
const DefaultLanguage = "en"

// Label is a text for people, by language. In JSON, a plain string stands for
// the text in [DefaultLanguage].
type Label map[string]string

// UnmarshalJSON reads an object or a string.
func (l *Label) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*map[string]string)(l))
	}
	if *l = nil; text != "" {
		*l = Label{DefaultLanguage: text}
	}
	return nil
}

// In returns the text in a language, or else in the default one, or else in
// the first that it has, or else otherwise.
func (l Label) In(language, otherwise string) string {
	if text := cmp.Or(l[language], l[DefaultLanguage]); text != "" || len(l) == 0 {
		return cmp.Or(text, otherwise)
	}
	return cmp.Or(l[slices.Min(slices.Collect(maps.Keys(l)))], otherwise)
}
