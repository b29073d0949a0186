package identity

import (
	"slices"
	"strings"
)

// Administrator is the built-in account of whoever runs the server. It is an
// admin of every database.
const Administrator = "Administrator"

// A principal says who a grant, a share or an allow-list entry is for: one of
// these, or a user's name.
const (
	Public      = "public"
	SignedIn    = "signed_in"
	GroupPrefix = "group:"
	// Admins is the group of a database's admins. Nobody joins it by name.
	Admins = "admins"
)

// Is reports whether the principal includes the caller. Case is ignored.
func (c *Caller) Is(principal string) bool {
	if group, ok := cutGroup(principal); ok {
		if strings.EqualFold(group, Admins) {
			return c.Admin
		}
		return containsFold(c.Groups, group)
	}
	switch {
	case strings.EqualFold(principal, Public):
		return true
	case c.Anonymous():
		return false
	}
	return strings.EqualFold(principal, SignedIn) || strings.EqualFold(principal, c.User)
}

func cutGroup(principal string) (group string, ok bool) {
	n := len(GroupPrefix)
	if len(principal) < n || !strings.EqualFold(principal[:n], GroupPrefix) {
		return "", false
	}
	return principal[n:], true
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
