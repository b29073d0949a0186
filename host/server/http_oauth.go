package server

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gorilla/mux"
	"github.com/segmentio/encoding/json"

	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/sdk/abi"
)

func (h *HTTP) routeOAuth(router *mux.Router) {
	server := h.server.opts.OAuth
	route := func(on *mux.Route, method string, status int, answer func(*http.Request, Visit) (any, error)) {
		on.Handler(h.guard(func(w http.ResponseWriter, r *http.Request) error {
			return h.serveOAuth(w, r, method, status, answer)
		}))
	}
	// Clients also look for it with the endpoint's path at its end.
	route(router.PathPrefix(oauth.ServerMetadataPath), http.MethodGet, http.StatusOK, func(_ *http.Request, v Visit) (any, error) {
		return oauth.DescribeServer(v.URL), nil
	})
	route(router.PathPrefix(oauth.ResourceMetadataPath), http.MethodGet, http.StatusOK, func(r *http.Request, v Visit) (any, error) {
		if metadata, ok := oauth.DescribeResource(v.URL, strings.TrimPrefix(r.URL.Path, oauth.ResourceMetadataPath)); ok {
			return metadata, nil
		}
		return nil, errNoPath
	})
	route(router.Path(oauth.RegisterPath), http.MethodPost, http.StatusCreated, func(r *http.Request, v Visit) (any, error) {
		return server.Register(r, v.Visitor)
	})
	route(router.Path(oauth.TokenPath), http.MethodPost, http.StatusOK, func(r *http.Request, v Visit) (any, error) {
		return server.Token(r, v.URL, v.Visitor)
	})
	route(router.Path(oauth.RevokePath), http.MethodPost, http.StatusOK, func(r *http.Request, _ Visit) (any, error) {
		return struct{}{}, server.Revoke(r)
	})
}

// serveOAuth answers with a value and a status, or with an error in OAuth's form.
func (h *HTTP) serveOAuth(w http.ResponseWriter, r *http.Request, method string, status int, answer func(*http.Request, Visit) (any, error)) error {
	if err := requireMethod(w, r, method); err != nil {
		return err
	}
	var value any
	var err error
	if visit := h.visit(r); visit.OAuthOff() != nil {
		value, status = oauth.Errorf(oauth.InvalidRequest, "%v", visit.OAuthOff()), http.StatusNotFound
	} else if value, err = answer(r, visit); errors.Is(err, errNoPath) {
		return err
	} else if err != nil {
		refusal, ok := errors.AsType[*oauth.Error](err)
		if !ok {
			refusal = oauth.Errorf(oauth.TemporarilyUnavailable, "%v", cause(h.server.public(err)))
		}
		switch value, status = refusal, refusal.Status(); status {
		case http.StatusUnauthorized:
			w.Header().Set("WWW-Authenticate", `Basic realm="cellarer"`)
		case http.StatusTooManyRequests:
			w.Header().Set("Retry-After", "60")
		}
	}
	body, err := json.Marshal(value)
	if err == nil {
		writeJSON(w, status, body)
	}
	return err
}

// SignInOff says why nobody can sign in, or returns nil.
func (v Visit) SignInOff() error {
	if v.Private() {
		return nil
	}
	return abi.Errorf(abi.CodeForbidden, "sign-in is off, as passwords would cross the network unencrypted").
		WithHint("use a personal token, or have the operator put a proxy with TLS before the server and name it with --public-url")
}

// OAuthOff says why apps cannot connect by the address alone, or returns nil.
func (v Visit) OAuthOff() error {
	if v.Prefix == "" || !v.Private() {
		return v.SignInOff()
	}
	return abi.Errorf(abi.CodeForbidden, "sign-in for apps is off, as they look for it at the root of a host, and the server is under %s", v.Prefix).
		WithHint("use a personal token, or have the operator give the server a host name of its own")
}

// describeFailure is the function of that name, with what lets a client begin a
// sign-in added to any challenge.
func (h *HTTP) describeFailure(header http.Header, r *http.Request, err error) int {
	status := describeFailure(header, err)
	challenge, visit := header.Get("WWW-Authenticate"), h.visit(r)
	if challenge == "" || visit.OAuthOff() != nil {
		return status
	}
	path, scopes := r.URL.Path, oauth.MCPScopes
	if database, _, api := strings.Cut(path[1:], "/api/"); api {
		path, scopes = "/"+database+"/api", identity.ScopeAPI
	}
	if _, ok := oauth.DescribeResource(visit.URL, path); !ok {
		return status
	}
	if status == http.StatusUnauthorized {
		challenge += fmt.Sprintf(", scope=%q", oauth.FormatScopes(scopes))
	}
	header.Set("WWW-Authenticate", challenge+fmt.Sprintf(", resource_metadata=%q", visit.URL+oauth.ResourceMetadataPath+path))
	return status
}

// explainSignIn tells one who came without a token why no sign-in begins.
func explainSignIn(err error, visit Visit) error {
	refusal, ok := errors.AsType[*identity.Refusal](err)
	if !ok || refusal.Reason != identity.ReasonNoToken || visit.OAuthOff() == nil {
		return err
	}
	return &identity.Refusal{Reason: refusal.Reason, Cause: refusal.Cause.WithHint("%s; %s", cause(visit.OAuthOff()).Message, refusal.Cause.Hint)}
}
