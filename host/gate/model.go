package gate

import (
	"context"

	"cellarer/host/modelling"
	"cellarer/sdk/abi"
)

// ModelOperations returns the operations on a database's model, which are for admins.
func ModelOperations(service *modelling.Service) []Operation {
	return []Operation{
		onModel("get_model", abi.ModelRead, service.Get),
		onModel("write_model", abi.ModelWrite, service.Write),
		onModel("rename", abi.ModelWrite, service.Rename),
	}
}

func onModel[Args, Result any](name string, needs abi.Capability, run func(context.Context, modelling.Agent, *Args) (Result, error)) Operation {
	return Typed(name, needs, func(ctx context.Context, call *Call, args *Args) (Result, error) {
		return run(ctx, modelling.Agent{Caller: call.Caller, Tool: call.Tool}, args)
	})
}
