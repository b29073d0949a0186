package app

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"cellarer/host/apps"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/host/web/screen"
)

// widget is the kind of input that edits a value, or each item of a list.
type widget string

const (
	lineWidget       widget = "text"
	areaWidget       widget = "area"
	richWidget       widget = "rich"
	numberWidget     widget = "number"
	checkboxWidget   widget = "checkbox"
	dateWidget       widget = "date"
	dateTimeWidget   widget = "datetime-local"
	instantWidget    widget = "instant"
	selectWidget     widget = "select"
	checkboxesWidget widget = "checkboxes"
	pickerWidget     widget = "picker"
	fileWidget       widget = "file"
	jsonWidget       widget = "json"
)

// longestLine is the longest text that a single line shows well.
const longestLine = 100

// proseWords end the names of properties that hold more than a line.
var proseWords = []string{"note", "notes", "description", "comment", "comments", "body", "content", "message", "summary", "remarks", "bio", "details"}

// isEditable is false for a list of lists, and one with gaps, which no row of inputs could give back.
func isEditable(p *apps.Property, stored json.RawMessage) bool {
	return !p.List || !slices.ContainsFunc(itemsOf(p, stored), func(item json.RawMessage) bool {
		return string(item) == "null" || item[0] == '[' && p.Type != model.JSONType
	})
}

func itemsOf(p *apps.Property, raw json.RawMessage) (items []json.RawMessage) {
	if raw == nil || string(raw) == "null" || p.List && json.Unmarshal(raw, &items) == nil {
		return items
	}
	return []json.RawMessage{raw}
}

// widgetOf also looks at the value: SQLite lets any column hold anything, and an input must not drop what it cannot show.
func widgetOf(p *apps.Property, stored json.RawMessage) widget {
	anyItem := func(passes func(text string) bool) bool {
		return slices.ContainsFunc(itemsOf(p, stored), func(item json.RawMessage) bool { return passes(screen.Spell(decoded(item))) })
	}
	switch p.Type {
	case model.RichTextType:
		return richWidget
	case model.JSONType:
		return jsonWidget
	case model.FileType:
		return fileWidget
	case model.ReferenceType:
		return pickerWidget
	case model.ChoiceType:
		if p.List {
			return checkboxesWidget
		}
		return selectWidget
	}
	words := model.NameWords(p.Name)
	switch isTime := p.Type == model.DateType || p.Type == model.DateTimeType; {
	case anyItem(func(text string) bool { return strings.ContainsAny(text, "\r\n") }):
		return areaWidget
	case p.Type == model.BinaryType && !p.Key && !p.List && !bytes.HasPrefix(stored, []byte(`"`)):
		return fileWidget
	case p.Type == model.BooleanType && !p.List:
		return checkboxWidget
	case p.Type == model.IntegerType || p.Type == model.DecimalType || p.Type == model.FloatType:
		return numberWidget
	case isTime && anyItem(func(text string) bool { return !fitsPicker(p, text) }):
		return lineWidget
	case p.Type == model.DateType:
		return dateWidget
	case isTime && (p.Zoned || anyItem(func(text string) bool { moment, _ := value.ParseMoment(text); return moment.HasZone })):
		return instantWidget
	case isTime:
		return dateTimeWidget
	case p.Type == model.TextType && !p.List && len(words) > 0 && slices.Contains(proseWords, words[len(words)-1]),
		anyItem(func(text string) bool { return len(text) > longestLine }):
		return areaWidget
	}
	return lineWidget
}

func fitsPicker(p *apps.Property, text string) bool {
	moment, ok := value.ParseMoment(text)
	return ok && (p.Type != model.DateType || !moment.HasClock)
}

// textsOf spells a value as its widget holds it, which is how a browser sends it back untouched.
func (e *editor) textsOf(f *field, raw json.RawMessage) (texts []string) {
	if f.Widget == fileWidget || f.Masked && decoded(raw) == expr.Mask {
		return nil
	}
	for _, item := range itemsOf(f.Property, raw) {
		texts = append(texts, e.textOf(f, item))
	}
	return tidy(texts)
}

func (e *editor) textOf(f *field, raw json.RawMessage) string {
	text := screen.Spell(decoded(raw))
	switch f.Widget {
	case jsonWidget:
		var indented bytes.Buffer
		_ = json.Indent(&indented, raw, "", "  ") // it is valid
		return indented.String()
	case richWidget:
		return screen.Sanitize(text)
	case numberWidget:
		return e.Text(f.Property, decoded(raw))
	case checkboxWidget:
		if truth, _ := value.Text(text).Truth(); truth {
			return "true"
		}
		return ""
	case dateWidget, dateTimeWidget, instantWidget:
		moment, ok := value.ParseMoment(text)
		if !ok {
			return text
		}
		at := time.UnixMicro(moment.Micros).UTC()
		if f.Widget == dateWidget {
			return at.Format(time.DateOnly)
		}
		return strings.TrimSuffix(at.Format("2006-01-02T15:04:05"), ":00")
	}
	return text
}

// browserSpelling undoes what HTML and forms do to a text on its way there and back.
var browserSpelling = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

func tidy(texts []string) (kept []string) {
	for _, text := range texts {
		if text != "" {
			kept = append(kept, browserSpelling.Replace(text))
		}
	}
	return kept
}
