package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/netip"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/segmentio/encoding/json"

	"cellarer/host/oauth"
	"cellarer/sdk/abi"
)

const (
	// maxBatch bounds the messages of one request, in the revisions that have batches.
	maxBatch = 50
	// maxIntroductions bounds how many clients' names are remembered.
	maxIntroductions = 10_000
)

// mcpEndpoint is the SDK's Streamable HTTP transport, without sessions.
type mcpEndpoint struct {
	plain, streaming http.Handler
	// introductions holds the name that a client gave in its handshake, which
	// its later requests do not repeat. It serves the logs alone.
	introductions *lru.Cache[introduction, string]
}

type introduction struct {
	database, user, agent string
	address               netip.Addr
}

func newMCPEndpoint(server *Server) *mcpEndpoint {
	transport := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(server.mcpServerFor, &mcp.StreamableHTTPOptions{
			Stateless:                  true,
			JSONResponse:               plain,
			DisableLocalhostProtection: true, // it breaks behind a proxy: see sites
			MaxRequestBodyBytes:        -1,   // receive has bounded it
		})
	}
	introductions, _ := lru.New[introduction, string](maxIntroductions) // fails only for a size below one
	return &mcpEndpoint{plain: transport(true), streaming: transport(false), introductions: introductions}
}

func (h *HTTP) serveMCP(w http.ResponseWriter, r *http.Request) error {
	req, err := h.describe(r)
	if err != nil {
		return err
	}
	req.MembersOnly = req.Database != "" && strings.HasPrefix(r.URL.Path[1+len(req.Database):], oauth.SignedInPath)
	l := &link{request: req}
	caller, err := h.admit(r.Context(), l.request)
	if err != nil {
		return err
	}
	if err := requireMethod(w, r, http.MethodPost); err != nil {
		return err
	}
	body, turn, err := h.receive(w, r, caller)
	if err != nil {
		return err
	}
	defer turn.end()
	batch, err := isBatch(body)
	if err != nil {
		return err
	}
	if !batch {
		l.caller = caller
	}
	l.http = &httpLink{ResponseWriter: w, owner: h, request: r, turn: turn, agent: l.request.Client, batch: batch}
	r = r.WithContext(context.WithValue(r.Context(), linkKey{}, l))
	if len(body) >= leastLifted && h.server.mcpServerFor(r) == h.server.mcp { // any other compares them with the headers
		body, l.arguments = liftArguments(body)
	}
	transport := h.mcp.transportFor(r, body)
	l.http.whole = !batch && transport == h.mcp.plain
	r.Body = io.NopCloser(bytes.NewReader(body))
	transport.ServeHTTP(l.http, r)
	return nil
}

var acceptAll = []string{"*/*"}

// transportFor chooses plain JSON, which is cheaper for both sides, unless the
// request may want progress. The word in an argument only costs a stream.
func (e *mcpEndpoint) transportFor(r *http.Request, body []byte) http.Handler {
	transport := e.plain
	if bytes.Contains(body, []byte(`"progressToken"`)) && strings.Contains(strings.Join(r.Header["Accept"], ","), "text/event-stream") {
		transport = e.streaming
	}
	// The SDK turns away a client that cannot take a stream even when it sends none.
	r.Header["Accept"] = acceptAll
	return transport
}

func isBatch(body []byte) (bool, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return false, nil
	}
	messages := 0
	for t := json.NewTokenizer(body); t.Next() && messages <= maxBatch; {
		if t.Depth == 1 {
			messages = max(messages, t.Index+1)
		}
	}
	if messages > maxBatch {
		return true, &statusError{http.StatusRequestEntityTooLarge,
			abi.Errorf(abi.CodeLimit, "a batch holds more than %d messages", maxBatch).WithHint("send them in several requests")}
	}
	return true, nil
}
