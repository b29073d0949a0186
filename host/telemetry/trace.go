package telemetry

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"cellarer/sdk/abi"
)

// flushPatience is how long a stopping server waits for its collector.
const flushPatience = 3 * time.Second

// TraceOptions say where traces go.
type TraceOptions struct {
	// Endpoint is the URL of a collector's OTLP/HTTP receiver. Without one, nothing is traced.
	Endpoint string
	// Headers, each NAME=VALUE, are sent to the collector.
	Headers []string
	// Ratio is the share that is traced of the requests that bring no decision in a traceparent header.
	Ratio float64
}

// Tracer makes spans, and sends them in the background. When the collector is
// slow or down, spans are dropped and calls do not wait.
type Tracer struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// NewTracer returns nil if the options name no collector.
func NewTracer(ctx context.Context, opts TraceOptions, version string, logger *slog.Logger) (*Tracer, error) {
	if opts.Endpoint == "" {
		return nil, nil
	}
	if !(opts.Ratio >= 0 && opts.Ratio <= 1) {
		return nil, abi.Errorf(abi.CodeInvalid, "the share of requests to trace is %v", opts.Ratio).WithHint("give --trace-ratio a number from 0 to 1")
	}
	exporter, err := newExporter(opts, logger)
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "cellarer"), attribute.String("service.version", version)),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(opts.Ratio))))
	return &Tracer{provider, provider.Tracer(scopeName)}, nil
}

// Close sends the spans that wait.
func (t *Tracer) Close() {
	if t != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushPatience)
		defer cancel()
		_ = t.provider.Shutdown(ctx) // lost spans are no reason to fail a stop
	}
}

// Span is a piece of work that is being timed. The zero one records nothing.
type Span struct{ span trace.Span }

// Start begins a span within that of ctx.
func (t *Tracer) Start(ctx context.Context, name string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	ctx, span := t.tracer.Start(ctx, name)
	return ctx, Span{span}
}

func (t *Tracer) startRequest(r *http.Request) (*http.Request, Span) {
	if t == nil {
		return r, Span{}
	}
	name, method := r.Method, r.Method
	if !slices.Contains(methods, method) {
		name, method = "HTTP", "_OTHER"
	}
	ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attribute.String("http.request.method", method)))
	return r.WithContext(ctx), Span{span}
}

// End ends the span. failure is the kind of its error, if it had one, and never
// the error's text, which may quote data.
func (s Span) End(failure string, attributes ...attribute.KeyValue) {
	if s.span == nil {
		return
	}
	s.span.SetAttributes(slices.Clone(attributes)...) // the copy keeps the caller's off the heap
	if failure != "" {
		s.span.SetAttributes(attribute.String("error.type", failure))
		s.span.SetStatus(codes.Error, "")
	}
	s.span.End()
}
