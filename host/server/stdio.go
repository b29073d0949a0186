package server

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/identity"
)

// ServeStdio speaks MCP for one member until in or ctx ends. The member is
// admitted anew for every message, so that what is revoked meanwhile is gone.
func (s *Server) ServeStdio(ctx context.Context, database, user string, in io.Reader, out io.Writer) error {
	req := identity.Request{Database: database, Credential: identity.Named(user), Client: "stdio"}
	caller, err := s.opts.Admission.Admit(ctx, req)
	if err != nil {
		return err
	}
	view, err := s.opts.Registry.View(ctx, caller)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, linkKey{}, &link{request: req}))
	defer cancel()
	session, err := s.mcp.Connect(ctx, &drainingTransport{&mcp.IOTransport{
		Reader: io.NopCloser(in), Writer: keptOpen{out}, MaxLineLength: MaxRequestBytes,
	}}, nil)
	if err != nil {
		return err
	}
	go func() {
		for pause(ctx) {
			// A member who is refused now may be admitted again later.
			view, _ = s.announceChanges(ctx, session, req, view)
		}
		_ = session.Close() // Wait reports how it ended
	}()
	return session.Wait()
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
