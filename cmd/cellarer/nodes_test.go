//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cellarer/host/sandbox/sandboxtest"
	"cellarer/sdk/abi"
)

// Two server processes, each with a home of its own, serve the bank of the crash test.
func TestTwoNodesOutliveAKillAndARestartOfPostgres(t *testing.T) {
	postgres := startPostgres(t)
	t.Setenv("CELLARER_CATALOG", postgres.create("catalog"))
	c := &cluster{bank: openBank(t, postgres.create("bank", bankSchema))}
	c.startNode(0)
	c.startNode(1)

	stop := c.load()
	c.awaitPayments()
	_ = c.nodes[0].Load().cmd.Process.Kill()
	c.awaitPayments()
	postgres.crash()
	if status, _ := c.send(1, http.MethodGet, "/readyz", nil, ""); status != http.StatusServiceUnavailable {
		t.Errorf("without PostgreSQL, /readyz answers %d", status)
	}
	postgres.start()
	c.awaitPayments()
	stop()
	c.startNode(0)

	// Any answer may have been lost on its way. Calls are made again, on either node, and must change nothing.
	paid, repeated := len(c.acknowledged), c.repeated
	for id := 1; id <= paid; id += 1 + paid/100 {
		c.repeated = 0
		if c.insist(id/2, func(s *doomedServer) error { return c.pay(s, id) }); c.repeated != 1 {
			t.Fatalf("payment %d was not known when it came again", id)
		}
	}
	c.checkTables()
	c.checkHistory(c.nodes[1].Load())
	t.Logf("%d payments and %d reads; %d calls were made again, %d of them after their commit", paid, c.reads.Load(), c.retries.Load(), repeated)
	c.checkRevocations()
}

// cluster is the bank behind two nodes. Its commands run in the home of the node that was started last.
type cluster struct {
	*bank
	nodes          [2]atomic.Pointer[doomedServer]
	reads, retries atomic.Int32
}

// patience ends a test that would otherwise wait for ever.
const patience = 3 * time.Minute

func (c *cluster) startNode(i int) {
	c.home = c.t.TempDir()
	_ = os.Symlink(sandboxtest.CacheDir(c.t), filepath.Join(c.home, "cache")) // without it, modules are only compiled again
	server := c.start()
	c.t.Cleanup(server.kill)
	c.nodes[i].Store(server)
}

// insist does what a client behind a load balancer would: it tries the nodes in
// turn, for as long as it gets no answer or is told that the service is unavailable.
func (c *cluster) insist(turn int, call func(*doomedServer) error) {
	for end := time.Now().Add(patience); c.t.Context().Err() == nil; turn++ {
		err := call(c.nodes[turn%2].Load())
		if err == nil {
			return
		}
		if refusal, ok := errors.AsType[*abi.Error](err); ok && !strings.Contains(refusal.Message, `"code":"unavailable"`) || time.Now().After(end) {
			c.t.Error(err)
			return
		}
		c.retries.Add(1)
		time.Sleep(20 * time.Millisecond)
	}
}

// load pays and reads until it is stopped. Each payment is read back from the other node.
func (c *cluster) load() (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var clients sync.WaitGroup
	for range bankWriters / 2 {
		clients.Go(func() {
			for ctx.Err() == nil {
				c.mu.Lock()
				c.lastPayment++
				id := c.lastPayment
				c.mu.Unlock()
				c.insist(id, func(s *doomedServer) error { return c.pay(s, id) })
				c.insist(id+1, func(s *doomedServer) error { return c.audit(s, id) })
			}
		})
	}
	stop = func() { cancel(); clients.Wait() }
	c.t.Cleanup(stop)
	return stop
}

// audit finds a payment, and that no half of any other shows in the balances.
func (c *cluster) audit(s *doomedServer, id int) error {
	if err := s.call(c.t.Context(), "get_entity", abi.Get{Type: "payment", ID: id}, new(json.RawMessage)); err != nil {
		return err
	}
	var total json.RawMessage
	err := s.call(c.t.Context(), "aggregate_entities", json.RawMessage(`{"type": "account", "measures": ["sum(balance) as total"]}`), &total)
	if c.reads.Add(2); err == nil && string(total) != `{"rows":[{"total":0}]}` {
		return &abi.Error{Message: "the balances add up to " + string(total)}
	}
	return err
}

// awaitPayments waits for more payments than can have been in flight.
func (c *cluster) awaitPayments() {
	paid := func() int {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.acknowledged)
	}
	for goal, poll := paid()+3*bankWriters, time.Tick(5*time.Millisecond); paid() < goal; <-poll {
		if c.t.Failed() {
			c.t.FailNow()
		}
	}
}

// send follows no redirect. The second result is the cookies that the answer sets, and then its body.
func (c *cluster) send(node int, method, path string, header http.Header, body string) (status int, _ string) {
	req := must(http.NewRequestWithContext(c.t.Context(), method, c.nodes[node].Load().url+path, strings.NewReader(body)))(c.t)
	if header != nil {
		req.Header = header
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	var answer strings.Builder
	for _, cookie := range resp.Cookies() {
		answer.WriteString(cookie.Name + "=" + cookie.Value + "; ")
	}
	must(io.Copy(&answer, resp.Body))(c.t)
	return resp.StatusCode, answer.String()
}

// checkRevocations takes each right away on the first node, just after it has been used on the second.
func (c *cluster) checkRevocations() {
	const password = "correct horse battery"
	run := func(line string) string {
		cmd := c.command(strings.Fields(line)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(password), c.t.Output()
		return strings.TrimSpace(string(must(cmd.Output())(c.t)))
	}
	run("user add bank clerk --password-stdin")
	browser := http.Header{"Accept": {"text/html"}, "Content-Type": {"application/x-www-form-urlencoded"}}
	_, cookies := c.send(0, http.MethodPost, "/signin", browser, url.Values{"user": {"clerk"}, "password": {password}}.Encode())
	browser.Set("Cookie", cookies)
	before, _ := c.send(1, http.MethodGet, "/account", browser, "")
	c.send(0, http.MethodPost, "/signout", browser, "")
	if after, _ := c.send(1, http.MethodGet, "/account", browser, ""); before != http.StatusOK || after != http.StatusSeeOther {
		c.t.Errorf("the session gets %d, and %d after signing out", before, after)
	}

	const read = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_entity", "arguments": {"type": "account", "id": 1}}}`
	agent := http.Header{"Content-Type": {"application/json"}}
	for _, step := range []struct{ command, want string }{
		{"token create bank clerk", "not_found"},
		{"grant bank account --to clerk --can read", "balance"},
		{"revoke bank account --from clerk", "not_found"},
		{"token delete bank clerk", "Unauthorized"},
		{"token create bank clerk", "not_found"},
		{"user remove bank clerk", "Unauthorized"},
	} {
		if output := run(step.command); strings.HasPrefix(step.command, "token create") {
			agent.Set("Authorization", "Bearer "+output)
		}
		if status, body := c.send(1, http.MethodPost, "/bank", agent, read); !strings.Contains(http.StatusText(status)+body, step.want) {
			c.t.Errorf("after `%s` the other node answers %d %s", step.command, status, body)
		}
	}
}
