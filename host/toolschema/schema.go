package toolschema

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// noArguments is the schema of a tool that declares none.
const noArguments = `{"type":"object","properties":{}}`

// Schema is a compiled schema of an object. It is safe for concurrent use.
type Schema struct {
	root *node
	// whole is set only where the schema has a keyword that node does not
	// check, because the library takes many times as long.
	whole *jsonschema.Resolved
}

// node checks the common keywords of one schema.
type node struct {
	*jsonschema.Schema

	fields []field
	names  []string // of the fields, for lookup and for hints
	// others checks the members that are not fields; nil refuses them.
	others  *node
	items   *node
	choices []string
	pattern *regexp.Regexp
	bounds  []bound
}

type field struct {
	*node

	required bool
	// fallback is the schema's default, already coerced.
	fallback []byte
}

// anything takes every value as it is.
var anything = &node{Schema: &jsonschema.Schema{}}

// Compile checks a schema and prepares it. An empty one allows no arguments.
func Compile(raw []byte) (*Schema, error) {
	if len(raw) == 0 {
		raw = []byte(noArguments)
	}
	raw, err := portable(raw)
	if err != nil {
		return nil, err
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, fmt.Errorf("it is no JSON Schema: %w", err)
	}
	parsed.Schema = "" // the library refuses dialects that differ in nothing that is allowed here
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("it is no JSON Schema: %w", err)
	}
	var c compiler
	root, err := c.compile(&parsed)
	if err != nil {
		return nil, err
	}
	if !c.partial {
		resolved = nil
	}
	return &Schema{root: root, whole: resolved}, nil
}

type compiler struct {
	// partial records that the nodes do not check every keyword.
	partial bool
}

func (c *compiler) compile(s *jsonschema.Schema) (n *node, err error) {
	n = &node{Schema: s, choices: choicesOf(s), bounds: boundsOf(s)}
	c.partial = c.partial || !n.checksEverything()
	if s.Pattern != "" {
		if n.pattern, err = regexp.Compile(s.Pattern); err != nil {
			return nil, err
		}
	}
	switch s.Type {
	case "array":
		n.items, err = c.compile(s.Items)
	case "object":
		err = c.compileMembers(n)
	}
	return n, err
}

// compileMembers closes an object that lists its properties, so that a
// misspelt argument is never ignored. One that lists none is free-form.
func (c *compiler) compileMembers(n *node) (err error) {
	n.names = slices.Sorted(maps.Keys(n.Properties))
	for _, name := range n.names {
		f := field{required: slices.Contains(n.Required, name)}
		if f.node, err = c.compile(n.Properties[name]); err != nil {
			return err
		}
		if f.fallback, err = f.coerceDefault(); err != nil {
			return fmt.Errorf("the default of `%s` does not fit its schema: %w", name, err)
		}
		n.fields = append(n.fields, f)
	}
	switch others := n.AdditionalProperties; {
	case n.PatternProperties != nil, others == nil && n.Properties == nil:
		n.others = anything
	case others != nil && !reflect.DeepEqual(others, &jsonschema.Schema{Not: &jsonschema.Schema{}}):
		n.others, err = c.compile(others)
	}
	return err
}

func (n *node) coerceDefault() ([]byte, error) {
	if len(n.Default) == 0 || string(n.Default) == "null" {
		return nil, nil
	}
	value, bad := n.coerceText(nil, n.Default)
	if bad != nil {
		return nil, bad.asError("it")
	}
	return value, nil
}

// choicesOf returns the schema's enum if it is one of strings.
func choicesOf(s *jsonschema.Schema) []string {
	var choices []string
	for _, value := range s.Enum {
		text, ok := value.(string)
		if !ok || s.Type != "string" {
			return nil
		}
		choices = append(choices, text)
	}
	return choices
}

// checksEverything reports whether nothing is left of the schema once its
// annotations and the keywords that a node checks are taken away.
func (n *node) checksEverything() bool {
	rest := *n.Schema
	rest.Title, rest.Description, rest.Comment, rest.Format, rest.Type = "", "", "", "", ""
	rest.Default, rest.Examples, rest.Extra, rest.PropertyOrder = nil, nil, nil, nil
	if n.choices != nil {
		rest.Enum = nil
	}
	switch n.Type {
	case "string":
		rest.MinLength, rest.MaxLength, rest.Pattern = nil, nil, ""
	case "number", "integer":
		rest.Minimum, rest.Maximum, rest.ExclusiveMinimum, rest.ExclusiveMaximum = nil, nil, nil, nil
	case "array":
		rest.Items, rest.MinItems, rest.MaxItems = nil, nil, nil
	case "object":
		rest.Properties, rest.AdditionalProperties = nil, nil
		if !slices.ContainsFunc(n.Required, func(name string) bool { return n.Properties[name] == nil }) {
			rest.Required = nil
		}
	}
	return reflect.DeepEqual(rest, jsonschema.Schema{})
}
