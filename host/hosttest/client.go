package hosttest

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/identity"
	"cellarer/host/server"
	"cellarer/sdk/abi"
)

// Client is a connected MCP client.
type Client struct {
	Session *mcp.ClientSession

	tb testing.TB
}

// Client connects as a member with a new token of the scopes read and write,
// or anonymously if user is empty.
func (h *Host) Client(database, user string) *Client {
	h.tb.Helper()
	if user == "" {
		return h.Connect(database, "")
	}
	return h.Connect(database, h.Token(database, user, identity.ScopeRead|identity.ScopeWrite))
}

// Connect connects with a token, or with none if it is empty.
func (h *Host) Connect(database, token string) *Client {
	h.tb.Helper()
	return Dial(h.tb, h.Transport(database, token), "", nil)
}

// Transport reaches a database's MCP endpoint with a token.
func (h *Host) Transport(database, token string) mcp.Transport {
	pool := &http.Transport{MaxIdleConnsPerHost: 64}
	h.tb.Cleanup(pool.CloseIdleConnections)
	return &mcp.StreamableClientTransport{Endpoint: h.URL + "/" + database, HTTPClient: &http.Client{Transport: bearer{token, pool}}}
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if b.token != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(r)
}

// Dial connects over any transport, in a revision of MCP or with none named in
// the latest. opts may be nil.
func Dial(tb testing.TB, transport mcp.Transport, revision string, opts *mcp.ClientOptions) *Client {
	tb.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "hosttest", Version: "1"}, opts)
	session, err := client.Connect(tb.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		tb.Fatalf("connecting: %v", err)
	}
	tb.Cleanup(func() { _ = session.Close() }) // a test may have had it refused
	return &Client{Session: session, tb: tb}
}

// Try calls a tool, and returns its first text, which is its JSON result if it
// has one, or else its error. A failure of the protocol fails the test.
func (c *Client) Try(tool, args string) (string, *abi.Error) {
	c.tb.Helper()
	result, err := c.Session.CallTool(c.tb.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(cmp.Or(args, "{}"))})
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok && len(wire.Data) > 0 {
		return "", c.failure(wire.Data)
	}
	if err != nil {
		c.tb.Fatalf("%s %s: %v", tool, args, err)
	}
	text := firstText(result.Content)
	if result.IsError {
		return "", c.failure([]byte(text))
	}
	return text, nil
}

func firstText(content []mcp.Content) string {
	for _, part := range content {
		if text, ok := part.(*mcp.TextContent); ok {
			return text.Text
		}
	}
	return ""
}

func (c *Client) failure(data []byte) *abi.Error {
	c.tb.Helper()
	var failure server.Failure
	if err := json.Unmarshal(data, &failure); err != nil || failure.Error == nil {
		c.tb.Fatalf("not an error of ours: %s", data)
	}
	return failure.Error
}

// Call is Try for a call that must succeed.
func (c *Client) Call(tool, args string) string {
	c.tb.Helper()
	text, err := c.Try(tool, args)
	if err != nil {
		c.tb.Fatalf("%s %s: %s: %v", tool, args, err.Code, err)
	}
	return text
}

// Fail is Try for a call that must fail.
func (c *Client) Fail(tool, args string) *abi.Error {
	c.tb.Helper()
	text, err := c.Try(tool, args)
	if err == nil {
		c.tb.Fatalf("%s %s succeeded: %s", tool, args, text)
	}
	return err
}

// Tools returns the names of the tools that the client is listed.
func (c *Client) Tools() []string {
	c.tb.Helper()
	list, err := c.Session.ListTools(c.tb.Context(), nil)
	if err != nil {
		c.tb.Fatalf("listing the tools: %v", err)
	}
	names := make([]string, len(list.Tools))
	for i, tool := range list.Tools {
		names[i] = tool.Name
	}
	return names
}
