package sandbox_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cellarer/host/sandbox"
	"cellarer/sdk/abi"
)

func TestCalls(t *testing.T) {
	m := probe(t, newSandbox(t, sandbox.Limits{}))

	t.Run("a forwarded tool leaves its JSON alone", func(t *testing.T) {
		const odd = `{ "id": 9007199254740993, "total": 1.10 }`
		wantJSON(t, m, request("forward", odd), odd)
	})
	t.Run("the caller and the settings", func(t *testing.T) {
		r := request("whoami", `{}`)
		r.Caller = func() abi.Caller { return abi.Caller{Database: "shop", User: "jane", Groups: []string{"sales"}} }
		r.Settings = map[string]string{"region": "eu"}
		wantJSON(t, m, r, `{"caller":{"database":"shop","user":"jane","admin":false,"groups":["sales"],"attributes":{}},"region":"eu"}`)
	})
	t.Run("content and progress", func(t *testing.T) {
		var reports []abi.Progress
		r := request("chart", `{}`)
		r.Progress = func(p abi.Progress) { reports = append(reports, p) }
		wantEqual(t, mustCall(t, m, r), sandbox.Result{JSON: []byte(`{"n":"1152921504606846976"}`), Content: []abi.Content{
			{Type: abi.ContentImage, MIMEType: "image/png", Data: []byte{0x89, 'P'}},
			{Type: abi.ContentFile, URI: "file:///a.csv", MIMEType: "text/csv", Text: "a,b"},
		}})
		wantEqual(t, reports, []abi.Progress{{Done: 1, Total: 2, Message: "half"}})
	})
	t.Run("a resource and a prompt", func(t *testing.T) {
		resource, prompt := request("note", `{"uri":"probe://notes/7","params":{"id":"7"}}`), request("greet", `{"name":"Ada"}`)
		resource.Kind, prompt.Kind = abi.KindResource, abi.KindPrompt
		wantEqual(t, mustCall(t, m, resource).Content, []abi.Content{{Type: abi.ContentText, Text: "note 7"}})
		wantEqual(t, mustCall(t, m, prompt).Content, []abi.Content{{Type: abi.ContentText, Text: "Hello Ada", Role: abi.RoleAssistant}})
	})
	t.Run("questions for the client", func(t *testing.T) {
		r := request("confirm", `{}`)
		wantEqual(t, mustCall(t, m, r), sandbox.Result{Questions: &abi.Questions{Requests: []byte(`{"sure":{}}`), State: "asked"}})
		r.Answers = &abi.Answers{Responses: []byte(`{"sure":true}`), State: "asked"}
		wantJSON(t, m, r, `{"responses":{"sure":true},"state":"asked"}`)
	})
	t.Run("a tool's own errors", func(t *testing.T) {
		_, err := m.Call(t.Context(), request("fail", `{}`))
		wantError(t, err, abi.CodePlugin, "no stock")
		_, err = m.Call(t.Context(), request("flood", `{"n":"many"}`))
		wantError(t, err, abi.CodeInvalid, "cannot read \"many\" as int for `n`")
		_, err = m.Call(t.Context(), request("note", `{}`))
		wantError(t, err, abi.CodeNotFound, "does not offer `note`")
	})
}

func TestErrorsOfTheGate(t *testing.T) {
	m := probe(t, newSandbox(t, sandbox.Limits{}))
	through := func(tool string, cause error) error {
		r := request(tool, `{"operation":"x"}`)
		r.Gate = func(context.Context, string, []byte) ([]byte, error) { return nil, cause }
		_, err := m.Call(t.Context(), r)
		return err
	}
	refusal, internal := abi.Errorf(abi.CodeForbidden, "not yours"), errors.New("disk /srv is full")
	for _, cause := range []error{refusal, internal} {
		if err := through("ask", cause); !errors.Is(err, cause) {
			t.Errorf("%v came back as %v", cause, err)
		}
	}
	wantError(t, through("wrap", refusal), abi.CodeForbidden, "while wrapping: not yours")
	err := through("wrap", internal)
	wantError(t, err, abi.CodeUnavailable, "could not answer")
	if strings.Contains(err.Error(), "/srv") {
		t.Errorf("the module saw an internal error: %v", err)
	}

	r := request("forward", `{}`)
	r.Gate = func(context.Context, string, []byte) ([]byte, error) { panic("a fault of the host") }
	_, err = m.Call(t.Context(), r)
	if _, shown := errors.AsType[*abi.Error](err); err == nil || shown {
		t.Errorf("a panic in the gate gave %v, want an internal error", err)
	}
	wantJSON(t, m, request("count", `{}`), `{"n":1}`)
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
