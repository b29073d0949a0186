package entities

import (
	"encoding/json"
	"maps"
	"slices"

	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// maxLanguages bounds those of one multilingual text.
const maxLanguages = 100

// texts takes a multilingual text, or a plain one for the default language. An
// empty text stands for a language to remove, until [withLanguages] has done so.
func (a acceptor) texts(given any) (value.Value, *abi.Error) {
	const cure = `give texts by language, as in {"en": "Chair", "cs": "Židle"}`
	byLanguage, ok := given.(map[string]any)
	if !ok {
		byLanguage = map[string]any{model.DefaultLanguage: given}
	}
	plain := *a.Property
	plain.Type, plain.Design = model.Type{Kind: model.Text}, &model.PropertyDesign{}
	texts := map[string]string{}
	for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
		if !model.IsLanguage(language) {
			return a.refuse(cure, "is multilingual, and '%.40s' is no language", language)
		}
		text, err := acceptor{Property: &plain, dialect: a.dialect}.accept(byLanguage[language])
		if err != nil {
			return text, err
		}
		texts[language] = text.Text
	}
	return spellTexts(texts), nil
}

// spellTexts writes the languages in order, so that equal texts are stored alike.
func spellTexts(texts map[string]string) value.Value {
	text := []byte{'{'}
	for i, language := range slices.Sorted(maps.Keys(texts)) {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendStored(append(appendStored(text, value.Text(language)), ':'), value.Text(texts[language]))
	}
	return value.Text(string(append(text, '}')))
}

func textsIn(v value.Value) map[string]string {
	var texts map[string]string
	if _ = json.Unmarshal([]byte(v.Text), &texts); texts == nil { // what is no text by language is replaced
		return map[string]string{}
	}
	return texts
}

// withLanguages lays the languages that were given over those that are stored.
func withLanguages(f field, old value.Value) (value.Value, *abi.Error) {
	texts, given := textsIn(old), textsIn(f.value)
	for _, language := range slices.Sorted(maps.Keys(given)) {
		if given[language] == "" {
			delete(texts, language)
			continue
		}
		text, err := richtext.Restore(given[language], texts[language])
		if err != nil {
			return value.Value{}, invalid(err.Hint, "`%s` in %s: %s", f.property.Name, language, err.Message)
		}
		texts[language] = text
	}
	switch {
	case len(texts) == 0:
		return value.Value{}, nil
	case len(texts) > maxLanguages:
		return value.Value{}, abi.Errorf(abi.CodeLimit, "`%s` holds %d languages at most", f.property.Name, maxLanguages)
	case maps.Equal(texts, textsIn(old)):
		return old, nil
	}
	return spellTexts(texts), nil
}

// inDefaultLanguage takes the result of an expression in `set`, which is of one
// language, even if it is null. The stored text keeps its others.
func inDefaultLanguage(f field, stored image) (value.Value, error) {
	if f.value.IsNull() {
		f.value = spellTexts(map[string]string{model.DefaultLanguage: ""})
	}
	whole, err := withImages(image{f}, stored)
	if err != nil {
		return value.Value{}, err
	}
	return whole[0].value, nil
}

// withoutReplaced drops the stored languages that are given anew with no placeholder, and so their images.
func withoutReplaced(stored, given value.Value) value.Value {
	texts := textsIn(stored)
	for language, text := range textsIn(given) {
		if !richtext.HasPlaceholder(text) {
			delete(texts, language)
		}
	}
	return spellTexts(texts)
}
