package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"cellarer/host/audit"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// Editor changes one database's policy, and notes each change in the audit log.
type Editor struct {
	// Snapshot is the database as it was when the editor was made.
	*Snapshot

	database  *Database
	directory *identity.Directory
	by        audit.Actor
}

// Editor returns an editor that acts for someone who has been found to be allowed to.
func (s *Set) Editor(ctx context.Context, directory *identity.Directory, by audit.Actor, name string) (*Editor, error) {
	record, err := store.FindDatabase(ctx, s.catalog.DB, name)
	if err != nil {
		return nil, err
	}
	d := s.database(record)
	snapshot, err := d.refresh(ctx)
	return &Editor{snapshot, d, directory, by}, err
}

func (e *Editor) edit(ctx context.Context, action, detail string, edit func(*rights.Policy) error) error {
	if err := e.database.editPolicy(ctx, edit); err != nil {
		return err
	}
	set := e.database.set
	if err := audit.Write(ctx, set.catalog.DB, audit.Change(set.now(), e.by, e.database.record.Name, action, detail)); err != nil {
		return errors.Join(abi.Errorf(abi.CodeUnavailable, "the rights are changed, but the audit log does not have it"), err)
	}
	return nil
}

// Grant adds a grant, after checking it against the model.
func (e *Editor) Grant(ctx context.Context, grant rights.Grant) (err error) {
	if group, ok := strings.CutPrefix(grant.To, rights.GroupPrefix); ok {
		err = CheckRightsGroup(group)
	} else {
		grant.To, err = e.directory.Principal(ctx, e.database.record.Name, grant.To)
	}
	if err != nil {
		return err
	}
	if grant.Can == 0 || grant.To == identity.Public && grant.Can != rights.Read {
		return abi.Errorf(abi.CodeInvalid, "a grant needs an action, and public can only read").WithHint("give other actions to signed_in")
	}
	if grant, err = rights.Check(e.Model, grant); err != nil {
		return err
	}
	return e.edit(ctx, "grant", grant.String(), func(policy *rights.Policy) error {
		policy.Add(grant)
		return nil
	})
}

// CheckRightsGroup says why a name cannot be a rights group's.
func CheckRightsGroup(name string) error {
	if name == "" || len(name) > 200 || strings.ContainsAny(name, ":,") || strings.ContainsFunc(name, unicode.IsControl) {
		return abi.Errorf(abi.CodeInvalid, "`%.200s` cannot name a rights group", name).WithHint("give a short name with no colon or comma")
	}
	return nil
}

// Revoke removes someone's grants on a type, or on all for [abi.AllTypes]. It
// returns the grants by which they can still get at it.
func (e *Editor) Revoke(ctx context.Context, typeName, from string) (left []rights.Grant, err error) {
	if t := e.Model.Type(typeName, nil); t != nil {
		typeName = t.Name
	}
	holds := func(to string) bool { return strings.EqualFold(to, from) }
	if member, unknown := e.directory.Caller(ctx, e.database.record.Name, from); unknown == nil {
		holds = e.Rights.View(member, rights.FullReach).Holds
	}
	err = e.edit(ctx, "revoke", typeName+" from "+from, func(policy *rights.Policy) error {
		if policy.Remove(typeName, from) == 0 {
			return abi.Errorf(abi.CodeNotFound, "%s has no grant on %s", from, typeName).
				WithHint("`cellarer rights list %s` shows the grants; one on * is revoked with *", e.database.record.Name)
		}
		left = slices.DeleteFunc(slices.Clone(policy.Grants), func(g rights.Grant) bool {
			return !holds(g.To) || g.Type != typeName && g.Type != abi.AllTypes && typeName != abi.AllTypes
		})
		return nil
	})
	return left, err
}

// Assign gives a rights group to someone, or takes it away.
func (e *Editor) Assign(ctx context.Context, group, who string, given bool) (err error) {
	group = strings.TrimPrefix(group, rights.GroupPrefix)
	if given {
		if who, err = e.directory.Principal(ctx, e.database.record.Name, who); err != nil {
			return err
		}
	}
	return e.edit(ctx, "assign", fmt.Sprintf("%s%s to %s: %t", rights.GroupPrefix, group, who, given), func(policy *rights.Policy) error {
		before := len(policy.Assignments)
		policy.Assignments = slices.DeleteFunc(policy.Assignments, func(a rights.Assignment) bool {
			return strings.EqualFold(a.Group, group) && strings.EqualFold(a.To, who)
		})
		switch {
		case !given && len(policy.Assignments) == before:
			return abi.Errorf(abi.CodeNotFound, "%s does not have the rights group `%s`", who, group)
		case !given:
		case !slices.ContainsFunc(policy.Grants, func(g rights.Grant) bool { return strings.EqualFold(g.To, rights.GroupPrefix+group) }):
			return abi.Errorf(abi.CodeNotFound, "no rights group `%s`", group).WithHint("make it with a grant `--to %s%s`", rights.GroupPrefix, group)
		default:
			policy.Assignments = append(policy.Assignments, rights.Assignment{Group: group, To: who})
		}
		return nil
	})
}

