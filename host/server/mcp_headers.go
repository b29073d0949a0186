package server

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/registry"
)

const maxMirrors = 256

// mcpServerFor returns the shared server, unless the request calls a tool whose
// schema has clients mirror arguments in headers. A gateway may act on those, so
// they must match the body, and the SDK checks that only for a tool that it knows.
// It also checks that Mcp-Name is the body's tool.
func (s *Server) mcpServerFor(r *http.Request) *mcp.Server {
	name := decodeHeader(r.Header.Get("Mcp-Name"))
	l, _ := r.Context().Value(linkKey{}).(*link)
	if name == "" || l.caller == nil {
		return s.mcp
	}
	view, err := s.opts.Registry.View(r.Context(), l.caller)
	if err != nil {
		return s.mcp // dispatch meets the same error, and reports it
	}
	tool, ok := view.Tool(name)
	if !ok || tool.Builtin || !bytes.Contains(tool.Input, []byte(`"x-mcp-header"`)) {
		return s.mcp
	}
	server, ok := s.mirrors.Get(tool)
	if !ok {
		server = s.newMCPServer()
		if err := declare(server, tool); err != nil {
			s.opts.Logger.Warn("clients will not list a tool whose x-mcp-header is malformed", "tool", tool.Name, "error", err)
		}
		s.mirrors.Add(tool, server)
	}
	return server
}

// decodeHeader undoes the =?base64?...?= in which a client may wrap a header's value.
func decodeHeader(value string) string {
	if encoded, ok := strings.CutPrefix(value, "=?base64?"); ok {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?=")) // the SDK refuses what is malformed
		return string(decoded)
	}
	return value
}

// declare gives no handler, as dispatch answers first.
func declare(server *mcp.Server, tool *registry.Tool) (err error) {
	defer recoverAs(&err)
	server.AddTool(&mcp.Tool{Name: tool.Name, InputSchema: tool.Input}, nil)
	return nil
}
