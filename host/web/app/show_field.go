package app

import (
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/web/screen"
)

// formID is the element that the inputs belong to. They do not stand in it, since a grid among them has forms of its own.
const formID = "entity"

// control is one element that a person types into or chooses in.
type control struct {
	Field *field
	// Label names an element that has no <label> of its own.
	ID, Name, Text, Label, Language string
	Changed                         bool
	// HTML is a picker, or the content of a rich text.
	HTML template.HTML
}

// inputView is an input with its controls: one, or one for each item of a list and a blank for a new item.
type inputView struct {
	*input

	Controls []control
	Blank    *control
	Options  []option
}

type option struct {
	apps.Choice

	Chosen bool
}

func (f *field) isWide() bool {
	return f.Widget == areaWidget || f.Type == model.RichTextType || f.Type == model.JSONType || f.Multilingual
}

// IsGroup reports whether the field has several controls, which a legend names.
func (f *field) IsGroup() bool { return f.Inputs != nil && (f.List || f.Multilingual) }

// DescribedBy lists the elements that say more about the field.
func (f *field) DescribedBy() string {
	var ids []string
	if f.Error != "" {
		ids = append(ids, f.ID+"-error")
	}
	if f.Hint != "" {
		ids = append(ids, f.ID+"-hint")
	}
	return strings.Join(ids, " ")
}

func (e *editor) drawField(f *field) (_ template.HTML, err error) {
	labels, err := e.referenceLabels(f)
	if err != nil {
		return "", err
	}
	if f.Inputs == nil || f.Widget == fileWidget {
		if f.Shown, err = e.drawValue(f, labels); err != nil {
			return "", err
		}
	}
	inputs := make([]inputView, len(f.Inputs))
	for i, in := range f.Inputs {
		if inputs[i], err = e.drawInput(f, in, labels); err != nil {
			return "", err
		}
	}
	return e.HTML(Bundle, "field.html", struct {
		*field
		Views []inputView
	}{f, inputs})
}

func (e *editor) drawInput(f *field, in *input, labels map[string]string) (view inputView, err error) {
	view = inputView{input: in, Options: options(f, in.Texts)}
	texts, repeats := in.Texts, f.List && f.Widget != checkboxesWidget
	if repeats || len(texts) == 0 {
		texts = append(slices.Clone(texts), "")
	}
	for i, text := range texts {
		c := control{Field: f, ID: in.ID, Name: in.Name, Text: text, Language: in.Language, Changed: in.Changed}
		if f.List {
			c.ID, c.Label = in.ID+"-"+strconv.Itoa(i), f.Caption
		}
		switch f.Widget {
		case richWidget:
			c.HTML = template.HTML(screen.Sanitize(text))
		case pickerWidget:
			c.HTML, err = e.Picker(screen.Picker{
				ID: c.ID, Name: c.Name, Form: formID, Type: f.References, Value: text, Label: labels[text],
				DescribedBy: f.DescribedBy(), Required: f.Needed, Invalid: f.Error != "",
			})
		}
		if err != nil {
			return view, err
		}
		if repeats && i == len(texts)-1 {
			view.Blank = &c
		} else {
			view.Controls = append(view.Controls, c)
		}
	}
	return view, nil
}

// options include a value that is no choice any more, so that it is not lost unawares.
func options(f *field, chosen []string) (all []option) {
	for _, choice := range f.Choices {
		all = append(all, option{choice, slices.Contains(chosen, choice.Value)})
	}
	for _, text := range chosen {
		if f.Type == model.ChoiceType && !slices.ContainsFunc(all, func(o option) bool { return o.Value == text }) {
			all = append(all, option{apps.Choice{Value: text, Label: text}, true})
		}
	}
	return all
}

// current returns the value that a field without inputs shows.
func (e *editor) current(p *apps.Property) []byte {
	if given := e.given[p.Name]; given != nil {
		return given
	}
	return e.stored(p)
}

// labelsIn returns what the entities are called that a field's stored value refers to, by their ids.
func (e *editor) labelsIn(f *field) map[string]string {
	labels := map[string]string{}
	if e.entity == nil || e.entity.Labels == nil {
		return labels
	}
	told, isList := e.entity.Labels[f.Name].([]any)
	if !isList {
		told = []any{e.entity.Labels[f.Name]}
	}
	for i, item := range itemsOf(f.Property, e.stored(f.Property)) {
		if i < len(told) {
			labels[screen.Spell(decoded(item))] = screen.Spell(told[i])
		}
	}
	return labels
}

// referenceLabels adds the labels of the entities that have been chosen, but not yet saved.
func (e *editor) referenceLabels(f *field) (map[string]string, error) {
	if f.References == "" {
		return nil, nil
	}
	labels := e.labelsIn(f)
	var ids []string
	for _, item := range itemsOf(f.Property, e.current(f.Property)) {
		ids = append(ids, screen.Spell(decoded(item)))
	}
	for _, in := range f.Inputs {
		ids = append(ids, in.Texts...)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { _, known := labels[id]; return known || id == expr.Mask })
	more, err := e.Titles(f.References, ids)
	maps.Copy(labels, more)
	return labels, err
}

// drawValue shows a value whole, to be read.
func (e *editor) drawValue(f *field, labels map[string]string) (template.HTML, error) {
	var shown []template.HTML
	for _, item := range itemsOf(f.Property, e.current(f.Property)) {
		var html template.HTML
		var err error
		switch given := decoded(item); {
		case given == expr.Mask:
			html = e.Cell(f.Property, given)
		case f.References != "":
			html = e.Reference(f.References, given, labels[screen.Spell(given)])
		case f.Type == model.FileType || f.Type == model.BinaryType && item[0] == '{':
			html, err = e.HTML(Bundle, "file", e.fileOf(f, item))
		case f.Type == model.JSONType:
			html, err = e.HTML(Bundle, "document", e.textOf(&field{Widget: jsonWidget}, item))
		case f.Type == model.RichTextType:
			html = e.RichText(e.Text(&apps.Property{Type: model.TextType, Multilingual: f.Multilingual}, given))
		case f.Type == model.TextType || f.Type == model.AnyType:
			html = template.HTML(`<span class="lines">` + template.HTMLEscapeString(e.Text(f.Property, given)) + `</span>`)
		default:
			html = e.Cell(f.Property, given)
		}
		if err != nil {
			return "", err
		}
		shown = append(shown, html)
	}
	if shown == nil && f.Inputs != nil {
		return "", nil
	}
	return e.HTML(Bundle, "value", struct {
		Items []template.HTML
		// Parted says that the items need a line between them.
		Parted bool
	}{shown, f.List && f.Type != model.ChoiceType})
}
