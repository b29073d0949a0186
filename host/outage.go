package host

import (
	"context"
	"errors"

	"cellarer/host/gate"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// watched reports the outage of a source or of the catalog: to the caller in
// plain words, and to the operator with its cause.
func (h *Host) watched(operation gate.Operation) gate.Operation {
	if operation.Needs == abi.DocsRead || operation.Needs == abi.HTTP { // their files and networks are not a database's
		return operation
	}
	run := operation.Run
	operation.Run = func(ctx context.Context, call *gate.Call, args []byte) ([]byte, error) {
		result, err := run(ctx, call, args)
		if err != nil {
			err = h.reportOutage(ctx, call, err)
		}
		return result, err
	}
	return operation
}

func (h *Host) reportOutage(ctx context.Context, call *gate.Call, err error) error {
	outage := store.AsOutage(ctx, err)
	if outage == nil {
		return err
	}
	h.Logger.Error("a database has failed", "database", call.Caller.Database, "error", outage)
	if errors.As(err, new(*abi.Error)) {
		return err
	}
	return outage
}
