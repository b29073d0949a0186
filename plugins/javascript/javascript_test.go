package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/sandbox"
	"cellarer/host/sandbox/sandboxtest"
	"cellarer/plugins"
	"cellarer/sdk/abi"
)

const header = `cellarer.plugin({name: "test", version: "1"});` + "\n"

// tool returns a plugin whose one tool, run, has its code on line 3.
func tool(code string) string {
	return header + `cellarer.tool({name: "run", description: "Runs."},` + "\n" + code + ");"
}

func newSandbox(tb testing.TB) *sandbox.Sandbox {
	tb.Helper()
	box := sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(tb), JavaScript: plugins.JavaScript, Limits: sandbox.Limits{Memory: 64 << 20}})
	tb.Cleanup(box.Close)
	return box
}

func script(tb testing.TB, box *sandbox.Sandbox, source string) *sandbox.Module {
	tb.Helper()
	m := box.Module(sandbox.Source{Name: "test.js", JavaScript: true, Read: func(context.Context) ([]byte, error) { return []byte(source), nil }})
	tb.Cleanup(m.Release)
	return m
}

// gate knows two operations, and answers the others with what they were asked.
func gate(_ context.Context, operation string, args []byte) ([]byte, error) {
	if operation == "refused" {
		return nil, abi.Errorf(abi.CodeForbidden, "not yours").WithHint("ask an admin")
	}
	if operation == "large" {
		return []byte(`{"id":-9007199254740993,"safe":9007199254740991,"text":"\"9007199254740993","x":[1e22,0.12345678901234568]}`), nil
	}
	return []byte(`{"status":200,"body":"[1]","operation":"` + operation + `","value":` + string(args) + `}`), nil
}

func request() *sandbox.Request {
	return &sandbox.Request{
		Name: "run", Input: []byte(`{"name":"Žofie"}`), Gate: gate, Settings: map[string]string{"region": "eu"},
		Caller: func() abi.Caller { return abi.Caller{User: "jane"} },
	}
}

