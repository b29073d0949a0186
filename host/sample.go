package host

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cellarer/host/demo"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// DemoUser is a member of the sample company, with a new token.
type DemoUser struct {
	demo.User
	Token string
}

// OpenDemo makes the sample company unless the home has it already, and gives
// its users new tokens for reading and writing.
func (h *Host) OpenDemo(ctx context.Context) ([]DemoUser, error) {
	path := filepath.Join(h.Home, "demo-company.sqlite")
	known, err := store.Databases(ctx, h.Catalog.DB)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(known, func(d *store.Database) bool { return d.Name == demo.Database }); {
	case i < 0:
		err = h.createDemo(ctx, path)
	case !sameSource(known[i].Location, path):
		err = abi.Errorf(abi.CodeConflict, "the database `%s` is not the sample company", demo.Database).
			WithHint("give the demo a home of its own with --home, or run `cellarer db detach %s`", demo.Database)
	}
	if err != nil {
		return nil, err
	}
	return h.demoTokens(ctx)
}

func (h *Host) createDemo(ctx context.Context, path string) error {
	if err := demo.Create(ctx, path, h.Now()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := h.Databases.Attach(ctx, identity.Operator, demo.Database, path, true); err != nil {
		return err
	}
	if err := h.staffDemo(ctx); err != nil {
		// The next run starts over, rather than serve half a company.
		return errors.Join(err, h.Databases.Detach(context.WithoutCancel(ctx), identity.Operator, demo.Database))
	}
	return nil
}

func (h *Host) staffDemo(ctx context.Context) error {
	for _, u := range demo.Users() {
		member := identity.Member{Database: demo.Database, Name: u.Name, Admin: u.Admin, Groups: u.Groups, Attrs: u.Attrs}
		if err := h.Identity.AddMember(ctx, identity.Operator, member, nil); err != nil {
			return err
		}
	}
	if err := h.furnishDemo(ctx); err != nil {
		return err
	}
	editor, err := h.Databases.Editor(ctx, h.Identity, identity.Operator, demo.Database)
	if err != nil {
		return err
	}
	for _, g := range demo.Grants() {
		var can rights.Actions
		if err := can.UnmarshalText([]byte(strings.Join(g.Can, ","))); err != nil {
			return err
		}
		if err := editor.Grant(ctx, rights.Grant{Type: g.Type, To: g.To, Can: can, Where: g.Where, Hide: g.Hide, Mask: g.Mask}); err != nil {
			return err
		}
	}
	return nil
}

// furnishDemo builds the company's apps as its director's agent would: through the gate.
func (h *Host) furnishDemo(ctx context.Context) error {
	director, err := h.Identity.Caller(ctx, demo.Database, demo.Users()[0].Name)
	if err != nil {
		return err
	}
	caller := *director
	caller.Client, caller.Scopes = identity.Operator.Client, identity.ScopeRead|identity.ScopeWrite
	all := []string{abi.AllTypes}
	call := &gate.Call{Caller: &caller, Tool: "demo", Capabilities: abi.Capabilities{abi.DataRead: all, abi.DataWrite: all, abi.ModelWrite: nil}}
	do := func(operation string, args any) error {
		encoded, err := json.Marshal(args)
		if err == nil {
			_, err = h.Gate.Do(ctx, call, operation, encoded)
		}
		return err
	}
	// A file that was detached and is attached again has its apps already.
	if do("get_entity_type", abi.GetType{Name: "deal"}) == nil {
		return nil
	}
	design, err := demo.Design()
	if err != nil {
		return err
	}
	if err := do("write_model", design); err != nil {
		return err
	}
	return do("write_entities", demo.Samples(h.Now()))
}

// demoTokens passes over the users who have been removed since the first run.
func (h *Host) demoTokens(ctx context.Context) (users []DemoUser, _ error) {
	for _, user := range demo.Users() {
		token, err := h.Identity.CreateToken(ctx, identity.Operator, demo.Database, user.Name, identity.ScopeRead|identity.ScopeWrite)
		if failure, ok := errors.AsType[*abi.Error](err); ok && failure.Code == abi.CodeNotFound {
			continue
		}
		if err != nil {
			return nil, err
		}
		users = append(users, DemoUser{user, token.Secret})
	}
	return users, nil
}
