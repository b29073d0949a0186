package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cellarer/host"
	"cellarer/host/certificate"
	"cellarer/host/collections"
	"cellarer/host/identity"
	"cellarer/host/server"
)

// listenFlags are the options of the commands that serve over HTTP.
type listenFlags struct {
	app            *app
	address        string
	metricsAddress string
	http           server.HTTPOptions
	tls            certificate.Settings
	limits         identity.Limits
	proxies        []string
	cpuProfile     string
}

// addListenFlags also makes settings of the flags that the command has already.
func addListenFlags(cmd *cobra.Command, a *app) *listenFlags {
	f := &listenFlags{app: a, limits: identity.DefaultLimits}
	flags, limits := cmd.Flags(), &f.limits
	flags.StringVar(&f.address, "listen", server.DefaultListen, "the `address` to listen on")
	flags.StringVar(&f.http.PublicURL, "public-url", "", "the `URL` at which clients reach the server, if it has TLS or a proxy stands before it")
	flags.StringSliceVar(&f.http.Hosts, "allow-host", nil, "another host `name` that clients may address")
	flags.StringSliceVar(&f.http.Origins, "allow-origin", nil, "the `origin` of web pages that may call the server")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil, "the address or CIDR `range` of a proxy whose X-Forwarded-For is believed")
	flags.IntVar(&limits.Token, "rate-limit", limits.Token, "`requests` a minute for each token; 0 is no limit")
	flags.IntVar(&limits.Anonymous, "anonymous-rate-limit", limits.Anonymous, "`requests` a minute for each address without a token; 0 is no limit")
	flags.DurationVar(&a.options.CallTimeout, "call-timeout", server.DefaultCallTimeout, "how long one call may take")
	flags.StringVar(&f.cpuProfile, "cpu-profile", "", "write a CPU profile to this `file` on stopping")
	flags.StringVar(&f.tls.CertFile, "tls-cert", "", "serve TLS with the certificate chain in this PEM `file`, which is read again when it changes")
	flags.StringVar(&f.tls.KeyFile, "tls-key", "", "the PEM `file` of that certificate's key")
	flags.BoolVar(&f.tls.ACME, "acme", false, "serve TLS with a certificate for --public-url from an ACME authority, and accept its terms")
	flags.StringVar(&f.tls.Directory, "acme-directory", "", "that authority's `URL` (default Let's Encrypt)")
	flags.StringVar(&f.tls.Email, "acme-email", "", "an `address` at which that authority can reach you")
	f.addTelemetryFlags(flags)
	markSettings(flags)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return f.settle(cmd) }
	return f
}

// settle completes and checks the options, before the host is opened with them.
func (f *listenFlags) settle(cmd *cobra.Command) (err error) {
	if err := f.app.settle(cmd); err != nil {
		return err
	}
	if f.limits.Token < 0 || f.limits.Anonymous < 0 || f.app.options.CallTimeout <= 0 {
		return withUsage(cmd, errors.New("a rate limit cannot be negative, and --call-timeout must be above zero"))
	}
	f.app.options.Limits = &f.limits
	if f.http.Proxies, err = identity.ParseNetworks(f.proxies); err != nil {
		return err
	}
	if name, _, err := net.SplitHostPort(f.address); err == nil && name != "" {
		f.http.Hosts = append(f.http.Hosts, name)
	}
	return f.prepareMetrics()
}

func listen(ctx context.Context, address, flag string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give a free address with --%s, as in --%[2]s 127.0.0.1:8421", err, flag)
	}
	return listener, nil
}

// serve calls prepare once nothing else can keep the server from starting, so
// that a token, which is shown only once, is never made in vain.
func (f *listenFlags) serve(cmd *cobra.Command, h *host.Host, prepare func(*welcome) error) (err error) {
	web, err := h.HTTP(f.http)
	if err != nil {
		return err
	}
	secure, err := certificate.Config(certificate.Options{Settings: f.tls, PublicURL: f.http.PublicURL, Vault: h.Vault, Logger: h.Logger, Now: h.Now})
	if err != nil {
		return err
	}
	listener, err := listen(cmd.Context(), f.address, "listen")
	if err != nil {
		return err
	}
	defer listener.Close()
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	var metrics net.Listener
	if f.metricsAddress != "" {
		if metrics, err = listen(cmd.Context(), f.metricsAddress, "metrics-listen"); err != nil {
			return err
		}
		defer metrics.Close()
	}
	if err := h.Warm(cmd.Context()); err != nil {
		return err
	}
	h.Collections.Follow(time.Tick(collections.FollowInterval))
	tuneRuntime(cmd.Context())
	stopProfile, err := profileCPU(f.cpuProfile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()
	welcome := newWelcome(cmd, h, f.url(listener))
	if err := h.Server.Announce(cmd.Context(), welcome.URL); err != nil {
		return err
	}
	if err := prepare(welcome); err != nil {
		return err
	}
	// A person at a terminal has just read the same.
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		h.Logger.Info("serving", "version", host.Version(), "listen", listener.Addr(), "url", welcome.URL)
		if metrics != nil {
			h.Logger.Info("serving metrics", "listen", metrics.Addr())
		}
		defer h.Logger.Info("stopped")
	}
	return serveBoth(cmd.Context(), web, listener, metrics)
}

// url returns where clients find the server, and warns if their tokens would
// cross a network unencrypted.
func (f *listenFlags) url(listener net.Listener) string {
	bound := netip.MustParseAddrPort(listener.Addr().String())
	if !bound.Addr().IsLoopback() && !strings.HasPrefix(f.http.PublicURL, "https://") {
		f.app.options.Logger.Warn("other machines can reach the server over plain HTTP; give it --acme or --tls-cert, or a proxy with TLS, and --public-url", "listen", bound)
	}
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return cmp.Or(strings.TrimSuffix(f.http.PublicURL, "/"), "http://"+bound.String())
}
