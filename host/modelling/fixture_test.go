package modelling_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"cellarer/docs"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/modelling"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const db = "firm"

// office is a database with the member jane, and an admin's MCP client.
type office struct {
	*hosttest.Client

	host     *hosttest.Host
	location string
	t        testing.TB
}

func newOffice(t testing.TB, engine storetest.Engine, scripts ...string) *office {
	t.Helper()
	return attach(t, hosttest.New(t), engine.New(t, scripts...), true)
}

func attach(t testing.TB, h *hosttest.Host, location string, writable bool) *office {
	t.Helper()
	h.Attach(db, location, writable)
	h.AddMember(identity.Member{Database: db, Name: "jane"})
	return &office{h.Client(db, identity.Administrator), h, location, t}
}

// newCRM has the manual's app.
func newCRM(t testing.TB, engine storetest.Engine) *office {
	t.Helper()
	o := newOffice(t, engine)
	o.Call("write_model", example(t, "Build an app in one call"))
	return o
}

// eachEngine runs a test on both engines, beside the other tests.
func eachEngine(t *testing.T, test func(*testing.T, storetest.Engine)) {
	t.Parallel()
	storetest.Each(t, test)
}

// example returns the first JSON under a heading of the manual's page.
func example(t testing.TB, heading string) string {
	t.Helper()
	page, err := docs.Manual.ReadFile("model.md")
	found := regexp.MustCompile("(?s)## " + regexp.QuoteMeta(heading) + "[^#]*?```json\n(.*?)```").FindSubmatch(page)
	if err != nil || found == nil {
		t.Fatalf("no example under %q: %v", heading, err)
	}
	return string(found[1])
}

func (o *office) agent() modelling.Agent {
	caller, err := o.host.Identity.Caller(o.t.Context(), db, identity.Administrator)
	o.host.Check(err)
	return modelling.Agent{Caller: caller, Tool: "test"}
}

func (o *office) create(items ...string) string {
	o.t.Helper()
	return o.Call("write_model", `{"create":[`+strings.Join(items, ",")+`]}`)
}

// refuses demands a failure of a code, whose message and hint have the words, and returns it as JSON.
func (o *office) refuses(args string, code abi.Code, words ...string) string {
	o.t.Helper()
	err := o.Fail("write_model", args)
	if err.Code != code {
		o.t.Errorf("%s\ngave %s, want %s: %v", args, err.Code, code, err)
	}
	has(o.t, err.Error(), words...)
	return encode(o.t, err)
}

// has demands each of the parts, and the absence of one that begins with !.
func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %s in\n%.3000s", part, text)
		}
	}
}

func decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func encode(t testing.TB, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
