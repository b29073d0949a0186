package telemetry

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
)

var (
	// probes come every few seconds, and would drown the rest.
	probes  = []string{"/healthz", "/readyz", "/metrics"}
	methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
)

// Observe counts and traces the requests of a handler. It records no path, as
// that of a one-time link is a secret.
func Observe(next http.Handler, metrics *Metrics, tracer *Tracer) http.Handler {
	if metrics == nil && tracer == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.Contains(probes, r.URL.Path) {
			next.ServeHTTP(w, r)
			return
		}
		response := &response{ResponseWriter: w}
		r, span := tracer.startRequest(r)
		defer func() {
			status, failure := cmp.Or(response.status, http.StatusOK), ""
			metrics.countResponse(status)
			if status >= http.StatusInternalServerError {
				failure = strconv.Itoa(status)
			}
			span.End(failure, attribute.Int("http.response.status_code", status))
		}()
		next.ServeHTTP(response, r)
	})
}

// response notes the status that a handler gives.
type response struct {
	http.ResponseWriter

	status int
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets [http.ResponseController] flush and set deadlines.
func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
