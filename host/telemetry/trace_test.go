package telemetry_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/telemetry"
)

const traceID, parentID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"

type span struct {
	TraceID, SpanID, ParentSpanID, Name string
	Status                              struct{ Code int }
}

// traceCalls makes a call in the client's trace and one in none, and returns what the collector and the log got.
func traceCalls(t *testing.T, ratio float64, collectorStatus int) (spans []span, sent, logged string) {
	t.Helper()
	bodies := make(chan []byte, 10)
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || r.URL.Path != "/v1/traces" || r.Header.Get("X-Key") != "a=b" || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("the collector got %s with %v: %v", r.URL, r.Header, err)
		}
		bodies <- body
		w.WriteHeader(collectorStatus)
	}))
	defer collector.Close()
	var log strings.Builder
	h := hosttest.Start(t, host.Options{
		Traces: telemetry.TraceOptions{Endpoint: collector.URL, Headers: []string{"X-Key=a=b"}, Ratio: ratio},
		Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}, server.HTTPOptions{})
	h.Attach("shop", storetest.SQLite.New(t, notes), false)
	member := "Bearer " + h.Token("shop", identity.Administrator, identity.ScopeRead)
	ask(t, h.URL+"/shop", toolCall("search_entities", `{"type":"quince"}`), "Authorization", member, "Traceparent", "00-"+traceID+"-"+parentID+"-01")
	ask(t, h.URL+"/shop", toolCall("search_entities", `{"type":"note"}`), "Authorization", member)
	h.Stop()
	h.Check(h.Close())
	for len(bodies) > 0 {
		var request struct {
			ResourceSpans []struct{ ScopeSpans []struct{ Spans []span } }
		}
		body := <-bodies
		h.Check(json.Unmarshal(body, &request))
		spans, sent = append(spans, request.ResourceSpans[0].ScopeSpans[0].Spans...), sent+string(body)
	}
	return spans, sent, log.String()
}

func TestACallJoinsItsClientsTrace(t *testing.T) {
	spans, sent, logged := traceCalls(t, 0, http.StatusOK)
	if len(spans) != 3 {
		t.Fatalf("got %s", sent)
	}
	operation, call, request := spans[0], spans[1], spans[2]
	if request.Name != "POST" || request.TraceID != traceID || request.ParentSpanID != parentID || request.Status.Code != 0 ||
		call.Name != "tools/call search_entities" || call.ParentSpanID != request.SpanID || call.Status.Code != 2 || operation.ParentSpanID != call.SpanID {
		t.Errorf("got %+v", spans)
	}
	for _, want := range []string{
		`{"key":"service.name","value":{"stringValue":"cellarer"}}`, `{"key":"error.type","value":{"stringValue":"not_found"}}`,
		`{"key":"http.response.status_code","value":{"intValue":"200"}}`,
	} {
		if !strings.Contains(sent, want) {
			t.Errorf("no %s in %s", want, sent)
		}
	}
	if !strings.Contains(logged, "tool=search_entities outcome=not_found") || strings.Contains(sent+logged, "quince") {
		t.Errorf("the call is missing, or its arguments are there:\n%s\n%s", logged, sent)
	}
}

func TestACollectorThatFailsIsOnlyLogged(t *testing.T) {
	if spans, sent, logged := traceCalls(t, 1, http.StatusServiceUnavailable); len(spans) != 6 || !strings.Contains(logged, "the collector answers 503") {
		t.Errorf("sent %s\nlogged %s", sent, logged)
	}
}
