package server

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"cellarer/host/identity"
)

// ServeStdio speaks MCP for one member until in or ctx ends. The member is
// admitted anew for every message, so that what is revoked meanwhile is gone.
func (s *Server) ServeStdio(ctx context.Context, database, user string, in io.Reader, out io.Writer) error {
	req := identity.Request{Database: database, Credential: identity.Named(user), Client: "stdio"}
	caller, err := s.admit(ctx, req)
	if err != nil {
		return err
	}
	view, err := s.opts.Registry.View(ctx, caller)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, linkKey{}, &link{request: req}))
	defer cancel()
	conn := newStdioConnection(in, out)
	session, err := s.mcp.Connect(ctx, conn, nil)
	if err != nil {
		return err
	}
	w := &watcher{s, req, view, func(ctx context.Context, method string) error {
		if params := session.InitializeParams(); params != nil && params.ProtocolVersion < handshakeless {
			return conn.Write(ctx, &jsonrpc.Request{Method: method})
		}
		return subscribers(session)(ctx, method)
	}}
	go func() {
		for pause(ctx) {
			_ = w.look(ctx) // a member who is refused now may be admitted again later
		}
		_ = session.Close() // Wait reports how it ended
	}()
	return session.Wait()
}
