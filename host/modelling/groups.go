package modelling

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// userGroup is the `set` of a user_group.
type userGroup struct {
	model.Element

	Members []string `json:"members"`
}

// rightsGroup is the `set` of a rights_group.
type rightsGroup struct {
	model.Element

	// To are those who hold the group.
	To     []string `json:"to"`
	Grants []grant  `json:"grants"`
}

// grant is a [rights.Grant] in an item.
type grant struct {
	Type string `json:"type"`
	// EntityType is taken for Type, since other items call it so.
	EntityType string   `json:"entity_type,omitempty"`
	Can        actions  `json:"can"`
	Where      string   `json:"where,omitempty"`
	Hide       []string `json:"hide,omitempty"`
	Mask       []string `json:"mask,omitempty"`
	ReadOnly   []string `json:"read_only,omitempty"`
}

// actions are an array in JSON. They are also read from a list with commas, as commands take them.
type actions []string

func (a *actions) UnmarshalJSON(data []byte) error {
	var list string
	if json.Unmarshal(data, &list) == nil {
		*a = strings.Fields(strings.ReplaceAll(list, ",", " "))
		return nil
	}
	return json.Unmarshal(data, (*[]string)(a))
}

func grantOf(g rights.Grant) grant {
	return grant{Type: g.Type, Can: g.Can.Names(), Where: g.Where, Hide: g.Hide, Mask: g.Mask, ReadOnly: g.ReadOnly}
}

func isGroup(kind model.PartKind) bool {
	return kind == model.UserGroupKind || kind == model.RightsGroupKind
}

// impliedGroups returns, with repeats, the groups that exist by having a member or a grant.
func impliedGroups(policy *rights.Policy, members []identity.Member) (keys []model.PartKey) {
	for _, member := range members {
		for _, group := range member.Groups {
			keys = append(keys, model.PartKey{Kind: model.UserGroupKind, ID: group})
		}
	}
	for _, g := range policy.Grants {
		if group, ok := strings.CutPrefix(g.To, rights.GroupPrefix); ok {
			keys = append(keys, model.PartKey{Kind: model.RightsGroupKind, ID: group})
		}
	}
	return keys
}

func elementOf(design *model.Draft, key model.PartKey) model.Element {
	if part := design.Get(key); part != nil {
		return *part.Common()
	}
	return model.Element{Name: key.ID}
}

func userGroupOf(e model.Element, members []identity.Member) *userGroup {
	group := &userGroup{e, []string{}}
	for _, member := range members {
		if slices.ContainsFunc(member.Groups, func(name string) bool { return strings.EqualFold(name, e.Name) }) {
			group.Members = append(group.Members, member.Name)
		}
	}
	return group
}

func rightsGroupOf(e model.Element, policy *rights.Policy) *rightsGroup {
	group := &rightsGroup{e, []string{}, []grant{}}
	for _, a := range policy.Assignments {
		if strings.EqualFold(a.Group, e.Name) {
			group.To = append(group.To, a.To)
		}
	}
	for _, g := range policy.Grants {
		if strings.EqualFold(g.To, rights.GroupPrefix+e.Name) {
			group.Grants = append(group.Grants, grantOf(g))
		}
	}
	return group
}

func (w *work) putUserGroup(ctx context.Context, it *item) error {
	if err := identity.CheckGroupName(it.id); err != nil {
		return err
	}
	group, err := merge(it, &userGroup{Element: elementOf(w.design, it.key())})
	if err != nil {
		return err
	}
	w.design.Put(&model.UserGroup{Element: group.Element})
	if _, given := it.set["members"]; !given {
		return nil
	}
	for _, name := range group.Members {
		if err := w.checkMember(ctx, name); err != nil {
			return within("members", err)
		}
	}
	w.memberships = append(w.memberships, identity.Group{Name: it.id, Members: group.Members})
	return nil
}

