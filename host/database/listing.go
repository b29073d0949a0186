package database

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/rights"
)

// ListedGrant is a grant as an operator sees it.
type ListedGrant struct {
	rights.Grant

	// Holders are those who have been given the rights group that the grant is for.
	Holders []string `json:"holders,omitempty"`
	// Problem says why the grant gives nothing any more.
	Problem string `json:"problem,omitempty"`
}

// List returns the grants: all of them, or those that one member holds.
func (e *Editor) List(ctx context.Context, user string) (listed []ListedGrant, err error) {
	var member *identity.Caller
	if user != "" {
		if member, err = e.directory.Caller(ctx, e.database.record.Name, user); err != nil {
			return nil, err
		}
	}
	view := e.Rights.View(member, rights.FullReach)
	for _, grant := range e.Policy.Grants {
		if member != nil && !view.Holds(grant.To) {
			continue
		}
		item := ListedGrant{Grant: grant, Problem: rights.Problem(e.Model, grant, nil)}
		for _, assignment := range e.Policy.Assignments {
			if strings.EqualFold(grant.To, rights.GroupPrefix+assignment.Group) {
				item.Holders = append(item.Holders, assignment.To)
			}
		}
		listed = append(listed, item)
	}
	slices.SortStableFunc(listed, func(a, b ListedGrant) int { return strings.Compare(a.Type, b.Type) })
	return listed, nil
}

// Notes says in sentences what holds beside the grants.
func (e *Editor) Notes() (notes []string) {
	var credentials []string
	for _, t := range e.Model.Types {
		for _, p := range t.Properties {
			if p.Credential {
				credentials = append(credentials, t.Name+"."+p.Name)
			}
		}
	}
	note := func(lead string, items []string) {
		if len(items) > 0 {
			notes = append(notes, lead+": "+strings.Join(items, ", ")+".")
		}
	}
	spell := func(names []rights.PropertyName) (spelled []string) {
		for _, name := range names {
			spelled = append(spelled, name.String())
		}
		return spelled
	}
	note("Masked for everyone, as credentials", credentials)
	note("Revealed", spell(e.Policy.Revealed))
	note("Shares are inherited through", spell(e.Policy.Parents))
	note("No longer a reference, so closed to everyone who has any noaccess share", spell(slices.DeleteFunc(slices.Clone(e.Policy.Parents), func(name rights.PropertyName) bool {
		return rights.CheckParents(e.Model, []rights.PropertyName{name}) == nil
	})))
	note("Without history", e.Policy.WithoutHistory)
	return notes
}

// EmptyGroups returns the user groups that have no member, among some principals.
func (e *Editor) EmptyGroups(ctx context.Context, principals ...string) ([]identity.EmptyGroup, error) {
	return e.directory.EmptyGroups(ctx, e.database.record.Name, principals...)
}
