package main

import (
	"context"
	"net"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"cellarer/host"
	"cellarer/host/server"
	"cellarer/host/telemetry"
	"cellarer/sdk/abi"
)

// minMetricsToken is long enough that guesses need no throttle.
const minMetricsToken = 16

func (f *listenFlags) addTelemetryFlags(flags *pflag.FlagSet) {
	traces := &f.app.options.Traces
	flags.StringVar(&f.metricsAddress, "metrics-listen", "", "serve Prometheus metrics at /metrics on this `address`, apart from the clients' one")
	flags.StringVar(&traces.Endpoint, "otlp-endpoint", "", "send OpenTelemetry traces to the OTLP/HTTP collector at this `URL`")
	flags.Float64Var(&traces.Ratio, "trace-ratio", 1, "the `share` of requests to trace, from 0 to 1")
}

func (f *listenFlags) prepareMetrics() error {
	f.http.MetricsToken = f.app.metricsToken
	if token := f.http.MetricsToken; token != "" && len(token) < minMetricsToken {
		return abi.Errorf(abi.CodeInvalid, "the token of the metrics is too short").WithHint("give metrics-token at least %d random characters", minMetricsToken)
	}
	if f.http.MetricsToken != "" || f.metricsAddress != "" {
		f.app.options.Metrics = telemetry.NewMetrics(host.Version())
	}
	return nil
}

// serveBoth keeps the metrics, if they have a listener, up until the last call has ended.
func serveBoth(ctx context.Context, web *server.HTTP, clients, metrics net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	serving, served := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error {
		defer served()
		return web.Serve(ctx, clients)
	})
	if metrics != nil {
		group.Go(func() error { return web.ServeMetrics(serving, metrics) })
	}
	return group.Wait()
}
