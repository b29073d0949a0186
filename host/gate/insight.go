package gate

import (
	"context"

	"cellarer/host/insight"
	"cellarer/sdk/abi"
)

// InsightOperations returns get_insight.
func InsightOperations(service *insight.Service) []Operation {
	return []Operation{Typed("get_insight", abi.InsightRead, func(ctx context.Context, call *Call, args *abi.GetInsight) (*insight.Report, error) {
		return service.Get(ctx, call.Caller, args)
	})}
}
