package gate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cellarer/host/entities"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// DataOperations returns the operations on entities. The entity types that a
// tool's capabilities name narrow the caller's rights, on every hop.
func DataOperations(service *entities.Service) []Operation {
	return []Operation{
		data("list_entity_types", abi.DataRead, service.ListTypes),
		data("get_entity_type", abi.DataRead, service.GetType),
		data("get_schema", abi.DataRead, service.Schema),
		data("search_entities", abi.DataRead, service.Search),
		data("get_entity", abi.DataRead, service.Get),
		data("aggregate_entities", abi.DataRead, service.Aggregate),
		data("explain_access", abi.DataRead, service.Explain),
		data("get_history", abi.DataRead, service.History),
		data("read_attachment", abi.DataRead, service.ReadAttachment),
		data("write_entities", abi.DataWrite, service.Write),
		data("delete_entities", abi.DataWrite, service.Delete),
		data("undo_change", abi.DataWrite, service.Undo),
		data("write_attachment", abi.DataWrite, service.WriteAttachment),
		data("share_entity", abi.DataWrite, service.Share),
		data("count_entities", abi.DataRead, service.Count),
		data("open_form", abi.DataRead, service.OpenForm),
		data("press_button", abi.DataWrite, service.PressButton),
	}
}

func data[Args, Result any](name string, needs abi.Capability, run func(context.Context, entities.Agent, *Args) (Result, error)) Operation {
	return Typed(name, needs, func(ctx context.Context, call *Call, args *Args) (Result, error) {
		reach := rights.Reach{Read: call.Capabilities[abi.DataRead]}
		if needs == abi.DataWrite {
			reach.Write = call.Capabilities[abi.DataWrite]
		}
		result, err := run(ctx, entities.Agent{Caller: call.Caller, Tool: call.Tool, Reach: reach, Form: call.Form}, args)
		if missing, ok := errors.AsType[*abi.Error](err); ok && missing.Code == abi.CodeNotFound {
			if reached := slices.Concat(reach.Read, reach.Write); !slices.Contains(reached, abi.AllTypes) {
				err = missing.WithHint("%s. The plugin's capabilities reach only %s", strings.TrimSuffix(missing.Hint, "?"), strings.Join(reached, ", "))
			}
		}
		return result, err
	})
}
