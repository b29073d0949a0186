package admin

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/web/page"
)

type group struct {
	identity.Group

	// Provided are the members whom the OpenID Connect provider puts in it.
	Provided []string
}

// groupsOf returns the groups by their name in lower case.
func groupsOf(members []identity.Member) map[string]*group {
	groups := map[string]*group{}
	named := func(name string) *group {
		key := strings.ToLower(name)
		groups[key] = cmp.Or(groups[key], &group{Group: identity.Group{Name: name}})
		return groups[key]
	}
	for _, member := range members {
		for _, name := range member.Groups {
			g := named(name)
			g.Members = append(g.Members, member.Name)
		}
		for _, name := range member.ProviderGroups {
			g := named(name)
			g.Provided = append(g.Provided, member.Name)
		}
	}
	return groups
}

func (v *visit) groups() error {
	members, err := v.Identity.Members(v.Context(), v.database)
	if err != nil {
		return err
	}
	return v.show("groups", "groups.html", v.T("Groups"), nil, groupsOf(members))
}

type groupPage struct {
	// Group is nil for a new one.
	Group   *group
	Members []identity.Member
}

func (v *visit) groupForm() (err error) {
	var data groupPage
	if data.Members, err = v.Identity.Members(v.Context(), v.database); err != nil {
		return err
	}
	if v.Var("group") == "" {
		return v.show("groups", "group.html", v.T("Add a group"), url.Values{}, data)
	}
	if data.Group = groupsOf(data.Members)[strings.ToLower(v.Var("group"))]; data.Group == nil {
		return page.ErrNotFound
	}
	return v.show("groups", "group.html", data.Group.Name, url.Values{"member": data.Group.Members}, data)
}

func (v *visit) saveGroup() error {
	posted := identity.Group{Name: cmp.Or(v.Var("group"), v.Field("name")), Members: v.PostForm["member"]}
	err := identity.CheckGroupName(posted.Name)
	if err == nil && v.Var("group") == "" {
		err = v.checkNewGroup(posted)
	}
	if err == nil {
		err = v.Identity.SetGroups(v.Context(), v.by, v.database, []identity.Group{posted})
	}
	if err != nil {
		return v.again(err, v.groupForm)
	}
	return v.Done(nil, v.T("Saved."), v.path("groups"))
}

func (v *visit) checkNewGroup(posted identity.Group) error {
	members, err := v.Identity.Members(v.Context(), v.database)
	switch {
	case err != nil:
		return err
	case groupsOf(members)[strings.ToLower(posted.Name)] != nil:
		return invalid(v.T("The group {0} exists already.", posted.Name))
	case len(posted.Members) == 0:
		return invalid(v.T("Tick at least one member."))
	}
	return nil
}

// principals lists whom something can be given to, for a field's suggestions.
func (v *visit) principals() ([]string, error) {
	members, err := v.Identity.Members(v.Context(), v.database)
	names := []string{identity.SignedIn, identity.Public}
	for _, name := range slices.Sorted(maps.Keys(groupsOf(members))) {
		names = append(names, identity.GroupPrefix+name)
	}
	for _, member := range members {
		names = append(names, member.Name)
	}
	return names, err
}

// savedFor leads on from a change for some principals, and points out a group among them that may be misspelt.
func (v *visit) savedFor(path string, principals ...string) error {
	empty, err := v.Identity.EmptyGroups(v.Context(), v.database, principals...)
	if len(empty) == 0 {
		return v.Done(err, v.T("Saved."), path)
	}
	v.FlashError(v.T("Saved, but nobody is in the group {0} yet. Check its spelling.", empty[0].Name))
	return v.Redirect(path)
}
