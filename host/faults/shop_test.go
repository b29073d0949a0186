package faults

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host"
	"cellarer/host/hosttest"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/server"
	"cellarer/host/store"
	"cellarer/host/store/storetest"
	"cellarer/sdk/abi"
)

const shopModel = `{"create": [
	{"kind": "entity_type", "id": "$j", "set": {"name": "job"}},
	{"kind": "property", "set": {"entity_type": "$j", "name": "name", "type": "text"}},
	{"kind": "property", "set": {"entity_type": "$j", "name": "number", "type": "counter"}},
	{"kind": "property", "set": {"entity_type": "$j", "name": "plan", "type": "file"}},
	{"kind": "entity_type", "id": "$s", "set": {"name": "shift"}},
	{"kind": "property", "set": {"entity_type": "$s", "name": "job", "type": "reference", "references": "$j", "on_delete": "cascade"}},
	{"kind": "property", "set": {"entity_type": "$s", "name": "hours", "type": "integer"}}]}`

const (
	addJob    = `{"changes": [{"op": "create", "type": "job", "values": {"name": "roof"}}]}`
	countJobs = `{"type": "job", "measures": ["count(*) as jobs"]}`
)

// shop is a host with one database, which begins with one job.
type shop struct {
	*hosttest.Host

	t *testing.T
	// location and direct reach the source as another program would.
	location string
	direct   *sql.DB
	// proxy stands before a source in PostgreSQL.
	proxy *proxy
	fuse  *fuse
	log   *log

	adminToken, clerkToken string
	admin, clerk           *hosttest.Client
}

func openShop(t *testing.T, engine storetest.Engine) *shop {
	t.Helper()
	return openShopWith(t, engine, host.Options{})
}

func openShopWith(t *testing.T, engine storetest.Engine, opts host.Options) *shop {
	t.Helper()
	s := &shop{t: t, location: engine.New(t), fuse: &fuse{}, log: &log{}}
	source := s.location
	if engine.Dialect == store.Postgres {
		s.proxy = startProxy(t, s.location, s.fuse)
		source = s.proxy.location
	} else {
		wireSQLite(t, s.location, s.fuse)
	}
	wantNothingLeft(t)
	s.direct = storetest.Connect(t, s.location)
	t.Cleanup(func() { check(t, s.direct.Close()) })
	if s.proxy == nil { // or it would go on reading a file that has been replaced
		s.direct.SetMaxIdleConns(0)
	}
	opts.Logger = slog.New(slog.NewTextHandler(s.log, nil))
	t.Cleanup(func() {
		if text := s.log.String(); t.Failed() {
			t.Logf("the server's log ends:\n%s", text[max(0, len(text)-2000):])
		}
	})
	s.Host = hosttest.Start(t, opts, server.HTTPOptions{})
	s.Attach("shop", source, true)
	s.AddMember(identity.Member{Database: "shop", Name: "ada", Admin: true})
	s.AddMember(identity.Member{Database: "shop", Name: "clerk"})
	s.adminToken, s.clerkToken = s.Token("shop", "ada", identity.ScopeRead|identity.ScopeWrite), s.Token("shop", "clerk", identity.ScopeRead|identity.ScopeWrite)
	s.admin, s.clerk = s.Connect("shop", s.adminToken), s.Connect("shop", s.clerkToken)
	s.admin.Call("write_model", shopModel)
	s.Grant("shop", rights.Grant{Type: "job", To: "clerk", Can: rights.Read | rights.Create | rights.Update})
	s.clerk.Call("write_entities", addJob)
	return s
}

// hasty returns a second node of the shop, whose calls soon run out of time. Any
// of them may on a slow machine, so one that must succeed is tried until it does.
func (s *shop) hasty() *hosttest.Host {
	node := hosttest.Start(s.t, host.Options{Home: s.Home, CatalogURL: s.CatalogURL, Logger: s.Logger, CallTimeout: 400 * time.Millisecond}, server.HTTPOptions{})
	eventually(s.t, func() error { return s.post(node, "aggregate_entities", countJobs) })
	return node
}

// try calls a tool. Unlike [hosttest.Client.Try], it may be given up, and made from any goroutine.
func try(ctx context.Context, client *hosttest.Client, tool, args string) error {
	result, err := client.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil || !result.IsError {
		return err
	}
	return failureIn([]byte(result.Content[0].(*mcp.TextContent).Text))
}

func failureIn(text []byte) error {
	var failure server.Failure
	if json.Unmarshal(text, &failure) != nil || failure.Error == nil {
		return fmt.Errorf("not an error of ours: %s", text)
	}
	return failure.Error
}

func callOf(tool, args string) string {
	return `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "` + tool + `", "arguments": ` + args + `}}`
}

// post makes the clerk's call in plain HTTP, since the MCP client does not pass on the body of a 503.
func (s *shop) post(node *hosttest.Host, tool, args string) error {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, node.URL+"/shop", strings.NewReader(callOf(tool, args)))
	if err != nil {
		return err
	}
	request.Header, request.Close = http.Header{"Authorization": {"Bearer " + s.clerkToken}, "Content-Type": {"application/json"}}, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	var answer struct {
		Result *struct {
			IsError bool
			Content []struct{ Text string }
		}
		Error struct{ Data json.RawMessage }
	}
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK || json.Unmarshal(body, &answer) != nil:
		return failureIn(body)
	case answer.Result == nil:
		return failureIn(answer.Error.Data)
	case answer.Result.IsError:
		return failureIn([]byte(answer.Result.Content[0].Text))
	}
	return nil
}

func (s *shop) write(tool, args string) (written abi.Written) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.admin.Call(tool, args)), &written))
	return written
}

// wantJobs checks that the shop reads and writes again, and how many jobs it had.
func (s *shop) wantJobs(want int) {
	s.t.Helper()
	eventually(s.t, func() error { return try(s.t.Context(), s.clerk, "aggregate_entities", countJobs) })
	if answer := s.clerk.Call("aggregate_entities", countJobs); !strings.Contains(answer, fmt.Sprintf(`"jobs":%d}`, want)) {
		s.t.Fatalf("want %d jobs: %s", want, answer)
	}
	eventually(s.t, func() error { return try(s.t.Context(), s.clerk, "write_entities", addJob) })
	if stored := s.column("SELECT count(*) FROM job"); stored[0] != fmt.Sprint(want+1) {
		s.t.Fatalf("the source has %s jobs, want %d", stored, want+1)
	}
	s.settle()
}

// log keeps what the server logs.
type log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
