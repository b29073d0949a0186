package entities

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cellarer/host/model"
	"cellarer/host/plaintext"
)

// The bytes of a label and of a description that a result shows.
const (
	longestLabel       = 200
	longestDescription = 1000
)

// Wording is what a type or a property is called. The first two are in the
// default language; the others are there if any other has been given.
type Wording struct {
	Label        string      `json:"label"`
	Description  string      `json:"description,omitempty"`
	Labels       model.Label `json:"labels,omitempty"`
	Descriptions model.Label `json:"descriptions,omitempty"`
}

// wordingOf falls back on the name, and on the source's own comment.
func wordingOf(name, comment string, e *model.Element, room int) Wording {
	return Wording{
		Label:       plaintext.Clip(cmp.Or(e.Label[model.DefaultLanguage], model.Humanize(name)), longestLabel),
		Description: plaintext.Clip(e.Description.In(model.DefaultLanguage, comment), room),
		Labels:      translations(e.Label, longestLabel), Descriptions: translations(e.Description, room),
	}
}

func translations(label model.Label, room int) model.Label {
	if _, has := label[model.DefaultLanguage]; len(label) == 0 || has && len(label) == 1 {
		return nil
	}
	all := make(model.Label, len(label))
	for language, text := range label {
		all[language] = plaintext.Clip(text, room)
	}
	return all
}

// inAllLanguages spells a label as ` [cs: Cena; en: Price]`, or is empty.
func inAllLanguages(label model.Label) string {
	if len(label) == 0 {
		return ""
	}
	var parts []string
	for _, language := range slices.Sorted(maps.Keys(label)) {
		parts = append(parts, language+": "+plaintext.Clip(label[language], longestLabel))
	}
	return " [" + strings.Join(parts, "; ") + "]"
}

// allWords joins the texts of an element, to look for words in.
func allWords(e *model.Element) string {
	return strings.Join(slices.AppendSeq(slices.Collect(maps.Values(e.Label)), maps.Values(e.Description)), " ")
}
