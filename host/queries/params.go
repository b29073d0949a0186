package queries

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// parameterType is what a parameter takes.
type parameterType struct {
	// wanted completes "it takes …".
	wanted string
	// sample stands for any value when a query is checked.
	sample any
	// read turns a value's text into what an expression's parameter holds.
	read func(text string) (any, bool)
}

var parameterTypes = map[string]parameterType{
	"text":     {"a text", nil, func(text string) (any, bool) { return text, true }},
	"integer":  {"a whole number", json.Number("1"), readInteger},
	"decimal":  {"a number, such as 1234.5", json.Number("1.5"), readNumber},
	"float":    {"a number, such as 1234.5", json.Number("1.5"), readNumber},
	"boolean":  {"true or false", true, func(text string) (any, bool) { return value.Text(text).Truth() }},
	"date":     {"a date, such as 2021-01-31", "2021-01-31", readDate},
	"datetime": {"a date and time, such as 2021-01-31T14:30:00", "2021-01-31T14:30:00", readDateTime},
}

// longestNumeral is beyond what an expression takes, and keeps reading one quick.
const longestNumeral = 200

func readNumber(text string) (any, bool) {
	if len(text) > longestNumeral {
		return nil, false
	}
	number, ok := value.Text(text).Decimal()
	if !ok || max(number.Exponent, -number.Exponent) > longestNumeral {
		return nil, false
	}
	spelled := number.Text('f')
	return json.Number(spelled), len(spelled) <= longestNumeral
}

func readInteger(text string) (any, bool) {
	number, ok := readNumber(text)
	if !ok {
		return nil, false
	}
	whole, fraction, _ := strings.Cut(scalarText(number), ".")
	return json.Number(whole), strings.Trim(fraction, "0") == ""
}

func readDate(text string) (any, bool) {
	moment, ok := value.ParseMoment(text)
	return value.Moment{Micros: moment.Date()}.ISO(), ok && moment.IsMidnight()
}

func readDateTime(text string) (any, bool) {
	_, ok := value.ParseMoment(text)
	return text, ok
}

// Bind returns the values of a query's parameters: each as given, or else its
// default, or else null. Any may be given as text, and empty text gives none.
// What is given but not declared is passed on as it is.
func Bind(declared []model.Parameter, given map[string]any) (map[string]any, error) {
	bound := make(map[string]any, len(declared))
	maps.Copy(bound, given)
	for _, p := range declared {
		v := given[p.Name]
		if v == nil || v == "" {
			v = exactjson.Value(p.Default)
		}
		if v == nil && p.Required {
			return nil, abi.Errorf(abi.CodeInvalid, "the parameter `%s` is required", p.Name).WithHint("give it in params")
		}
		var err error
		if bound[p.Name], err = convert(p, v); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// convert also takes a list of values, for `in :name`.
func convert(p model.Parameter, given any) (any, error) {
	list, isList := given.([]any)
	if !isList {
		return convertOne(p, given)
	}
	list = slices.Clone(list)
	for i := range list {
		var err error
		if list[i], err = convertOne(p, list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func convertOne(p model.Parameter, given any) (any, error) {
	t, typed := parameterTypes[p.Type]
	if given == nil || !typed {
		return given, nil
	}
	text := scalarText(given)
	if _, isText := given.(string); isText || text != "" {
		if v, ok := t.read(text); ok {
			return v, nil
		}
	}
	spelled, _ := json.Marshal(given) // it came from JSON
	return nil, abi.Errorf(abi.CodeInvalid, "the parameter `%s` takes %s, and was given %.40s", p.Name, t.wanted, spelled)
}

// scalarText is empty for a list or an object.
func scalarText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}
