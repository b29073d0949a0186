package telemetry_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
	"cellarer/host/telemetry"
)

const notes = "CREATE TABLE note (id integer PRIMARY KEY, body text)"

// ask posts a body, or gets a URL. headers are names and values in turn.
func ask(t *testing.T, url, body string, headers ...string) (status int, answer string) {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func toolCall(tool, args string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + `}}`
}

func TestMetricsCountCallsUnderFixedLabels(t *testing.T) {
	h := hosttest.Start(t, host.Options{Metrics: telemetry.NewMetrics("1.2")}, server.HTTPOptions{MetricsToken: "for-the-scraper"})
	h.Attach("shop", storetest.SQLite.New(t, notes), false)
	member := "Bearer " + h.Token("shop", identity.Administrator, identity.ScopeRead)
	for _, call := range [][2]string{{"search_entities", "note"}, {"search_entities", "note"}, {"search_entities", "quince"}, {"quince", ""}} {
		ask(t, h.URL+"/shop", toolCall(call[0], `{"type":"`+call[1]+`"}`), "Authorization", member)
	}
	ask(t, h.URL+"/quince", "{}")
	for _, credential := range []string{"", "Bearer ", "Bearer wrong", member} {
		if status, _ := ask(t, h.URL+"/metrics", "", "Authorization", credential); status != http.StatusUnauthorized {
			t.Errorf("%q gets %d", credential, status)
		}
	}
	_, scraped := ask(t, h.URL+"/metrics", "", "Authorization", "Bearer for-the-scraper")
	for _, want := range []string{
		`cellarer_calls_total{tool="search_entities",outcome="ok"} 2`, `cellarer_calls_total{tool="search_entities",outcome="not_found"} 1`,
		`cellarer_calls_total{tool="(unknown)",outcome="not_found"} 1`, `cellarer_call_duration_seconds_count{tool="search_entities"} 3`,
		`cellarer_http_responses_total{code="401"} 1`, "cellarer_calls_in_flight 0", `cellarer_build_info{version="1.2"} 1`,
		"# TYPE cellarer_call_duration_seconds histogram", "# TYPE go_goroutines gauge",
	} {
		if !strings.Contains(scraped, want+"\n") {
			t.Errorf("no %s in:\n%s", want, scraped)
		}
	}
	if strings.Contains(scraped, "quince") || strings.Contains(scraped, "shop") {
		t.Errorf("a caller's word or a tenant's name is a label:\n%s", scraped)
	}
}

func TestMetricsWithoutATokenAreOnlyOnTheirOwnListener(t *testing.T) {
	h := hosttest.Start(t, host.Options{Metrics: telemetry.NewMetrics("1.2")}, server.HTTPOptions{})
	h.Create("shop")
	web, err := h.HTTP(server.HTTPOptions{})
	h.Check(err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	h.Check(err)
	stopped := make(chan error, 1)
	go func() { stopped <- web.ServeMetrics(t.Context(), listener) }()
	t.Cleanup(func() { h.Check(<-stopped) })
	own := "http://" + listener.Addr().String()
	for url, want := range map[string]int{h.URL + "/metrics": 401, own + "/metrics": 200, own + "/readyz": 200, own + "/shop": 404} {
		if status, _ := ask(t, url, ""); status != want {
			t.Errorf("%s answers %d, want %d", url, status, want)
		}
	}
}

func BenchmarkCountingACall(b *testing.B) {
	metrics := telemetry.NewMetrics("1.2")
	b.ReportAllocs()
	for b.Loop() {
		metrics.BeginCall()
		metrics.EndCall("search_entities", "ok", time.Millisecond)
	}
}