func (w *work) checkMember(ctx context.Context, name string) error {
	member, err := w.service.Directory.Caller(ctx, w.caller.Database, name)
	if missing, ok := errors.AsType[*abi.Error](err); ok && missing.Code == abi.CodeNotFound {
		return missing.WithHint("name only those whom get_model's view groups lists, or nobody; %s", missing.Hint)
	}
	if err == nil && member.User == identity.Administrator {
		return invalid("leave it out", "%s has every right, and joins no group", member.User)
	}
	return err
}

// putRightsGroup leaves the grants to be checked against the model that the call ends with.
func (w *work) putRightsGroup(ctx context.Context, it *item) error {
	if err := database.CheckRightsGroup(it.id); err != nil {
		return err
	}
	group, err := merge(it, &rightsGroup{Element: elementOf(w.design, it.key())})
	if err != nil {
		return err
	}
	w.design.Put(&model.RightsGroup{Element: group.Element})
	if _, given := it.set["grants"]; given {
		w.policy.Remove(abi.AllTypes, rights.GroupPrefix+it.id)
		for _, g := range group.Grants {
			if err := w.addGrant(it.id, g); err != nil {
				return within("grants", err)
			}
		}
	}
	if _, given := it.set["to"]; given {
		w.unassign(it.id)
		for _, who := range group.To {
			if err := w.assign(ctx, it.id, who); err != nil {
				return within("to", err)
			}
		}
		return w.doubtGroups(ctx, it, group.To)
	}
	return nil
}

// doubtGroups tells of the holders that are user groups of which neither the model nor any member knows.
func (w *work) doubtGroups(ctx context.Context, it *item, holders []string) error {
	empty, err := w.service.Directory.EmptyGroups(ctx, w.caller.Database, holders...)
	for _, group := range empty {
		if !isTemporary(group.Name) && !w.known.has(model.PartKey{Kind: model.UserGroupKind, ID: group.Name}) {
			w.effects = append(w.effects, abi.Effect{Element: qualified(it.key()), What: group.String()})
		}
	}
	return err
}

func (w *work) addGrant(group string, g grant) (err error) {
	added := rights.Grant{Type: cmp.Or(g.Type, g.EntityType), To: rights.GroupPrefix + group, Where: g.Where, Hide: g.Hide, Mask: g.Mask, ReadOnly: g.ReadOnly}
	if added.Type == "" || len(g.Can) == 0 {
		return invalid(`write {"type": "deal", "can": ["read", "update"]}; the type * is all`, "each needs `type` and `can`")
	}
	if added.Type != abi.AllTypes {
		if added.Type, err = w.resolve(model.TypeKind, added.Type); err != nil {
			return err
		}
	}
	if err := added.Can.UnmarshalText([]byte(strings.Join(g.Can, ","))); err != nil {
		return err
	}
	w.policy.Grants = append(w.policy.Grants, added)
	return cmp.Or(w.propertyNames(added.Hide), w.propertyNames(added.Mask), w.propertyNames(added.ReadOnly))
}

func (w *work) unassign(group string) {
	w.policy.Assignments = slices.DeleteFunc(w.policy.Assignments, func(a rights.Assignment) bool { return strings.EqualFold(a.Group, group) })
}

func (w *work) assign(ctx context.Context, group, who string) (err error) {
	if name := strings.TrimPrefix(who, identity.GroupPrefix); isTemporary(name) {
		if name, err = w.resolve(model.UserGroupKind, name); err != nil {
			return err
		}
		who = identity.GroupPrefix + name
	}
	principal, err := w.service.Directory.Principal(ctx, w.caller.Database, who)
	if missing, ok := errors.AsType[*abi.Error](err); ok && missing.Code == abi.CodeNotFound && w.known.has(model.PartKey{Kind: model.UserGroupKind, ID: who}) {
		principal, err = w.service.Directory.Principal(ctx, w.caller.Database, identity.GroupPrefix+who) // no member has the name
	}
	if assignment := (rights.Assignment{Group: group, To: principal}); err == nil && !slices.Contains(w.policy.Assignments, assignment) {
		w.policy.Assignments = append(w.policy.Assignments, assignment)
	}
	return err
}