func call(tb testing.TB, m *sandbox.Module, r *sandbox.Request) sandbox.Result {
	tb.Helper()
	result, err := m.Call(tb.Context(), r)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantError(t *testing.T, err error, code abi.Code, words string) {
	t.Helper()
	if failure, ok := errors.AsType[*abi.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Error(), words) {
		t.Errorf("got %#v, want the code %s and %q", err, code, words)
	}
}

// TestJavaScript shares one sandbox, and so one loading of the interpreter.
func TestJavaScript(t *testing.T) {
	box := newSandbox(t)
	for name, test := range map[string]func(*testing.T, *sandbox.Sandbox){
		"results": testResults, "content": testContent, "errors": testErrors, "refusals": testRefusals,
		"isolation": testIsolation, "limits": testLimits, "resources and prompts": testResourcesAndPrompts,
	} {
		t.Run(name, func(t *testing.T) { test(t, box) })
	}
}

func testResults(t *testing.T, box *sandbox.Sandbox) {
	for code, want := range map[string]string{
		"({name}) => ({hello: `${name} 😀`})":                                             `{"hello":"Žofie 😀"}`,
		`() => [1, 2]`:                                                                   `{"result":[1,2]}`,
		`() => cellarer.call("large")`:                                                   `{"id":"-9007199254740993","safe":9007199254740991,"text":"\"9007199254740993","x":[1e+22,0.12345678901234568]}`,
		`() => []`:                                                                       `{"result":[]}`,
		`() => ({id: 2n ** 63n})`:                                                        `{"id":"9223372036854775808"}`,
		`async () => ({n: await Promise.resolve(1)})`:                                    `{"n":1}`,
		`() => ({u: cellarer.caller.user, s: cellarer.settings})`:                        `{"u":"jane","s":{"region":"eu"}}`,
		`(args) => cellarer.call("get_entity", args).value`:                              `{"name":"Žofie"}`,
		`() => cellarer.kv.get("k")`:                                                     `{"key":"k"}`,
		`() => cellarer.http({url: "u"}).json()`:                                         `{"result":[1]}`,
		`() => cellarer.http({url: "u", json: [1]}).value`:                               `{"url":"u","method":"POST","headers":{"content-type":"application/json"},"body":"[1]"}`,
		`() => [...cellarer.fromBase64("AQI=")]`:                                         `{"result":[1,2]}`,
		`() => { try { cellarer.call("refused") } catch (e) { return {code: e.code} } }`: `{"code":"forbidden"}`,
	} {
		wantEqual(t, string(call(t, script(t, box, tool(code)), request()).JSON), want)
	}
}

func testContent(t *testing.T, box *sandbox.Sandbox) {
	var events []string
	r := request()
	r.Log = func(line string) { events = append(events, line) }
	r.Progress = func(p abi.Progress) { events = append(events, p.Message) }
	result := call(t, script(t, box, tool(`() => {
		console.log("total", {n: 1});
		cellarer.progress(1, 2, "half");
		return ["Done.", cellarer.image("image/png", new Uint8Array([1, 2])), cellarer.file("file:///a.csv", "text/csv", "a,b")];
	}`)), r)
	wantEqual(t, events, []string{`total {"n":1}`, "half"})
	wantEqual(t, result, sandbox.Result{Content: []abi.Content{
		{Type: abi.ContentText, Text: "Done."},
		{Type: abi.ContentImage, MIMEType: "image/png", Data: []byte{1, 2}},
		{Type: abi.ContentFile, URI: "file:///a.csv", MIMEType: "text/csv", Text: "a,b"},
	}})
	result = call(t, script(t, box, tool(`() => cellarer.needInput({sure: {}}, "asked")`)), r)
	wantEqual(t, result.Questions, &abi.Questions{Requests: []byte(`{"sure":{}}`), State: "asked"})
}

func testErrors(t *testing.T, box *sandbox.Sandbox) {
	for _, c := range []struct {
		source string
		code   abi.Code
		words  string
	}{
		{`(args) => args.missing.name`, abi.CodePlugin, "TypeError: Cannot read property 'name' of undefined (test.js:3:"},
		{"async () => {\nawait 1;\nthrow new Error('late') }", abi.CodePlugin, "Error: late (test.js:5:"},
		{`() => { typo = 1 }`, abi.CodePlugin, "typo is not defined (test.js:3:"},
		{`() => { throw "plain" }`, abi.CodePlugin, "plain"},
		{`function again() { again() }`, abi.CodePlugin, "too much recursion (test.js:3:"},
		{`() => new Promise(() => {})`, abi.CodePlugin, "never settled"},
		{`() => cellarer.tool({}, () => {})`, abi.CodePlugin, "at the top of the file, not inside a tool (test.js:3:"},
		{`() => cellarer.call("refused")`, abi.CodeForbidden, "not yours; ask an admin"},
		{`() => { throw new cellarer.Error("not_found", "no such order", "check its id") }`, abi.CodeNotFound, "no such order; check its id"},
	} {
		_, err := script(t, box, tool(c.source)).Call(t.Context(), request())
		wantError(t, err, c.code, c.words)
	}
}

func testRefusals(t *testing.T, box *sandbox.Sandbox) {
	for source, words := range map[string]string{
		tool(`() => {]`):                                  "SyntaxError: Unexpected token ] at test.js:3:",
		header + "let a;\nlet a;":                         "test.js:3:",
		header + "\nrequire('fs')":                        "require is not defined (test.js:3:",
		header + `cellarer.call("x")`:                     "the gate is closed while a plugin starts (test.js:2:",
		header + `cellarer.tool({name: "a"})`:             "takes a description object and a function (test.js:2:",
		header + `cellarer.tool({nme: 1}, Date)`:          `unknown field "nme"`,
		header + `cellarer.tool({inputSchema: {}}, Date)`: "here it is called `input`",
		`const a = 1`:                                     "it has no manifest",
	} {
		_, err := script(t, box, source).Manifest(t.Context())
		wantError(t, err, abi.CodeInvalid, words)
	}
}

func testIsolation(t *testing.T, box *sandbox.Sandbox) {
	counter := script(t, box, tool(`() => { Array.prototype.push = null; return {n: ++calls} }`)+"let calls = 0;")
	random := script(t, box, tool(`() => { [].push(1); return {x: Math.random(), leaked: typeof calls} }`))
	seen := map[string]bool{}
	for range 5 {
		wantEqual(t, string(call(t, counter, request()).JSON), `{"n":1}`)
		drawn := string(call(t, random, request()).JSON)
		if seen[drawn] || !strings.Contains(drawn, `"undefined"`) {
			t.Errorf("%s after %v", drawn, seen)
		}
		seen[drawn] = true
	}
}

func testLimits(t *testing.T, box *sandbox.Sandbox) {
	spinner := script(t, box, tool(`() => { for (;;) try { for (;;) {} } catch {} }`))
	if _, err := spinner.Manifest(t.Context()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := spinner.Call(ctx, request())
	wantError(t, err, abi.CodeTimeout, "time limit")
	_, err = script(t, box, tool(`() => { for (const all = []; ; ) all.push(new ArrayBuffer(1 << 22)) }`)).Call(t.Context(), request())
	wantError(t, err, abi.CodeLimit, "out of memory")
}

func testResourcesAndPrompts(t *testing.T, box *sandbox.Sandbox) {
	m := script(t, box, header+`
		cellarer.resource({name: "run", uri_template: "notes://{id}"}, ({params}) => ({id: params.id}));
		cellarer.prompt({name: "run"}, ({name}) => ["Greet " + name, cellarer.assistant("Hello")]);`)
	resource, prompt := request(), request()
	resource.Kind, resource.Input, prompt.Kind = abi.KindResource, []byte(`{"params":{"id":"7"}}`), abi.KindPrompt
	wantEqual(t, call(t, m, resource).Content, []abi.Content{{Type: abi.ContentText, Text: `{"id":"7"}`}})
	wantEqual(t, call(t, m, prompt).Content, []abi.Content{
		{Type: abi.ContentText, Text: "Greet Žofie"}, {Type: abi.ContentText, Text: "Hello", Role: abi.RoleAssistant},
	})
}

// BenchmarkScript is a small tool that asks the gate once.
func BenchmarkScript(b *testing.B) {
	m, r := script(b, newSandbox(b), tool(`(args) => ({name: cellarer.call("get_entity", args).value.name})`)), request()
	call(b, m, r)
	for b.Loop() {
		call(b, m, r)
	}
}
