package telemetry

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/net/http/httpguts"

	"cellarer/sdk/abi"
)

const (
	scopeName  = "cellarer"
	tracesPath = "/v1/traces"
	// statusError is OTLP's number for a failure, which is not the Go API's.
	statusError = 2
)

// exporter speaks OTLP over HTTP, in its JSON encoding. OpenTelemetry's own
// exporter would link gRPC into every server, traced or not.
type exporter struct {
	url    string
	header http.Header
	logger *slog.Logger
}

func newExporter(opts TraceOptions, logger *slog.Logger) (*exporter, error) {
	address, err := url.Parse(opts.Endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, abi.Errorf(abi.CodeInvalid, "the collector's address is no URL").WithHint("write it like --otlp-endpoint http://localhost:4318")
	}
	if !strings.HasSuffix(address.Path, tracesPath) {
		address = address.JoinPath(tracesPath)
	}
	e := &exporter{url: address.String(), header: http.Header{"Content-Type": {"application/json"}}, logger: logger}
	for _, header := range opts.Headers {
		name, value, ok := strings.Cut(header, "=")
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, abi.Errorf(abi.CodeInvalid, "a header for the collector is malformed").WithHint("write each as NAME=VALUE")
		}
		e.header.Add(name, value)
	}
	return e, nil
}

// ExportSpans logs a failure itself: the SDK would print it past the logger.
func (e *exporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if len(spans) == 0 {
		return nil
	}
	if err := e.send(ctx, spans); err != nil {
		e.logger.Warn("some spans are lost", "spans", len(spans), "error", err)
	}
	return nil
}

func (*exporter) Shutdown(context.Context) error { return nil }

func (e *exporter) send(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	body, err := json.Marshal(encodeSpans(spans))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = e.header.Clone()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the collector answers %s", response.Status)
	}
	_, err = io.Copy(io.Discard, io.LimitReader(response.Body, 1<<16)) // so that the connection is used again
	return err
}

type (
	otlpRequest struct {
		ResourceSpans [1]struct {
			Resource struct {
				Attributes []otlpAttribute `json:"attributes"`
			} `json:"resource"`
			ScopeSpans [1]struct {
				Scope struct {
					Name string `json:"name"`
				} `json:"scope"`
				Spans []otlpSpan `json:"spans"`
			} `json:"scopeSpans"`
		} `json:"resourceSpans"`
	}
	otlpSpan struct {
		TraceID    string          `json:"traceId"`
		SpanID     string          `json:"spanId"`
		ParentID   string          `json:"parentSpanId,omitempty"`
		Name       string          `json:"name"`
		Kind       int             `json:"kind"`
		Start      int64           `json:"startTimeUnixNano,string"`
		End        int64           `json:"endTimeUnixNano,string"`
		Attributes []otlpAttribute `json:"attributes,omitempty"`
		Status     struct {
			Code int `json:"code,omitempty"`
		} `json:"status"`
	}
	otlpAttribute struct {
		Key   string `json:"key"`
		Value struct {
			String *string `json:"stringValue,omitempty"`
			Int    *int64  `json:"intValue,omitempty,string"`
		} `json:"value"`
	}
)

// encodeSpans takes spans of one tracer, which share a resource and a scope.
func encodeSpans(spans []sdktrace.ReadOnlySpan) (request otlpRequest) {
	request.ResourceSpans[0].Resource.Attributes = encodeAttributes(spans[0].Resource().Attributes())
	scope := &request.ResourceSpans[0].ScopeSpans[0]
	scope.Scope.Name = scopeName
	for _, span := range spans {
		encoded := otlpSpan{
			TraceID: span.SpanContext().TraceID().String(), SpanID: span.SpanContext().SpanID().String(), Name: span.Name(), Kind: int(span.SpanKind()),
			Start: span.StartTime().UnixNano(), End: span.EndTime().UnixNano(), Attributes: encodeAttributes(span.Attributes()),
		}
		if span.Parent().IsValid() {
			encoded.ParentID = span.Parent().SpanID().String()
		}
		if span.Status().Code == codes.Error {
			encoded.Status.Code = statusError
		}
		scope.Spans = append(scope.Spans, encoded)
	}
	return request
}

func encodeAttributes(attributes []attribute.KeyValue) []otlpAttribute {
	encoded := make([]otlpAttribute, len(attributes))
	for i, given := range attributes {
		if encoded[i].Key = string(given.Key); given.Value.Type() == attribute.INT64 {
			encoded[i].Value.Int = new(given.Value.AsInt64())
		} else {
			encoded[i].Value.String = new(given.Value.AsString())
		}
	}
	return encoded
}
