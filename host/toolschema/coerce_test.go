package toolschema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"cellarer/host/toolschema"
	"cellarer/sdk/abi"
)

const everyKind = `{"type":"object","properties":{
	"type":{"type":"string","minLength":1,"maxLength":10},
	"code":{"type":"string","pattern":"^[A-Z]{2}$"},
	"id":{},
	"limit":{"type":"integer","minimum":0,"maximum":1000},
	"big":{"type":"integer"},
	"price":{"type":"number"},
	"share":{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.1},
	"count":{"type":"boolean"},
	"props":{"type":"array","items":{"type":"string"},"maxItems":3},
	"ids":{"type":"array","items":{}},
	"params":{"type":"object"},
	"rates":{"type":"object","additionalProperties":{"type":"number"}},
	"changes":{"type":"array","items":{"type":"object","required":["op"],"properties":{
		"op":{"type":"string","enum":["create","update","upsert"]},"id":{},"values":{"type":"object"}}}}}}`

func compile(tb testing.TB, raw string) *toolschema.Schema {
	tb.Helper()
	schema, err := toolschema.Compile([]byte(raw))
	if err != nil {
		tb.Fatal(err)
	}
	return schema
}

func TestCoerceAcceptsWhatClientsSend(t *testing.T) {
	schema := compile(t, everyKind)
	for _, c := range [][2]string{
		{``, `{}`},
		{`null`, `{}`},
		{` { "limit" : 5 , "count" : true } `, `{"limit":5,"count":true}`},
		{`"{\"limit\":\"5\"}"`, `{"limit":5}`},
		{`{"limit":" 20","count":"False","price":"0.10"}`, `{"limit":20,"count":false,"price":0.10}`},
		{`{"limit":5.0,"big":"1e20"}`, `{"limit":5,"big":100000000000000000000}`},
		{`{"big":"9007199254740993","price":0.1000000000000000000001}`, `{"big":9007199254740993,"price":0.1000000000000000000001}`},
		{`{"share":0.09999999999999999999}`, `{"share":0.09999999999999999999}`},
		{`{"type":null,"id":null,"limit":"","props":"null","params":null}`, `{}`},
		{`{"type":"null","id":""}`, `{"type":"null","id":""}`},
		{`{"type":12345}`, `{"type":"12345"}`},
		{`{"t\u0079pe":"žluťoučký"}`, `{"t\u0079pe":"žluťoučký"}`},
		{`{"id":"007"}`, `{"id":"007"}`},
		{`{"id":[1,{"a":null}],"limit":1}`, `{"id":[1,{"a":null}],"limit":1}`},
		{`{"props":"Total, Name"}`, `{"props":["Total, Name"]}`},
		{`{"props":"[\"a\",\"b\"]"}`, `{"props":["a","b"]}`},
		{`{"props":"[Order Details]"}`, `{"props":["[Order Details]"]}`},
		{`{"props":[],"ids":5}`, `{"props":[],"ids":[5]}`},
		{`{"ids":[[],{},null]}`, `{"ids":[[],{},null]}`},
		{`{"params":"{\"a\":null,\"b\":\"1\"}"}`, `{"params":{"a":null,"b":"1"}}`},
		{`{"rates":{"eur":"1.10"}}`, `{"rates":{"eur":1.10}}`},
		{`{"changes":{"op":"create","id":null,"values":{"a":null}}}`, `{"changes":[{"op":"create","values":{"a":null}}]}`},
		{`{"changes":["{\"op\":\"update\"}",{"op":"create"}]}`, `{"changes":[{"op":"update"},{"op":"create"}]}`},
	} {
		if got, err := schema.Coerce([]byte(c[0])); err != nil || string(got) != c[1] {
			t.Errorf("Coerce(%s) = %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestCoerceNamesTheFault(t *testing.T) {
	schema := compile(t, everyKind)
	for _, c := range [][2]string{
		{`{"limit":`, "not valid JSON"},
		{"{\"type\":\"\xff\"}", "not valid JSON"},
		{strings.Repeat("[", 1<<20), "not valid JSON"},
		{`[1]`, "the arguments must be an object, not [1]"},
		{`{"limt":5}`, "`limt` is unknown; did you mean `limit`?"},
		{`{"Select":["a"]}`, "`Select` is unknown; did you mean `props`?"},
		{`{"condition":"a"}`, "`condition` is unknown; use one of"},
		{`{"changes":[{"op":"insert"}]}`, "cannot be `insert`; did you mean `create`?"},
		{`{"changes":[{"op":"create","fields":{}}]}`, "`changes[0].fields` is unknown; did you mean `values`?"},
		{`{"zzzzzzzz":null}`, "use one of `big`, `changes`"},
		{`{"limit":1,"limit":2}`, "`limit` is given twice"},
		{`{"limit":"five"}`, "`limit` must be a number, not \"five\""},
		{`{"price":"1,\"x\":2"}`, "`price` must be a number"},
		{`{"price":"NaN"}`, "`price` must be a number"},
		{`{"limit":1.5}`, "`limit` must be a whole number"},
		{`{"limit":1001}`, "`limit` must be at most 1000, not 1001"},
		{`{"limit":-1}`, "`limit` must be at least 0"},
		{`{"share":0}`, "`share` must be above 0"},
		{`{"share":0.1}`, "`share` must be below 0.1"},
		{`{"big":1e99999}`, "`big` has more than 400 digits"},
		{`{"count":1}`, "`count` must be true or false"},
		{`{"type":""}`, "at least 1 characters"},
		{`{"type":{"a":1}}`, "`type` must be a string, not {\"a\":1}"},
		{`{"code":"cz"}`, "`code` must match"},
		{`{"props":["a",null]}`, "`props[1]` must be a string"},
		{`{"props":["a","b","c","d"]}`, "`props` must have at most 3 items, not 4"},
		{`{"params":"a=1"}`, "`params` must be an object"},
		{`{"rates":{"eur":true}}`, "`rates.eur` must be a number"},
		{`{"changes":[{"op":"create"},{"op":null}]}`, "`changes[1].op` is required"},
		{`{"changes":[{"op":"creat"}]}`, "`changes[0].op` cannot be `creat`; did you mean `create`?"},
		{`{"changes":[{"op":"create","value":{}}]}`, "`changes[0].value` is unknown; did you mean `values`?"},
	} {
		_, err := schema.Coerce([]byte(c[0]))
		if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != abi.CodeInvalid || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("Coerce(%.60s): %v; want %s", c[0], err, c[1])
		}
	}
}

func TestCoerceByOtherSchemas(t *testing.T) {
	const rare = `{"type":"object","properties":{"n":{"type":"integer","multipleOf":5},"v":{"anyOf":[{"type":"string"},{"type":"boolean"}]}}}`
	for _, c := range []struct{ schema, args, want string }{
		{``, `{}`, `{}`},
		{``, `{"a":1}`, ``},
		{`{"type":"object"}`, `{"a":null}`, `{"a":null}`},
		{`{"type":"object","additionalProperties":false}`, `{"a":1}`, ``},
		{`{"type":"object","required":["a"]}`, `{}`, ``},
		{`{"type":"object","properties":{"n":{"type":"integer","default":30}}}`, `{"n":null}`, `{"n":30}`},
		{`{"type":"object","properties":{"n":{"type":"integer","enum":[1,2]}}}`, `{"n":3}`, ``},
		{rare, `{"n":"10","v":true}`, `{"n":10,"v":true}`},
		{rare, `{"n":"11"}`, ``},
		{rare, `{"v":1}`, ``},
	} {
		if got, err := compile(t, c.schema).Coerce([]byte(c.args)); string(got) != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%s: Coerce(%s) = %s, %v; want %q", c.schema, c.args, got, err, c.want)
		}
	}
}

func TestQuotingAnArgumentChangesNothing(t *testing.T) {
	schema := compile(t, everyKind)
	rapid.Check(t, func(t *rapid.T) {
		typed, quoted := map[string]any{}, map[string]string{}
		typed["big"] = rapid.Int64().Draw(t, "big")
		typed["price"] = rapid.Float64Range(-1e30, 1e30).Draw(t, "price")
		typed["count"] = rapid.Bool().Draw(t, "count")
		typed["props"] = rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, "props")
		typed["params"] = rapid.MapOfN(rapid.String(), rapid.Ptr(rapid.String(), true), 1, 3).Draw(t, "params")
		for name, value := range typed {
			text, _ := json.Marshal(value)
			quoted[name] = string(text)
		}
		want, _ := json.Marshal(typed)
		args, _ := json.Marshal(quoted)
		if got, err := schema.Coerce(args); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("Coerce(%s) = %s, %v; want %s", args, got, err, want)
		}
	})
}