func (e *Editor) property(typeName, name string) (*model.Property, error) {
	schema := expr.Schema{Model: e.Model, Sight: expr.Everything{}}
	t, err := schema.Type(typeName)
	if err != nil {
		return nil, err
	}
	p, err := schema.Property(t, name)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// withdraw takes a property off one of the policy's lists. It need not be in the model any more.
func (e *Editor) withdraw(ctx context.Context, action, typeName, property string, list func(*rights.Policy) *[]rights.PropertyName) error {
	if t := e.Model.Type(typeName, nil); t != nil {
		typeName = t.Name
	}
	return e.edit(ctx, action, typeName+"."+property+": false", func(policy *rights.Policy) error {
		names := list(policy)
		at := slices.IndexFunc(*names, func(have rights.PropertyName) bool { return have.Is(typeName, property) })
		if at < 0 {
			return abi.Errorf(abi.CodeNotFound, "`%s` was never set for %s.%s", action, typeName, property).WithHint("`cellarer rights list %s` shows what is", e.database.record.Name)
		}
		*names = slices.Delete(*names, at, at+1)
		return nil
	})
}

// Reveal says that a property which is named like a credential is none, or takes that back.
func (e *Editor) Reveal(ctx context.Context, typeName, property string, revealed bool) error {
	if !revealed {
		return e.withdraw(ctx, "reveal", typeName, property, func(policy *rights.Policy) *[]rights.PropertyName { return &policy.Revealed })
	}
	p, err := e.property(typeName, property)
	if err != nil {
		return err
	}
	name := rights.PropertyName{Type: p.Owner.Name, Property: p.Name}
	if !p.Credential && !slices.Contains(e.Policy.Revealed, name) {
		return abi.Errorf(abi.CodeInvalid, "%s is not named like a credential", name).WithHint("hide or mask it in a grant")
	}
	return e.edit(ctx, "reveal", name.String()+": true", func(policy *rights.Policy) error {
		if !slices.Contains(policy.Revealed, name) {
			policy.Revealed = append(policy.Revealed, name)
		}
		return nil
	})
}

// Inherit lets a type's entities inherit the shares of the parent that a property refers to, or ends that.
func (e *Editor) Inherit(ctx context.Context, typeName, property string, inherits bool) error {
	if !inherits {
		return e.withdraw(ctx, "inherit", typeName, property, func(policy *rights.Policy) *[]rights.PropertyName { return &policy.Parents })
	}
	p, err := e.property(typeName, property)
	if err != nil {
		return err
	}
	name := rights.PropertyName{Type: p.Owner.Name, Property: p.Name}
	return e.edit(ctx, "inherit", name.String()+": true", func(policy *rights.Policy) error {
		policy.Parents = append(slices.DeleteFunc(policy.Parents, func(have rights.PropertyName) bool { return have.Type == name.Type }), name)
		return rights.CheckParents(e.Model, policy.Parents)
	})
}

// KeepHistory turns a type's history on or off.
func (e *Editor) KeepHistory(ctx context.Context, typeName string, kept bool) error {
	t, err := expr.Schema{Model: e.Model, Sight: expr.Everything{}}.Type(typeName)
	if err != nil {
		return err
	}
	return e.edit(ctx, "history", fmt.Sprintf("%s: %t", t.Name, kept), func(policy *rights.Policy) error {
		policy.WithoutHistory = slices.DeleteFunc(policy.WithoutHistory, func(have string) bool { return have == t.Name })
		if !kept {
			policy.WithoutHistory = append(policy.WithoutHistory, t.Name)
		}
		return nil
	})
}

// Forget removes all that was given to a user by name, so that a later member
// of that name starts with nothing.
func (e *Editor) Forget(ctx context.Context, user string) error {
	if db := e.Source.Bun(); db != nil {
		if _, err := db.NewDelete().Table(rights.SharesTable).Where("who = ? AND level <> ?", strings.ToLower(user), int(rights.NoAccess)).Exec(ctx); err != nil {
			return err
		}
	}
	return e.edit(ctx, "revoke", "all from "+user, func(policy *rights.Policy) error {
		policy.Remove(abi.AllTypes, user)
		policy.Assignments = slices.DeleteFunc(policy.Assignments, func(a rights.Assignment) bool { return strings.EqualFold(a.To, user) })
		return nil
	})
}
