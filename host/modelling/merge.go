package modelling

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"cellarer/host/exactjson"
	"cellarer/host/model"
	"cellarer/host/richtext"
	"cellarer/sdk/abi"
)

const (
	longestLabel       = 200
	longestDescription = 4000
)

// merge returns a copy of an element, which may be nil, with an item's settings laid over it.
func merge[T any](it *item, old *T) (*T, error) {
	merged, was := new(T), any(nil)
	if old != nil {
		was = old
	}
	return merged, mergeInto(merged, it, was)
}

// mergeInto fills a pointer to a struct. Null clears a setting, and labels are merged by language.
func mergeInto(merged any, it *item, old any) error {
	settings := map[string]json.RawMessage{}
	if old != nil {
		if err := json.Unmarshal(exactjson.Encode(old), &settings); err != nil {
			return err
		}
	}
	fields := fieldsOf(reflect.TypeOf(merged))
	for _, key := range slices.Sorted(maps.Keys(it.set)) {
		given, field := it.set[key], fields[key]
		switch {
		case field == nil:
			return oneOf(invalid("", "`set` has no `%.200s` here", key), key, slices.Sorted(maps.Keys(fields)))
		case old != nil && it.op == opUpdate && isFixed(it.kind, key) && !bytes.Equal(given, settings[key]) && !sameText(given, settings[key]):
			return invalid("`rename` changes the label that people see", "`%s` is part of the id, which never changes", key)
		case string(given) == "null":
			delete(settings, key)
		case field == reflect.TypeFor[model.Label]():
			label, err := mergeLabel(key, settings[key], given)
			if err != nil {
				return err
			}
			settings[key] = exactjson.Encode(label)
		default:
			if err := decodeSetting(key, given, reflect.New(field).Interface()); err != nil {
				return err
			}
			settings[key] = given
		}
	}
	// Going through JSON once more drops what is empty, as storing will.
	raw := reflect.New(reflect.TypeOf(merged).Elem()).Interface()
	if err := json.Unmarshal(exactjson.Encode(settings), raw); err != nil {
		return err
	}
	return json.Unmarshal(exactjson.Encode(raw), merged)
}

func isFixed(kind model.PartKind, key string) bool {
	return key == "name" || key == "entity_type" && kind == model.PropertyKind
}

func sameText(a, b json.RawMessage) bool {
	var x, y string
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && x == y
}

// fieldsOf returns the types of a struct's members in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	fields := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
			maps.Copy(fields, fieldsOf(field.Type))
		} else if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func decodeSetting(key string, given json.RawMessage, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(given))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, known := errors.AsType[*abi.Error](err); err == nil || known {
		return err
	}
	t := reflect.TypeOf(into).Elem()
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		name, _ := strconv.Unquote(quoted)
		return oneOf(invalid("", "`%s` has no `%.200s`", key, name), name, slices.Sorted(maps.Keys(fieldsOf(t))))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		key, t = key+"."+wrong.Field, cmp.Or(fieldsOf(t)[wrong.Field], wrong.Type)
	}
	return invalid("", "`%s` must be %s", key, shapeOf(t))
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array, each of whose items is " + shapeOf(t.Elem())
	case reflect.Struct:
		return "an object with " + strings.Join(slices.Sorted(maps.Keys(fieldsOf(t))), ", ")
	}
	return "an object"
}

// mergeLabel drops a language whose text is empty or null, and puts back the
// images for which a rich text has placeholders.
func mergeLabel(key string, stored, given json.RawMessage) (model.Label, error) {
	var label, edits model.Label
	if json.Unmarshal(given, &edits) != nil {
		return nil, invalid("", `%s must be a string, or strings by language: {"en": "Deal", "cs": "Obchod"}`, "`"+key+"`")
	}
	if _ = json.Unmarshal(stored, &label); label == nil { // nothing may be stored
		label = model.Label{}
	}
	if edits == nil {
		edits = model.Label{model.DefaultLanguage: ""}
	}
	for _, code := range slices.Sorted(maps.Keys(edits)) {
		tag, err := language.Parse(code)
		if err != nil {
			return nil, invalid("use a code such as en, cs or pt-BR", "`%.200s` in `%s` is not a language", code, key)
		}
		text, err := acceptText(key, edits[code], label[tag.String()])
		if err != nil {
			return nil, err
		}
		if label[tag.String()] = text; text == "" {
			delete(label, tag.String())
		}
	}
	return label, nil
}

func acceptText(key, text, stored string) (string, error) {
	if longest, bound := map[string]int{"label": longestLabel, "description": longestDescription}[key]; bound && len([]rune(text)) > longest {
		return "", abi.Errorf(abi.CodeLimit, "`%s` may have %d characters at most", key, longest)
	}
	if key != "text" || text == "" {
		return text, nil
	}
	restored, err := richtext.Restore(text, stored)
	if err != nil {
		return "", err
	}
	return restored, nil
}
