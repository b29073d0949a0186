package toolschema_test

import (
	"strings"
	"testing"

	"cellarer/host/toolschema"
)

func TestCompileRefusesWhatClientsWould(t *testing.T) {
	with := func(property string) string { return `{"type":"object","properties":{"a":` + property + `}}` }
	for _, c := range [][2]string{
		{`{`, "no JSON"},
		{`{"type":"string"}`, `"type": "object"`},
		{`true`, `"type": "object"`},
		{`{"type":"object","anyOf":[{}]}`, "`anyOf` at its root"},
		{`{"type":"object","properties":{"a b":{}}}`, "the property name `a b`"},
		{`{"type":"object","properties":{},"required":["a"]}`, "requires `a`"},
		{with(`true`), "#/properties/a must be an object"},
		{with(`null`), "#/properties/a must be an object"},
		{with(`{"$ref":"#"}`), "#/properties/a has `$ref`"},
		{with(`{"type":["string","null"]}`), "has the type [string null]"},
		{with(`{"type":"text"}`), "has the type text"},
		{with(`{"type":"array"}`), `#/properties/a is an array without "items"`},
		{with(`{"type":"array","items":[{}]}`), "#/properties/a/items must be an object"},
		{with(`{"anyOf":[{"type":"array"}]}`), `#/properties/a/anyOf/0 is an array without "items"`},
		{with(`{"Type":"array"}`), "has `Type`; write `type`"},
		{with(`{"$Ref":"#/properties/a"}`), "write `$ref`"},
		{with(`{"type":"string","pattern":"("}`), "no JSON Schema"},
		{with(`{"type":"integer","minimum":"1"}`), "no JSON Schema"},
		{with(`{"type":"integer","default":"x"}`), "the default of `a`"},
		{with(`{"description":"` + strings.Repeat("x", toolschema.MaxSize) + `"}`), "clients take 4096"},
	} {
		if _, err := toolschema.Compile([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("Compile(%.80s): %v; want %s", c[0], err, c[1])
		}
	}
}

func TestEscapesDoNotCountTowardsTheSize(t *testing.T) {
	compile(t, `{"type":"object","description":"`+strings.Repeat(`\u003c`, toolschema.MaxSize/2)+`"}`)
}

func FuzzCompile(f *testing.F) {
	f.Add(everyKind, `{"limit":"5"}`)
	f.Add(`{"type":"object","patternProperties":{"a":{"not":{"type":"null"}}},"properties":{"b":{"default":[1]}}}`, `{"a":1}`)
	f.Fuzz(func(t *testing.T, raw, args string) {
		schema, err := toolschema.Compile([]byte(raw))
		if err != nil {
			return
		}
		if out, err := schema.Coerce([]byte(args)); err == nil && out[0] != '{' {
			t.Fatalf("%s became %s, which is no object", args, out)
		}
	})
}
