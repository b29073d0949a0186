package server

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gorilla/mux"

	"cellarer/host/identity"
)

const maxClientName = 80

// describe says what an HTTP request presents for admission.
func (h *HTTP) describe(r *http.Request) identity.Request {
	return identity.Request{
		Database:   mux.Vars(r)["database"],
		Credential: credential(r.Header),
		Address:    clientAddress(r, h.proxies),
		Client:     clientName(r.UserAgent()),
	}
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

// credential takes any Authorization header for a token, so that a malformed
// one is a bad token and never an anonymous call.
func credential(header http.Header) identity.Credential {
	values := header["Authorization"]
	if len(values) == 0 {
		return identity.Credential{}
	}
	scheme, token, _ := strings.Cut(values[0], " ")
	if len(values) > 1 || !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	return identity.Bearer(strings.TrimSpace(token))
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

// clientName makes what a client says about itself fit for logs and terminals.
func clientName(claimed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, strings.ToValidUTF8(claimed[:min(len(claimed), maxClientName)], ""))
}
