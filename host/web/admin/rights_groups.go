package admin

import (
	"net/url"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/rights"
)

type rightsGroup struct {
	Name    string
	Grants  int
	Holders []string
}

// rightsGroupsOf includes a group that has holders and, by now, no grant.
func rightsGroupsOf(policy *rights.Policy) (groups []*rightsGroup) {
	named := func(name string) *rightsGroup {
		at := slices.IndexFunc(groups, func(g *rightsGroup) bool { return strings.EqualFold(g.Name, name) })
		if at < 0 {
			at, groups = len(groups), append(groups, &rightsGroup{Name: name})
		}
		return groups[at]
	}
	for _, grant := range policy.Grants {
		if name, ok := strings.CutPrefix(grant.To, rights.GroupPrefix); ok {
			named(name).Grants++
		}
	}
	for _, assignment := range policy.Assignments {
		group := named(assignment.Group)
		group.Holders = append(group.Holders, assignment.To)
	}
	slices.SortFunc(groups, func(a, b *rightsGroup) int { return strings.Compare(a.Name, b.Name) })
	return groups
}

type rightsGroupsPage struct {
	Groups     []*rightsGroup
	Principals []string
}

func (v *visit) rightsGroups(editor *database.Editor) error {
	principals, err := v.principals()
	if err != nil {
		return err
	}
	return v.show("grants", "rights_groups.html", v.T("Rights groups"), url.Values{}, rightsGroupsPage{rightsGroupsOf(editor.Policy), principals})
}

func (v *visit) assign(editor *database.Editor) error {
	who, given := v.Field("who"), v.Field("remove") == ""
	if err := editor.Assign(v.Context(), v.PostFormValue("group"), who, given); err != nil {
		return v.again(err, func() error { return v.rightsGroups(editor) })
	}
	if given {
		return v.savedFor(v.path("rights-groups"), who)
	}
	return v.Done(nil, v.T("Saved."), v.path("rights-groups"))
}
