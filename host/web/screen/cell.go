package screen

import (
	"cmp"
	"encoding/json"
	"html"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cellarer/host/apps"
	"cellarer/host/exactjson"
	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/plaintext"
	"cellarer/host/value"
)

const (
	// longestCell is how many characters of a text a cell shows.
	longestCell = 200
	// choiceTones is how many colours the styles have for choices.
	choiceTones = 8
	maskText    = "••••••"
)

// Spell returns a value as the gate takes it back, in no language.
func Spell(given any) string {
	switch given := given.(type) {
	case nil:
		return ""
	case string:
		return given
	case json.Number:
		return string(given)
	}
	return string(exactjson.Encode(given))
}

// Items returns those of a list, none for null, and any other value as the only one.
func Items(given any) []any {
	if items, isList := given.([]any); isList || given == nil {
		return items
	}
	return []any{given}
}

// IsNumber reports whether a property's values are quantities, which stand at the right of a column.
func IsNumber(p *apps.Property) bool {
	return p != nil && !p.List && (p.Type == model.IntegerType || p.Type == model.DecimalType || p.Type == model.FloatType)
}

// Text returns a value as plain text in the person's language. With no
// property, the value alone decides.
func (v *Visit) Text(p *apps.Property, given any) string {
	if p == nil {
		p = &apps.Property{}
	}
	if p.Type == model.JSONType && given != nil && given != expr.Mask {
		return Spell(given)
	}
	switch given := given.(type) {
	case nil:
		return ""
	case bool:
		if given {
			return v.T("Yes")
		}
		return v.T("No")
	case []any:
		items := make([]string, len(given))
		for i, item := range given {
			items[i] = v.Text(p, item)
		}
		return strings.Join(items, "; ")
	case map[string]any:
		return v.objectText(p, given)
	case json.Number:
		return v.numberText(p, string(given))
	}
	return v.stringText(p, Spell(given))
}

func (v *Visit) stringText(p *apps.Property, text string) string {
	switch {
	case text == expr.Mask:
		return maskText
	case p.Type == model.ChoiceType:
		if at := choiceIndex(p, text); at >= 0 {
			return p.Choices[at].Label
		}
	case p.Type == model.RichTextType:
		return plainText(text)
	case p.Type == model.IntegerType || p.Type == model.DecimalType || p.Type == model.FloatType:
		return v.numberText(p, text)
	}
	if moment, ok := momentOf(p, text); ok {
		return v.momentText(moment)
	}
	return text
}

// numberText leaves alone a number that is a name: an id or a year.
func (v *Visit) numberText(p *apps.Property, numeral string) string {
	if IsCode(p) || p.Type == model.TextType || strings.Trim(numeral, "-.0123456789") != "" {
		return numeral
	}
	return v.Number(json.Number(AtScale(numeral, p.Scale)))
}

// IsCode reports whether a property's numbers name something, so that their digits are not grouped.
func IsCode(p *apps.Property) bool {
	if p.References != "" || p.Type == model.CounterType {
		return true
	}
	words := model.NameWords(p.Name)
	return p.Type == model.IntegerType && (p.Key || len(words) > 0 && slices.Contains([]string{"id", "year", "code", "zip", "number", "no"}, words[len(words)-1]))
}

// AtScale adds the zeros that give a numeral so many places.
func AtScale(numeral string, scale *int) string {
	whole, fraction, _ := strings.Cut(numeral, ".")
	if scale == nil || len(fraction) >= *scale {
		return numeral
	}
	return whole + "." + fraction + strings.Repeat("0", *scale-len(fraction))
}

// momentOf reads the value of a date or a date-time, or one of no known type that is spelt as one.
func momentOf(p *apps.Property, text string) (value.Moment, bool) {
	guess := p.Type == "" && len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'
	if p.Type != model.DateType && p.Type != model.DateTimeType && !guess {
		return value.Moment{}, false
	}
	return value.ParseMoment(text)
}

func (v *Visit) momentText(moment value.Moment) string {
	at := time.UnixMicro(moment.Micros).UTC()
	switch {
	case !moment.HasClock || !moment.HasZone && moment.IsMidnight():
		return v.Date(at)
	case moment.HasZone:
		return v.DateTime(at) + " UTC"
	}
	return v.DateTime(at)
}

func (v *Visit) objectText(p *apps.Property, object map[string]any) string {
	switch {
	case object["binary"] == true:
		size, _ := strconv.ParseInt(Spell(object["bytes"]), 10, 64)
		return v.Size(size)
	case p.Type == model.FileType:
		return Spell(object["name"])
	case p.Multilingual && len(object) > 0:
		return v.Text(p, cmp.Or[any](object[v.Lang], object[model.DefaultLanguage], object[slices.Min(slices.Collect(maps.Keys(object)))]))
	}
	return Spell(object)
}

// Size spells a number of bytes.
func (v *Visit) Size(bytes int64) string {
	switch {
	case bytes < 1000:
		return v.Number(int(bytes)) + " B"
	case bytes < 999_500:
		return v.Number(int((bytes+500)/1000)) + " kB"
	}
	return v.Number(json.Number(strconv.FormatFloat(float64(bytes)/1e6, 'f', 1, 64))) + " MB"
}

func choiceIndex(p *apps.Property, text string) int {
	return slices.IndexFunc(p.Choices, func(c apps.Choice) bool { return c.Value == text })
}

// Cell shows a value in a table, cut short if it is long.
func (v *Visit) Cell(p *apps.Property, given any) template.HTML {
	if p == nil {
		p = &apps.Property{}
	}
	if items, isList := given.([]any); isList && p.Type != model.JSONType {
		cells := make([]string, len(items))
		for i, item := range items {
			cells[i] = "<span>" + string(v.Cell(p, item)) + "</span>"
		}
		return template.HTML(`<span class="cell-list">` + strings.Join(cells, " ") + `</span>`)
	}
	text := html.EscapeString(plaintext.Shorten(v.Text(p, given), longestCell))
	moment, isMoment := momentOf(p, Spell(given))
	switch {
	case given == nil || given == expr.Mask:
	case p.References != "":
		return v.Reference(p.References, given, "")
	case p.Type == model.ChoiceType:
		text = `<span class="choice tone-` + strconv.Itoa((choiceIndex(p, Spell(given))+choiceTones)%choiceTones+1) + `">` + text + `</span>`
	case p.Type == model.JSONType:
		text = `<code>` + text + `</code>`
	case given == false:
		text = `<span class="muted">` + text + `</span>`
	case isMoment && moment.HasZone:
		return v.Moment(time.UnixMicro(moment.Micros))
	case isMoment:
		text = `<span class="cell-date">` + text + `</span>`
	}
	return template.HTML(text)
}

// Reference shows a link to an entity. One with no label goes by its id.
func (v *Visit) Reference(entityType string, id any, label string) template.HTML {
	if id == nil {
		return ""
	}
	if id == expr.Mask {
		return maskText
	}
	return template.HTML(`<a href="` + html.EscapeString(v.Link(v.EntityPath(entityType, id))) + `">` + html.EscapeString(Title(id, label)) + `</a>`)
}

// Title returns what an entity is called: its label, or else its id.
func Title(id any, label string) string {
	if _, notNumber := strconv.Atoi(label); strings.TrimSpace(label) == "" || notNumber == nil && label == Spell(id) {
		label = "#" + Spell(id)
	}
	return plaintext.Shorten(label, longestCell)
}
