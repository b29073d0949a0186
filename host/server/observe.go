package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"cellarer/host/identity"
	"cellarer/host/telemetry"
	"cellarer/sdk/abi"
)

// pluginLabel stands in metrics for every tool that is not built in, of which there may be any number.
const pluginLabel = "(plugin)"

// knownOutcomes bound a label: a plugin may fail with a code of its own making.
var knownOutcomes = []abi.Code{
	outcomeOK, outcomeCancelled, abi.Code(identity.ReasonScope), abi.CodeInvalid, abi.CodeNotFound, abi.CodeForbidden,
	abi.CodeConflict, abi.CodeLimit, abi.CodeTimeout, abi.CodeScript, abi.CodePlugin, abi.CodeUnavailable,
}

// observation is one call of a tool, as the log, the metrics and the traces see it.
type observation struct {
	opts        *Options
	caller      *identity.Caller
	tool, label string
	began       time.Time
	span        telemetry.Span
}

func (s *Server) observe(ctx context.Context, caller *identity.Caller, tool, label string) (context.Context, observation) {
	o := observation{opts: &s.opts, caller: caller, tool: tool, label: label, began: time.Now()}
	s.opts.Metrics.BeginCall()
	if s.opts.Tracer != nil {
		ctx, o.span = s.opts.Tracer.Start(ctx, "tools/call "+tool)
	}
	return ctx, o
}

func (o *observation) end(ctx context.Context, err error) {
	took, result, failure := time.Since(o.began), outcome(ctx, err), ""
	if !slices.Contains(knownOutcomes, abi.Code(result)) {
		result = string(abi.CodePlugin)
	}
	if err != nil {
		failure = result
	}
	o.opts.Metrics.EndCall(o.label, result, took)
	o.span.End(failure, attribute.String("gen_ai.tool.name", o.tool), attribute.String("cellarer.database", o.caller.Database))
	if o.opts.Logger.Enabled(ctx, slog.LevelDebug) {
		o.opts.Logger.Debug("call", "database", o.caller.Database, "user", o.caller.User, "tool", o.tool, "outcome", result, "seconds", took.Seconds())
	}
}

var errMetricsToken = &statusError{http.StatusUnauthorized,
	abi.Errorf(abi.CodeForbidden, "the metrics need their own token").WithHint("send the setting metrics-token as a bearer token")}

func (h *HTTP) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	token, _ := bearerToken(r.Header)
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(h.metricsToken))
	if h.metricsToken != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return errMetricsToken
	}
	h.server.opts.Metrics.Expose(w)
	return nil
}

// ServeMetrics is Serve for a listener that has only the metrics and the
// probes. It asks for no token unless there is one. The server must have metrics.
func (h *HTTP) ServeMetrics(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.Handle("/metrics", h.handle(h.serveMetrics))
	routes.Handle("/healthz", h.handle(h.serveHealth))
	routes.Handle("/readyz", h.handle(h.serveReadiness))
	return h.serve(ctx, listener, routes)
}
