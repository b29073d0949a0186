package stage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cellarer/host/authoring/stage"
	"cellarer/host/registry"
)

var plugin = registry.File{Name: "rates.js", Content: []byte(`
	cellarer.plugin({name: "rates", version: "1", capabilities: {http: ["rates.example.com"], secrets: ["key"]}});
	cellarer.tool({name: "rate", description: "A rate.", input: {type: "object", properties: {url: {type: "string"}}}}, ({url}) => {
		console.log("asking");
		cellarer.progress(1);
		const response = cellarer.http({url, secrets: [{name: "key"}]});
		return response.ok ? response.json() : {status: response.status};
	});
	cellarer.resource({name: "terms", uri: "rates://terms"}, () => "Pay on time.");`)}

const services = `"secrets": {"key": "sesame"}, "services": [
	{"url": "https://rates.example.com/eur?day=1", "headers": {"Authorization": "Bearer sesame"}, "json": {"rate": 1.50, "days": [1, 2], "id": null}},
	{"url": "https://rates.example.com:8443/down", "status": 503}]`

func runCases(t *testing.T, file string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rates.test.json")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	fmt.Fprintln(&report, stage.RunCases(t.Context(), path, plugin, &report))
	return report.String()
}

func wantText(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestCasesPassAndFailWithTheReason(t *testing.T) {
	const eur = `"tool": "rate", "args": {"url": "https://rates.example.com/eur?day=1&more=2"}`
	wantText(t, runCases(t, `{`+services+`, "cases": [
		{"name": "a part", `+eur+`, "want": {"rate": 15e-1, "id": null}},
		{"name": "a status", "tool": "rate", "args": {"url": "https://rates.example.com:8443/down"}, "want": {"status": 503}},
		{"name": "no service", "tool": "rate", "args": {"url": "https://rates.example.com/eur?day=2"}, "want": {"status": 501}},
		{"name": "another host", "tool": "rate", "args": {"url": "https://other.example.com"}, "error": "forbidden"},
		{"resource": "rates://terms", "text": "on time"},
		{`+eur+`, "want": {"days": [1, 3]}},
		{`+eur+`, "want": {"days": [1]}},
		{`+eur+`, "want": {"rate": "1.5"}},
		{`+eur+`, "want": {"other": null}},
		{`+eur+`, "error": "invalid"},
		{"tool": "rate", "args": {"uri": ""}},
		{"resource": "rates://terms", "text": "late"}]}`),
		"ok    a part\nok    a status\nok    no service\nok    another host\nok    case 5, rates://terms\nFAIL  case 6, rate",
		"result.days[1] is 2, but should be 3", "result.days has 2 items, but should have 1", `result.rate is 1.5, but should be "1.5"`,
		`result has no "other"`, "succeeded, but should fail with invalid", "failed with invalid", `"late" is not in`,
		"request: GET https://rates.example.com/eur?day=1&more=2\n      log: asking", "7 of 12 cases failed")
}

func TestAWrongFileIsRefusedWithTheCause(t *testing.T) {
	const cases = `"cases": [{"tool": "rate"}]}`
	for file, words := range map[string]string{
		"{\n,}":           "line 2: invalid character",
		`{"case": []}`:    `unknown field "case"`,
		`{}`:              "no cases",
		`{"cases": [{}]}`: "must name a tool",
		`{"cases": [{"tool": "x", "as": "zed"}]}`: "zed",
		`{"sql": "CREATE", ` + cases:              "the scene's database",
		`{"database": "absent.sqlite", ` + cases:  "absent.sqlite",
		`{"services": [{"url": "/"}], ` + cases:   "needs a whole URL",
	} {
		wantText(t, runCases(t, file), words)
	}
}

func TestServeAnswersEachMessage(t *testing.T) {
	var out strings.Builder
	in := strings.NewReader(`{` + services + `} {"tool": "rate", "args": {"url": "https://rates.example.com:8443/down"}}`)
	if err := stage.Serve(t.Context(), ".", plugin, in, &out); err != nil {
		t.Fatal(err)
	}
	wantText(t, out.String(), "{}\n"+`{"json":{"status":503},"progress":[{"Done":1,"Total":0,"Message":""}],"log":["asking"],`+
		`"requests":[{"method":"GET","url":"https://rates.example.com:8443/down"}]}`)
}
