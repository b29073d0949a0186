package server_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/authoring/authoringtest"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/host/store/storetest"
)

const (
	readWrite = identity.ScopeRead | identity.ScopeWrite

	latest = "2026-07-28"
	legacy = "2025-06-18"

	listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

// inBothEras runs a test in the revision without a handshake and in one with.
func inBothEras(t *testing.T, test func(t *testing.T, revision string)) {
	t.Helper()
	for _, revision := range []string{latest, legacy} {
		t.Run(revision, func(t *testing.T) { test(t, revision) })
	}
}

// shop is a host with the writable database "shop" and its member jane.
type shop struct {
	*hosttest.Host
	t *testing.T
}

func newShop(t *testing.T) *shop { return startShop(t, host.Options{}, server.HTTPOptions{}) }

func startShop(t *testing.T, opts host.Options, httpOpts server.HTTPOptions) *shop {
	t.Helper()
	h := hosttest.Start(t, opts, httpOpts)
	h.Attach("shop", storetest.SQLite.New(t, `
		CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT);
		INSERT INTO item VALUES (1, 'plum'), (9007199254740993, 'quince')`), true)
	h.AddMember(identity.Member{Database: "shop", Name: "jane", Groups: []string{"sales"}, Attrs: map[string]string{"employee": "3"}})
	return &shop{h, t}
}

func (s *shop) withFixtures() *shop {
	s.t.Helper()
	s.Install("shop", "fixtures.wasm", authoringtest.Build(s.t, "./testdata/fixtures"))
	return s
}

func (s *shop) dial(user, revision string) *hosttest.Client {
	s.t.Helper()
	return hosttest.Dial(s.t, s.Transport("shop", s.Token("shop", user, readWrite)), revision, nil)
}

func (s *shop) events(kind audit.Kind) []audit.Event {
	s.t.Helper()
	events, err := s.Audit.Events(s.t.Context(), audit.Query{Kind: kind})
	s.Check(err)
	return events
}

type response struct {
	status int
	header http.Header
	body   string
}

// send makes a plain HTTP request. headers are names and values in turn.
func (s *shop) send(method, path, token, body string, headers ...string) response {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	s.Check(err)
	req.Header.Set("Content-Type", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Add(headers[i], headers[i+1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	resp, err := http.DefaultClient.Do(req)
	s.Check(err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	s.Check(err)
	return response{resp.StatusCode, resp.Header, string(content)}
}

func (s *shop) post(path, token, body string, headers ...string) response {
	s.t.Helper()
	return s.send(http.MethodPost, path, token, body, headers...)
}

// want checks the status, and that the body holds each text.
func (r response) want(t *testing.T, status int, texts ...string) response {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %.300s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Errorf("no %q in %.600s", text, r.body)
		}
	}
	return r
}

func (r response) wantHeader(t *testing.T, name, value string) response {
	t.Helper()
	if got := r.header.Get(name); got != value {
		t.Errorf("%s: %q, want %q", name, got, value)
	}
	return r
}

// metadataOf is how a challenge ends that lets a client begin a sign-in.
func (s *shop) metadataOf(path string) string {
	return `, resource_metadata="` + s.URL + "/.well-known/oauth-protected-resource" + path + `"`
}

func callOf(tool, args string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + `}}`
}

// node starts another host on the same catalog.
func (s *shop) node(httpOpts server.HTTPOptions) *shop {
	s.t.Helper()
	return &shop{hosttest.Start(s.t, host.Options{Home: s.Home}, httpOpts), s.t}
}

func stoppedClock() time.Time { return time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC) }

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func await(t *testing.T, event <-chan struct{}) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(time.Minute):
		t.Fatal("it never happened")
	}
}
