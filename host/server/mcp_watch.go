package server

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/identity"
	"cellarer/host/registry"
)

// watchInterval is how often a listening client's lists are looked at. Another
// process may change them, and nothing but the catalog tells of that.
const watchInterval = time.Second

// watchOverHTTP keeps a client that listens informed. The context that it
// returns ends when the client leaves or is no longer admitted, and when the
// server stops.
func (s *Server) watchOverHTTP(ctx context.Context, m *message) (_ context.Context, stop func()) {
	// The stream is meant to stay open; the SDK's keep-alive finds a dead peer.
	_ = http.NewResponseController(m.http).SetWriteDeadline(time.Time{})
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(m.http.owner.stopping, cancel)
	go func() {
		defer cancel()
		for view := m.view; pause(ctx); {
			var err error
			if view, err = s.announceChanges(ctx, m.session, m.request, view); errors.As(err, new(*identity.Refusal)) {
				return
			}
		}
	}()
	return ctx, func() { forget(); cancel() }
}

// pause waits for the next look, and reports whether there is to be one.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(watchInterval):
		return true
	}
}

// announceChanges tells a client which of its lists differ from those in known,
// and returns what it knows afterwards.
func (s *Server) announceChanges(ctx context.Context, session *mcp.ServerSession, req identity.Request, known *registry.View) (*registry.View, error) {
	caller, err := s.opts.Admission.Recheck(ctx, req)
	if err != nil {
		return known, err
	}
	view, err := s.opts.Registry.View(ctx, caller)
	if err != nil || view == known {
		return known, err
	}
	if !reflect.DeepEqual(listTools(view), listTools(known)) {
		err = session.NotifyToolListChanged(ctx, nil)
	}
	if !reflect.DeepEqual(view.Resources, known.Resources) {
		err = errors.Join(err, session.NotifyResourceListChanged(ctx, nil))
	}
	if !reflect.DeepEqual(view.Prompts, known.Prompts) {
		err = errors.Join(err, session.NotifyPromptListChanged(ctx, nil))
	}
	return view, err
}
