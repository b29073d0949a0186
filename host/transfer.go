package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cellarer/host/audit"
	"cellarer/host/entities"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// Transfer runs an import or an export, which is named by tool, with a member's
// rights, and records its outcome in the audit log.
func (h *Host) Transfer(ctx context.Context, database, user, tool string, run func(entities.Agent) error) error {
	member, err := h.Identity.Caller(ctx, database, cmp.Or(user, identity.Administrator))
	if err != nil {
		return err
	}
	caller := *member
	caller.Client = identity.Operator.Client
	err = run(entities.Agent{Caller: &caller, Tool: tool, Reach: rights.FullReach})
	outcome := "ok"
	if fault, ok := errors.AsType[*abi.Error](err); ok {
		outcome = string(fault.Code)
	} else if err != nil {
		outcome = string(abi.CodeUnavailable)
	}
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("the %s was interrupted", tool)
	}
	h.Audit.Note(audit.Event{Kind: audit.KindCall, Database: caller.Database, User: caller.User, Client: caller.Client, Action: tool, Detail: outcome})
	return err
}
