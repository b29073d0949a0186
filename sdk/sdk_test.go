package sdk_test

import (
	"context"
	"os"
	"testing"

	"cellarer/host/authoring"
	"cellarer/host/authoring/authoringtest"
	"cellarer/host/sandbox"
	"cellarer/host/sandbox/sandboxtest"
)

// summarize returns a call of the typed tool, whose gate answers at once with
// 20 entities. It checks both sides of the exchange.
func summarize(tb testing.TB) func() {
	tb.Helper()
	const (
		search  = `{"type":"orders","filter":"customer_id = :customer","params":{"customer":7},"sort":["date desc"]}`
		summary = `{"customer":"Harbour Coffee Works","orders":20,"total":2152.5,"statuses":{"open":5,"paid":10,"shipped":5}}`
	)
	page, err := os.ReadFile("testdata/summary/page.json")
	if err != nil {
		tb.Fatal(err)
	}
	wasm := authoringtest.Build(tb, "testdata/summary")
	box := sandbox.New(sandbox.Options{CacheDir: sandboxtest.CacheDir(tb)})
	tb.Cleanup(box.Close)
	module := box.Module(sandbox.Source{Read: func(context.Context) ([]byte, error) { return wasm, nil }})
	request := &sandbox.Request{Name: "summarize", Input: []byte(`{"customer":7}`)}
	request.Gate = func(_ context.Context, operation string, args []byte) ([]byte, error) {
		if operation != "search_entities" || string(args) != search {
			tb.Errorf("the gate is asked for %s %s", operation, args)
		}
		return page, nil
	}
	return func() {
		if result, err := module.Call(tb.Context(), request); err != nil || string(result.JSON) != summary {
			tb.Fatalf("got %s, %v", result.JSON, err)
		}
	}
}

func TestATypedTool(t *testing.T) { summarize(t)() }

func TestTheHelpersAgainstARealHost(t *testing.T) {
	project, err := authoring.Open("testdata/helpers")
	if err == nil {
		err = project.Test(t.Context(), "", t.Output())
	}
	if err != nil {
		t.Error(err)
	}
}

func BenchmarkTypedTool(b *testing.B) {
	call := summarize(b)
	call()
	for b.Loop() {
		call()
	}
}
