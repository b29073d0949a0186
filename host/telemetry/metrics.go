package telemetry

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

var durationBounds = []float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}

// Metrics counts what one node does. Whoever calls it keeps the labels to a
// fixed set: nothing that a client, a tenant or a plugin can name is one.
type Metrics struct {
	set      *metrics.Set
	inFlight *metrics.Gauge
	// calls and responses save spelling out a series' name at each use.
	calls     sync.Map // callLabels → callSeries
	responses sync.Map // status → *metrics.Counter
}

type callLabels struct{ tool, outcome string }

type callSeries struct {
	count    *metrics.Counter
	duration *metrics.PrometheusHistogram
}

// NewMetrics returns metrics that have counted nothing.
func NewMetrics(version string) *Metrics {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	set.NewGauge(fmt.Sprintf("cellarer_build_info{version=%q}", version), nil).Set(1)
	return &Metrics{set: set, inFlight: set.NewGauge("cellarer_calls_in_flight", nil)}
}

// WatchWaiting has each scrape ask how many requests wait for their turn.
func (m *Metrics) WatchWaiting(count func() int) {
	if m != nil {
		m.set.GetOrCreateGauge("cellarer_requests_waiting", func() float64 { return float64(count()) })
	}
}

// BeginCall counts a call as in flight, until EndCall.
func (m *Metrics) BeginCall() {
	if m != nil {
		m.inFlight.Inc()
	}
}

// EndCall counts a call that has ended.
func (m *Metrics) EndCall(tool, outcome string, took time.Duration) {
	if m == nil {
		return
	}
	m.inFlight.Dec()
	found, ok := m.calls.Load(callLabels{tool, outcome})
	if !ok {
		found, _ = m.calls.LoadOrStore(callLabels{tool, outcome}, callSeries{
			m.set.GetOrCreateCounter(fmt.Sprintf("cellarer_calls_total{tool=%q,outcome=%q}", tool, outcome)),
			m.set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf("cellarer_call_duration_seconds{tool=%q}", tool), durationBounds),
		})
	}
	series := found.(callSeries)
	series.count.Inc()
	series.duration.Update(took.Seconds())
}

func (m *Metrics) countResponse(status int) {
	if m == nil {
		return
	}
	found, ok := m.responses.Load(status)
	if !ok {
		found, _ = m.responses.LoadOrStore(status, m.set.GetOrCreateCounter(fmt.Sprintf(`cellarer_http_responses_total{code="%d"}`, status)))
	}
	found.(*metrics.Counter).Inc()
}

// Expose answers a scrape, in Prometheus's text format.
func (m *Metrics) Expose(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	m.set.WritePrometheus(w)
	metrics.WriteGoMetrics(w)
	metrics.WriteProcMetrics(w)
	metrics.WriteFDMetrics(w)
}
