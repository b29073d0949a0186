package database

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/rights"
)

// Withdraw takes a grant's actions from what was given for the same type,
// person and rule. Unlike Revoke, it leaves their grants with other rules.
func (e *Editor) Withdraw(ctx context.Context, grant rights.Grant) error {
	return e.edit(ctx, "revoke", grant.String(), func(policy *rights.Policy) error {
		for i, have := range policy.Grants {
			if overlap(have, grant) {
				policy.Grants[i].Can &^= grant.Can
			}
		}
		policy.Grants = slices.DeleteFunc(policy.Grants, func(g rights.Grant) bool { return g.Can == 0 })
		return nil
	})
}

// Amend gives a grant in place of another, which stays if the new one is refused.
func (e *Editor) Amend(ctx context.Context, old, grant rights.Grant) error {
	checked, err := rights.Check(e.Model, grant)
	if err != nil {
		return err
	}
	if err := e.Grant(ctx, checked); err != nil {
		return err
	}
	if overlap(old, checked) {
		old.Can &^= checked.Can
	}
	if old.Can == 0 {
		return nil
	}
	return e.Withdraw(ctx, old)
}

func overlap(a, b rights.Grant) bool {
	return a.Type == b.Type && strings.EqualFold(a.To, b.To) && a.Where == b.Where
}
