package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"cellarer/host/identity"
)

// describe says what an HTTP request presents for admission. It fails only if a
// trusted issuer's keys cannot be had.
func (h *HTTP) describe(r *http.Request) (req identity.Request, err error) {
	req = identity.Request{
		Database: mux.Vars(r)["database"],
		Address:  clientAddress(r, h.proxies),
		Client:   identity.ClientName(r.UserAgent()),
		Origin:   h.baseURL(r),
	}
	switch token, presented := bearerToken(r.Header); {
	case !presented:
	case h.server.opts.OAuth.Issuers == nil:
		req.Credential = identity.Bearer(token)
	default:
		req.Credential, err = h.server.opts.OAuth.Issuers.Credential(r.Context(), token, h.ownURL(r), req.Database)
	}
	return req, err
}

// ownURL is baseURL where the client must have no say: with a Host header of its
// choice it could pass off a token that was meant for another server.
func (h *HTTP) ownURL(r *http.Request) string {
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && h.public.URL == "" {
		return "http://" + local.String()
	}
	return h.public.URL
}

// admit holds back the refusal of a repeated bad token for as long as it is told to.
func (h *HTTP) admit(ctx context.Context, req identity.Request) (*identity.Caller, error) {
	caller, err := h.server.admit(ctx, req)
	if refusal, ok := errors.AsType[*identity.Refusal](err); ok && refusal.Reason == identity.ReasonBadToken && refusal.Wait > 0 {
		select {
		case <-time.After(refusal.Wait):
		case <-ctx.Done():
		}
	}
	return caller, err
}

// bearerToken takes any Authorization header for a token, so that a malformed
// one is a bad token and never an anonymous call.
func bearerToken(header http.Header) (token string, presented bool) {
	values := header["Authorization"]
	if len(values) == 0 {
		return "", false
	}
	scheme, token, _ := strings.Cut(values[0], " ")
	if len(values) > 1 || !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return strings.TrimSpace(token), true
}

// clientAddress returns the nearest address on the request's way that is not a
// trusted proxy's. Each proxy appends its own peer to X-Forwarded-For, so all
// that stands further left is the client's own claim. The zero address, which
// is in no range, means that a proxy sent something unreadable.
func clientAddress(r *http.Request, proxies identity.Networks) netip.Addr {
	addr := parseAddress(r.RemoteAddr)
	if !proxies.Contains(addr) {
		return addr
	}
	for _, line := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for _, hop := range slices.Backward(strings.Split(line, ",")) {
			if addr = parseAddress(strings.TrimSpace(hop)); !proxies.Contains(addr) {
				return addr
			}
		}
	}
	return addr
}

// parseAddress reads an address with or without a port.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(text)
	}
	return addr.Unmap().WithZone("")
}
