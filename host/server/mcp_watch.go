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
		w := &watcher{s, m.request, m.view, subscribers(m.session)}
		for pause(ctx) {
			if errors.As(w.look(ctx), new(*identity.Refusal)) {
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

// The notifications of a changed list.
const (
	toolsChanged     = "notifications/tools/list_changed"
	resourcesChanged = "notifications/resources/list_changed"
	promptsChanged   = "notifications/prompts/list_changed"
)

// watcher knows what a client was last told.
type watcher struct {
	*Server
	request identity.Request
	known   *registry.View
	notify  func(ctx context.Context, method string) error
}

// look tells the client which of its lists have changed.
func (w *watcher) look(ctx context.Context) error {
	caller, err := w.opts.Admission.Recheck(ctx, w.request)
	if err != nil {
		return err
	}
	view, err := w.opts.Registry.View(ctx, caller)
	if err != nil || view == w.known {
		return err
	}
	for method, same := range map[string]bool{
		toolsChanged:     reflect.DeepEqual(listTools(view), listTools(w.known)),
		resourcesChanged: reflect.DeepEqual(view.Resources, w.known.Resources),
		promptsChanged:   reflect.DeepEqual(view.Prompts, w.known.Prompts),
	} {
		if !same {
			err = errors.Join(err, w.notify(ctx, method))
		}
	}
	w.known = view
	return err
}

// subscribers notifies the subscriptions of a session, and so reaches no client
// of a revision that has a handshake.
func subscribers(session *mcp.ServerSession) func(context.Context, string) error {
	return func(ctx context.Context, method string) error {
		switch method {
		case toolsChanged:
			return session.NotifyToolListChanged(ctx, nil)
		case resourcesChanged:
			return session.NotifyResourceListChanged(ctx, nil)
		default:
			return session.NotifyPromptListChanged(ctx, nil)
		}
	}
}
