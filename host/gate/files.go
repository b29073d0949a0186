package gate

import (
	"context"
	"errors"
	"io"

	"cellarer/host/audit"
	"cellarer/host/entities"
	"cellarer/host/rights"
	"cellarer/host/transfer"
	"cellarer/sdk/abi"
)

// Files is the gate's way in and out for spreadsheets, which are too large to be an operation's JSON.
type Files struct {
	entities *entities.Service
	audit    *audit.Log
}

// NewFiles returns the gate for files.
func NewFiles(service *entities.Service, log *audit.Log) *Files { return &Files{service, log} }

// Export is [transfer.Export] within what the call may read.
func (f *Files) Export(ctx context.Context, call *Call, out io.Writer, extension string, options transfer.ExportOptions) (*transfer.Exported, error) {
	return pass(f, call, "export", abi.DataRead, func(agent entities.Agent) (*transfer.Exported, error) {
		return transfer.Export(ctx, f.entities, agent, out, extension, options)
	})
}

// Import is [transfer.Import] within what the call may write.
func (f *Files) Import(ctx context.Context, call *Call, path string, options transfer.Options) (*transfer.Imported, error) {
	return pass(f, call, "import", abi.DataWrite, func(agent entities.Agent) (*transfer.Imported, error) {
		return transfer.Import(ctx, f.entities, agent, path, options)
	})
}

// Preview is [transfer.Preview] within what the call may write.
func (f *Files) Preview(ctx context.Context, call *Call, path string, options transfer.Options) (*transfer.Previewed, error) {
	return pass(f, call, "preview_import", abi.DataWrite, func(agent entities.Agent) (*transfer.Previewed, error) {
		return transfer.Preview(ctx, f.entities, agent, path, options)
	})
}

// pass checks a transfer as [Gate.Do] checks an operation, and records it in the audit log.
func pass[Result any](f *Files, call *Call, name string, needs abi.Capability, run func(entities.Agent) (*Result, error)) (*Result, error) {
	if !call.Capabilities.Has(needs) || !Permits(call.Caller, needs) {
		return nil, abi.Errorf(abi.CodeForbidden, "this caller may not use `%s`", name)
	}
	caller, reach := call.Caller, rights.Reach{Read: call.Capabilities[abi.DataRead], Write: call.Capabilities[abi.DataWrite]}
	result, err := run(entities.Agent{Caller: caller, Tool: name, Reach: reach})
	outcome := "ok"
	if fault, ok := errors.AsType[*abi.Error](err); ok {
		outcome = string(fault.Code)
	} else if err != nil {
		outcome = string(abi.CodeUnavailable)
	}
	f.audit.Note(audit.Event{Kind: audit.KindCall, Database: caller.Database, User: caller.User, Client: caller.Client, Action: name, Detail: outcome})
	return result, err
}
