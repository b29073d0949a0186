package host

import (
	"context"
	"fmt"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/registry"
)

// RemoveMember ends a membership, and drops the member's grants and shares so
// that the next person of that name does not inherit them. A source that is
// down does not keep anyone in.
func (h *Host) RemoveMember(ctx context.Context, database, user string) error {
	return h.removeMember(ctx, identity.Operator, database, user)
}

func (h *Host) removeMember(ctx context.Context, by audit.Actor, database, user string) error {
	member, err := h.Identity.Caller(ctx, database, user)
	if err != nil {
		return err
	}
	editor, remains := h.Databases.Editor(ctx, h.Identity, by, database)
	if remains == nil {
		remains = editor.Forget(ctx, member.User)
	}
	if err := h.Identity.RemoveMember(ctx, by, database, user); err != nil {
		return err
	}
	if remains != nil {
		return fmt.Errorf("%s is no longer a member, but their grants and shares remain: %w; add and remove them again when the database answers", member.User, remains)
	}
	return nil
}

// View returns the tools, resources and prompts that a member may use.
func (h *Host) View(ctx context.Context, database, user string) (*registry.View, error) {
	caller, err := h.Identity.Caller(ctx, database, user)
	if err != nil {
		return nil, err
	}
	return h.Registry.View(ctx, caller)
}

// Warm loads the built-in tools, so that the first caller does not wait for that.
func (h *Host) Warm(ctx context.Context) error {
	version, err := h.Catalog.Version(ctx)
	if err != nil {
		return err
	}
	_, err = h.Registry.View(ctx, &identity.Caller{CatalogVersion: version})
	return err
}
