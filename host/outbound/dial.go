package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"cellarer/host/identity"
	"cellarer/sdk/abi"
)

const dialTimeout = 5 * time.Second

// Network is the way out. Its zero value is this machine's own.
type Network struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
	TLS     *tls.Config
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")

	// reserved holds the special ranges that package netip takes for global.
	reserved = identity.Networks{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT and overlay networks
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host services
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("192.88.99.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"), // Teredo among others
		netip.MustParsePrefix("2001:db8::/32"),
		netip.MustParsePrefix("2002::/16"), // 6to4
		netip.MustParsePrefix("3fff::/20"),
	}
)

// public reports whether the address belongs to the open internet.
func public(addr netip.Addr) bool {
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	addr = addr.Unmap()
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !reserved.Contains(addr) && (addr.Is4() || globalIPv6.Contains(addr))
}

// transport connects only to addresses that check lets through. It uses no
// proxy, which would resolve the name again out of its sight.
func (n Network) transport(check func(host string, addr netip.Addr) error) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return n.connect(ctx, address, check)
		},
		TLSClientConfig:        n.TLS.Clone(),
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    dialTimeout,
		IdleConnTimeout:        time.Minute,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    8,
		MaxResponseHeaderBytes: maxHeaderSize,
	}
}

// connect dials the very addresses that it checked, so a name that resolves
// differently the second time gains nothing.
func (n Network) connect(ctx context.Context, address string, check func(string, netip.Addr) error) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "tcp", portText)
	if err != nil {
		return nil, err
	}
	addrs, err := n.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	failure := errors.New("the name has no address")
	addrs = slices.DeleteFunc(addrs, func(addr netip.Addr) bool {
		refusal := check(host, addr.Unmap())
		if refusal != nil {
			failure = refusal
		}
		return refusal != nil
	})
	for _, addr := range addrs {
		conn, err := n.dial(ctx, netip.AddrPortFrom(addr.Unmap(), uint16(port)))
		if err == nil {
			return conn, nil
		}
		failure = err
	}
	return nil, failure
}

func (n Network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if n.Resolve != nil {
		return n.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (n Network) dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	if n.Dial != nil {
		return n.Dial(ctx, address)
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address.String())
}

// routes are the transports for one list of allowed addresses. A new list gets
// new ones, so that no open connection outlives its permission.
type routes struct {
	allowed identity.Networks
	open    *http.Transport
	// inside carries secrets without TLS, and so reaches no public address.
	inside *http.Transport
}

func newRoutes(network Network, allowed identity.Networks) *routes {
	reachable := func(host string, addr netip.Addr) error {
		if public(addr) || allowed.Contains(addr) {
			return nil
		}
		shown := "ADDRESS" // what a name resolves to is not for a caller to learn
		if host == addr.String() {
			shown = host
		}
		return abi.Errorf(abi.CodeForbidden, "`%s` has a private, loopback or reserved address", host).
			WithHint("the Administrator can allow it with `cellarer plugin network allow %s`", shown)
	}
	inside := func(host string, addr netip.Addr) error {
		if public(addr) {
			return abi.Errorf(abi.CodeForbidden, "a secret is not sent to `%s` unencrypted", host).WithHint("use https")
		}
		return reachable(host, addr)
	}
	return &routes{allowed: allowed, open: network.transport(reachable), inside: network.transport(inside)}
}

func (r *routes) close() {
	r.open.CloseIdleConnections()
	r.inside.CloseIdleConnections()
}
