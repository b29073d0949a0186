package main

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// FuzzDecode holds the decoder to the interpreter's own JSON.parse.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` [ ] `, `-0`, `1e400`, `{"a" : [1, -2.5e3, true,false , null, {"b":{}}, [[]]], "a": "twice", "": 9007199254740993}`,
		`{"__proto__": {"x": 1}, "1": 2, "\"}": "é\u00e9\n\\", "s": "\ud83d\ude00 ]"}`, `[9007199254740991, -12345678901234567890, 0.12345678901234567890]`,
	} {
		f.Add(seed)
	}
	vm := goja.New()
	describe, _ := goja.AssertFunction(must(vm.RunString(`value => JSON.stringify(value, (_, part) => typeof part === "number" ? [Object.is(part, -0), part].join() : part)`)))
	parse, _ := goja.AssertFunction(must(vm.RunString("JSON.parse")))
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) {
			return
		}
		got, want := must(describe(nil, decode(vm, text))), must(describe(nil, must(parse(nil, vm.ToValue(quoteLargeIntegers(text))))))
		if !got.StrictEquals(want) {
			t.Errorf("%s is decoded as %s, want %s", text, got, want)
		}
		if skipped := (&decoder{text: text}).skip(); !json.Valid([]byte(skipped)) {
			t.Errorf("of %s, %s is skipped", text, skipped)
		}
	})
}
