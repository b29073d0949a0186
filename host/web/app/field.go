package app

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/model"
	"cellarer/host/web/page"
)

// field shows one property, and edits it if it has inputs.
type field struct {
	*apps.Property

	ID, Caption, Hint, Error string
	Widget                   widget
	// Inputs are one for each language of a multilingual text, and otherwise one.
	Inputs []*input
	// Needed says that the field cannot be left empty.
	Needed bool
	// Shown is the value where no input shows it.
	Shown template.HTML
}

// input holds a value as the texts that a browser sends for it, empty ones left out.
type input struct {
	ID, Name, Language, LanguageName string
	Texts                            []string
	// Was goes to the browser and back. It has the fingerprints of the stored
	// value's texts, which tells whether the person changed them, and of that
	// value itself, which tells whether somebody else did.
	Was string
	// Changed says that Texts are not those of the stored value.
	Changed bool

	stored      json.RawMessage
	storedTexts []string
	// posted says that the form had this input, and value is what its texts mean.
	posted bool
	value  any
}

// addField returns nil for a field that a new entity has no use for.
func (e *editor) addField(c *apps.Control, locked bool) *field {
	p := e.t.Property(c.Property)
	f := &field{Property: p, ID: "field-" + idPart(p.Name), Caption: cmp.Or(c.Label, p.Label), Hint: cmp.Or(c.Description, p.Description)}
	f.Widget = widgetOf(p, e.stored(p))
	twins := slices.DeleteFunc(slices.Clone(e.fields), func(other *field) bool { return other.Property != p })
	if len(twins) > 0 {
		f.ID += "--" + strconv.Itoa(len(twins))
	}
	if !locked && e.maySet(p) && isEditable(p, e.stored(p)) && !slices.ContainsFunc(twins, func(twin *field) bool { return twin.Inputs != nil }) {
		f.Needed = p.Required && (e.entity != nil || !p.Automatic || p.Default != nil) && p.Type != model.BooleanType && (!p.Masked || e.entity == nil)
		f.Inputs = e.inputs(f)
	} else if e.entity == nil && e.given[p.Name] == nil && p.Default == nil {
		return nil
	}
	e.fields = append(e.fields, f)
	return f
}

// idPart spells a name so that it fits into an element's id, and no two alike.
func idPart(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "-", "%2D") }

func (e *editor) inputs(f *field) []*input {
	name, stored, given := "f."+url.QueryEscape(f.Name), e.stored(f.Property), e.given[f.Name]
	if !f.Multilingual {
		return []*input{e.newInput(f, &input{ID: f.ID, Name: name, stored: stored}, given)}
	}
	var inputs []*input
	storedIn, givenIn := byLanguage(stored), byLanguage(given)
	for _, language := range e.languages(storedIn) {
		in := &input{ID: f.ID + "-" + idPart(language.Lang), Name: name + ":" + url.QueryEscape(language.Lang), Language: language.Lang, LanguageName: language.Name, stored: storedIn[language.Lang]}
		inputs = append(inputs, e.newInput(f, in, givenIn[language.Lang]))
	}
	return inputs
}

func (e *editor) newInput(f *field, in *input, given json.RawMessage) *input {
	in.storedTexts = e.textsOf(f, in.stored)
	in.Texts, in.Was = in.storedTexts, f.fingerprint(in.storedTexts)+"."+fingerprint(in.stored)
	if given != nil {
		in.Texts, in.Changed = e.textsOf(f, given), true
	}
	return in
}

// byLanguage takes a multilingual value apart.
func byLanguage(raw json.RawMessage) (texts values) {
	if json.Unmarshal(raw, &texts) != nil && raw != nil {
		return values{model.DefaultLanguage: raw}
	}
	return texts
}

// languages are the person's, the site's others, and any other that the value has.
func (e *editor) languages(texts values) []page.Language {
	others := slices.DeleteFunc(page.Languages(), func(l page.Language) bool { return l.Lang == e.Lang })
	languages := append([]page.Language{e.Language}, others...)
	for _, code := range slices.Sorted(maps.Keys(texts)) {
		if !slices.ContainsFunc(languages, func(l page.Language) bool { return l.Lang == code }) {
			languages = append(languages, page.Language{Lang: code, Name: code})
		}
	}
	return languages
}

func (f *field) fingerprint(texts []string) string {
	if f.Widget == checkboxesWidget { // they are sent in the order of the choices
		texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	}
	return fingerprint([]byte(strings.Join(texts, "\x00")))
}

func fingerprint(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}