// FuzzCoerce holds whatever Coerce accepts to the library's validator.
func FuzzCoerce(f *testing.F) {
	schema := compile(f, everyKind)
	var reference jsonschema.Schema
	if err := json.Unmarshal([]byte(everyKind), &reference); err != nil {
		f.Fatal(err)
	}
	delete(reference.Properties, "share") // the library rounds to float64
	resolved, err := reference.Resolve(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"type":"a","limit":"5.0","props":"a","ids":[{}],"rates":{"a":"1"},"count":"TRUE"}`)
	f.Add(strconv.Quote(`{"changes":[{"op":"create","values":"{\"a\":[null]}"}]}`))
	f.Fuzz(func(t *testing.T, args string) {
		out, err := schema.Coerce([]byte(args))
		if err != nil {
			return
		}
		if again, err := schema.Coerce(out); err != nil || !bytes.Equal(again, out) {
			t.Fatalf("%s became %s, and then %s, %v", args, out, again, err)
		}
		var value any
		if json.Unmarshal(out, &value) != nil {
			return // a number beyond float64
		}
		if err := resolved.Validate(value); err != nil {
			t.Fatalf("%s became %s: %v", args, out, err)
		}
	})
}

func BenchmarkCoerce(b *testing.B) {
	schema := compile(b, everyKind)
	args := []byte(`{"type":"orders","params":{"customer":31415},"props":["total","customer.name as name","date"],"limit":20,"count":false}`)
	for b.Loop() {
		if _, err := schema.Coerce(args); err != nil {
			b.Fatal(err)
		}
	}
}
