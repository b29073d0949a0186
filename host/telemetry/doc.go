// Package telemetry tells operators what the server is doing: logs without
// secrets, Prometheus metrics and OpenTelemetry traces. None of the three holds
// a call's arguments or results. A nil [Metrics] or [Tracer] is one that is off.
//
// It imports nothing of the host.
package telemetry
