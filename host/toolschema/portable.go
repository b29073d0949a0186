package toolschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"cellarer/host/exactjson"
)

// MaxSize is the most bytes that a schema may have, without its white space.
const MaxSize = 4096

var (
	argumentName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	typeNames    = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

	// The keywords that hold a schema, a list of schemas, and schemas by name.
	schemaKeywords = []string{
		"items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else",
		"additionalItems", "unevaluatedItems", "unevaluatedProperties", "contentSchema",
	}
	listKeywords  = []string{"allOf", "anyOf", "oneOf", "prefixItems"}
	namedKeywords = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}

	keywords = libraryKeywords()
)

func libraryKeywords() []string {
	names := []string{"type", "items", "dependencies"}
	for field := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// portable refuses what makes some MCP clients drop a tool, or every tool of
// the server. It returns the schema as it was checked, without repeated keys.
func portable(raw []byte) ([]byte, error) {
	if !json.Valid(raw) {
		return nil, errors.New("it is no JSON")
	}
	var root map[string]any
	if err := exactjson.Decode(raw, &root); err != nil || root["type"] != "object" {
		return nil, errors.New(`it must be an object with "type": "object"`)
	}
	// Its size is that of one spelling, so that it stays the same once it has been stored.
	plain := exactjson.Encode(root)
	if len(plain) > MaxSize {
		return nil, fmt.Errorf("it has %d bytes, and clients take %d; shorten its descriptions or split the tool", len(plain), MaxSize)
	}
	return plain, checkRoot(root)
}

func checkRoot(root map[string]any) error {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "not", "enum"} {
		if _, ok := root[keyword]; ok {
			return fmt.Errorf("it has `%s` at its root; list every property, and check the combination in the tool", keyword)
		}
	}
	properties, _ := root["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if !argumentName.MatchString(name) {
			return fmt.Errorf("the property name `%s` must be 1 to 64 letters, digits, `_`, `.` or `-`", name)
		}
	}
	return checkSchema("#", root)
}

func checkSchema(path string, value any) error {
	schema, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("%s must be an object; write {} for any value", path)
	}
	if err := checkKeywords(schema); err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	children := subschemas(schema)
	for _, key := range slices.Sorted(maps.Keys(children)) {
		if err := checkSchema(path+"/"+key, children[key]); err != nil {
			return err
		}
	}
	return nil
}

func checkKeywords(schema map[string]any) error {
	// The library would take `$Ref` for `$ref`, which no check here and no client does.
	for key := range schema {
		if i := slices.IndexFunc(keywords, func(known string) bool { return strings.EqualFold(key, known) }); i >= 0 && keywords[i] != key {
			return fmt.Errorf("has `%s`; write `%s`", key, keywords[i])
		}
	}
	for _, keyword := range []string{"$ref", "$dynamicRef", "dependencies"} {
		if _, ok := schema[keyword]; ok {
			return fmt.Errorf("has `%s`; write the schema out in its place", keyword)
		}
	}
	kind, typed := schema["type"]
	if name, _ := kind.(string); typed && !slices.Contains(typeNames, name) {
		return fmt.Errorf("has the type %v; give one of %v, or leave `type` out for any value", kind, typeNames)
	}
	if _, ok := schema["items"]; kind == "array" && !ok {
		return errors.New(`is an array without "items"; add them, as {} for any value`)
	}
	properties, listed := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if _, ok := properties[fmt.Sprint(name)]; listed && !ok {
			return fmt.Errorf("requires `%v`, which is not among its properties", name)
		}
	}
	return nil
}

// subschemas returns the schemas within one, by their paths from it.
func subschemas(schema map[string]any) map[string]any {
	found := map[string]any{}
	for _, keyword := range schemaKeywords {
		child, ok := schema[keyword]
		if _, flag := child.(bool); ok && (!flag || keyword != "additionalProperties") {
			found[keyword] = child
		}
	}
	for _, keyword := range listKeywords {
		list, _ := schema[keyword].([]any)
		for i, child := range list {
			found[keyword+"/"+strconv.Itoa(i)] = child
		}
	}
	for _, keyword := range namedKeywords {
		named, _ := schema[keyword].(map[string]any)
		for name, child := range named {
			found[keyword+"/"+name] = child
		}
	}
	return found
}
