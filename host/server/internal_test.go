package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/sandbox"
	"cellarer/host/store/storetest"
)

func TestPanicIsAnInternalError(t *testing.T) {
	var log strings.Builder
	logger := slog.New(slog.NewTextHandler(&log, nil))
	events, err := audit.Open(t.Context(), storetest.SQLite.Catalog(t), logger, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	s := &Server{opts: Options{Audit: events, Logger: logger, CallTimeout: time.Minute}}

	_, err = s.run(t.Context(), &identity.Caller{}, "tool", func(context.Context) (sandbox.Result, error) { panic("in a call") })
	if cause(err) != errInternal || !strings.Contains(log.String(), "in a call") {
		t.Errorf("a call: %v", err)
	}

	recorder := httptest.NewRecorder()
	(&HTTP{server: s}).handle(func(http.ResponseWriter, *http.Request) error { panic("in a handler") }).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/shop", nil))
	if recorder.Code != http.StatusServiceUnavailable || strings.Contains(recorder.Body.String(), "in a handler") {
		t.Errorf("a handler: %d %s", recorder.Code, recorder.Body)
	}

	// A message that came by no link makes dispatch itself panic.
	if _, err = s.dispatch(t.Context(), "tools/list", &mcp.ListToolsRequest{}, nil); err == nil || !strings.Contains(err.Error(), "panic") {
		t.Errorf("a message: %v", err)
	}
}

func TestSealedStateServesOneCallOnAnyNodeForAnHour(t *testing.T) {
	now, catalog := time.Now(), storetest.SQLite.Catalog(t)
	if err := migrate(t.Context(), catalog); err != nil {
		t.Fatal(err)
	}
	var nodes [2]*sealer
	for i := range nodes {
		var err error
		if nodes[i], err = openSealer(t.Context(), catalog, func() time.Time { return now }); err != nil {
			t.Fatal(err)
		}
	}
	sealed := nodes[0].seal("state", "jane", "pay")
	if state, ok := nodes[1].open(sealed, "jane", "pay"); !ok || state != "state" {
		t.Fatalf("%q, %t", state, ok)
	}
	for _, c := range [][3]string{{sealed, "bob", "pay"}, {sealed, "janep", "ay"}, {sealed + "AAAA", "jane", "pay"}, {sealed[4:], "jane", "pay"}, {"", "jane", "pay"}} {
		if _, ok := nodes[1].open(c[0], c[1], c[2]); ok {
			t.Errorf("opened %q", c)
		}
	}
	now = now.Add(sealLifetime)
	if _, ok := nodes[1].open(sealed, "jane", "pay"); ok {
		t.Error("opened after its time")
	}
}

func FuzzClientName(f *testing.F) {
	f.Add("claude-code/2.0\x1b[2J\n\xff" + strings.Repeat("ž", 50))
	f.Fuzz(func(t *testing.T, claimed string) {
		if name := identity.ClientName(claimed); len(name) > identity.MaxClientName || strings.ContainsAny(name, "\x00\t\n\x1b") || name != strings.ToValidUTF8(name, "") {
			t.Errorf("%q", name)
		}
	})
}

// Filling in a result must give what the SDK would have encoded.
func FuzzFillIn(f *testing.F) {
	f.Add(`"content":[]`, "a \"b\" \\ <c> \u2028 ž \x00")
	f.Fuzz(func(t *testing.T, id, text string) {
		result, _ := json.MarshalIndent(map[string]string{"content": text}, "", " ")
		encode := func(result sandbox.Result) []byte {
			response := &jsonrpc.Response{}
			response.ID, _ = jsonrpc.MakeID(id)
			response.Result, _ = json.Marshal(toolResult(result))
			message, _ := jsonrpc.EncodeMessage(response)
			return message
		}
		var got, want any
		err := errors.Join(json.Unmarshal(fillIn(nil, encode(sandbox.Result{}), result), &got), json.Unmarshal(encode(sandbox.Result{JSON: result}), &want))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	})
}
