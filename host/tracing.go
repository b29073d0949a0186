package host

import (
	"context"
	"errors"

	"cellarer/host/gate"
	"cellarer/host/telemetry"
	"cellarer/sdk/abi"
)

func (h *Host) openTelemetry(ctx context.Context) (err error) {
	h.tracer, err = telemetry.NewTracer(ctx, h.Traces, Version(), h.Logger)
	h.stopLater(h.tracer.Close)
	return err
}

// traced gives each use of an operation a span, which parts the host's time from the module's.
func (h *Host) traced(operation gate.Operation) gate.Operation {
	if h.tracer == nil {
		return operation
	}
	name, run := operation.Name, operation.Run
	operation.Run = func(ctx context.Context, call *gate.Call, args []byte) ([]byte, error) {
		ctx, span := h.tracer.Start(ctx, name)
		result, err := run(ctx, call, args)
		var failure abi.Code
		if known, ok := errors.AsType[*abi.Error](err); ok {
			failure = known.Code
		} else if err != nil {
			failure = abi.CodeUnavailable
		}
		span.End(string(failure))
		return result, err
	}
	return operation
}
