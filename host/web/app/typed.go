package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"cellarer/host/model"
	"cellarer/host/transfer/spelling"
	"cellarer/host/web/page"
	"cellarer/host/web/screen"
)

// mistake is what is wrong with something typed, in the person's language.
type mistake string

// parse returns the value that an input's texts stand for, as write_entities takes it.
func parse(l *page.Locale, f *field, texts []string) (any, mistake) {
	if f.Widget == checkboxWidget {
		return len(texts) > 0, ""
	}
	items := []any{}
	for _, text := range texts {
		if f.Type != model.TextType && strings.TrimSpace(text) == "" {
			continue
		}
		item, wrong := parseItem(l, f, text)
		if wrong != "" {
			return nil, wrong
		}
		items = append(items, item)
	}
	switch {
	case len(items) == 0:
		return nil, ""
	case f.List:
		return items, ""
	}
	return items[0], ""
}

func parseItem(l *page.Locale, f *field, text string) (any, mistake) {
	switch f.Type {
	case model.IntegerType, model.DecimalType, model.FloatType:
		return parseNumber(l, f, strings.TrimSpace(text))
	case model.DateType, model.DateTimeType:
		return parseTime(l, f, strings.TrimSpace(text))
	case model.JSONType:
		return parseDocument(l, text)
	case model.RichTextType:
		return screen.Sanitize(text), ""
	case model.TextType:
		if f.Length > 0 && utf8.RuneCountInString(text) > f.Length {
			return nil, mistake(l.T("Use {0} characters at most.", f.Length))
		}
	}
	return text, ""
}

// parseNumber takes a point where the language has a comma, as many keypads
// have nothing else, unless the point could as well set off thousands.
func parseNumber(l *page.Locale, f *field, text string) (any, mistake) {
	mark := spelling.Mark(l.DecimalMark()[0])
	number, ok := spelling.ParseNumber(text, mark)
	if mark == spelling.Comma && strings.Contains(text, ".") && !strings.Contains(text, ",") {
		ambiguous := ok
		number, ok = spelling.ParseNumber(text, spelling.Point)
		ok = ok && !ambiguous
	}
	places := len(strings.TrimRight(number.Fraction, "0"))
	switch {
	case f.Type == model.IntegerType && (!ok || number.Currency != "" || places > 0):
		return nil, mistake(l.T("Enter a whole number."))
	case !ok || number.Currency != "":
		return nil, mistake(l.T("Enter a number, such as {0}.", 1234.5))
	case f.Scale != nil && places > *f.Scale:
		return nil, mistake(l.T("Use {0} decimal places at most.", *f.Scale))
	}
	return json.Number(number.String()), ""
}

// parseTime reads what a date picker sends, and dates as the pages write them.
func parseTime(l *page.Locale, f *field, text string) (any, mistake) {
	date, ok := spelling.ParseDate(text, spelling.DayFirst)
	switch {
	case !ok || date.ShortYear || f.Type == model.DateType && date.HasTime:
		return nil, mistake(l.T("Enter a date with its year in full."))
	case f.Widget == instantWidget && date.HasTime && !date.HasZone:
		return date.ISO + "Z", ""
	}
	return date.ISO, ""
}

func parseDocument(l *page.Locale, text string) (any, mistake) {
	var compact bytes.Buffer
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		}
		return nil, mistake(l.T("This is not valid JSON. Look at line {0}.", line))
	}
	_ = json.Compact(&compact, []byte(text)) // it is valid
	// Given as text, an object keeps the order of its members.
	if first := compact.Bytes()[0]; first == '{' || first == '[' {
		return compact.String(), ""
	}
	return decoded(compact.Bytes()), ""
}
