package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/server"
)

// listenFlags are the options of the commands that serve over HTTP.
type listenFlags struct {
	address    string
	http       server.HTTPOptions
	proxies    []string
	cpuProfile string
}

func addListenFlags(cmd *cobra.Command, a *app) *listenFlags {
	f, flags, limits := &listenFlags{}, cmd.Flags(), identity.DefaultLimits
	flags.StringVar(&f.address, "listen", server.DefaultListen, "the `address` to listen on")
	flags.StringVar(&f.http.PublicURL, "public-url", "", "the `URL` at which clients reach the server, if a proxy stands before it")
	flags.StringSliceVar(&f.http.Hosts, "allow-host", nil, "another host `name` that clients may address")
	flags.StringSliceVar(&f.http.Origins, "allow-origin", nil, "the `origin` of web pages that may call the server")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "the address or CIDR `range` of a proxy whose X-Forwarded-For is believed")
	flags.IntVar(&limits.Token, "rate-limit", limits.Token, "`requests` a minute for each token; 0 is no limit")
	flags.IntVar(&limits.Anonymous, "anonymous-rate-limit", limits.Anonymous, "`requests` a minute for each address without a token; 0 is no limit")
	flags.DurationVar(&a.options.CallTimeout, "call-timeout", server.DefaultCallTimeout, "how long one call may take")
	flags.StringVar(&f.cpuProfile, "cpu-profile", "", "write a CPU profile to this `file` on stopping")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if limits.Token < 0 || limits.Anonymous < 0 || a.options.CallTimeout <= 0 {
			return withUsage(cmd, errors.New("a rate limit cannot be negative, and --call-timeout must be above zero"))
		}
		a.options.Limits = &limits
		return nil
	}
	return f
}

// serve calls prepare once nothing else can keep the server from starting, so
// that a token, which is shown only once, is never made in vain.
func (f *listenFlags) serve(cmd *cobra.Command, h *host.Host, prepare func(*welcome) error) (err error) {
	if f.http.Proxies, err = identity.ParseNetworks(f.proxies); err != nil {
		return err
	}
	if name, _, err := net.SplitHostPort(f.address); err == nil && name != "" {
		f.http.Hosts = append(f.http.Hosts, name)
	}
	web, err := h.HTTP(f.http)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.address)
	if err != nil {
		return fmt.Errorf("%w; give a free address with --listen, as in --listen 127.0.0.1:8421", err)
	}
	defer listener.Close()
	if err := h.Warm(cmd.Context()); err != nil {
		return err
	}
	tuneRuntime(cmd.Context())
	stopProfile, err := profileCPU(f.cpuProfile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()
	welcome := newWelcome(cmd, h, f.url(cmd, listener))
	if err := h.Server.Announce(cmd.Context(), welcome.URL); err != nil {
		return err
	}
	if err := prepare(welcome); err != nil {
		return err
	}
	return web.Serve(cmd.Context(), listener)
}

// url returns where clients find the server, and warns if their tokens would
// cross a network unencrypted.
func (f *listenFlags) url(cmd *cobra.Command, listener net.Listener) string {
	bound := netip.MustParseAddrPort(listener.Addr().String())
	if !bound.Addr().IsLoopback() && !strings.HasPrefix(f.http.PublicURL, "https://") {
		advise(cmd, "Warning: other machines can reach %s over plain HTTP. Put a proxy with TLS before it, and name that with --public-url.", bound)
	}
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return cmp.Or(strings.TrimSuffix(f.http.PublicURL, "/"), "http://"+bound.String())
}
