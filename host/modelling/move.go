package modelling

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"cellarer/host/exactjson"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// Export returns the items that make an app again, or with no app the whole
// model. People are left out: they are not the same in another database.
func (s *Service) Export(ctx context.Context, agent Agent, app string) ([]abi.Item, error) {
	v, _, err := s.look(ctx, agent)
	if err != nil {
		return nil, err
	}
	in, err := v.scope(app, "")
	if err != nil {
		return nil, err
	}
	v.whole = true
	in.types = slices.DeleteFunc(slices.Clone(in.types), func(t *model.EntityType) bool {
		said := t.Design.Name != "" || slices.ContainsFunc(t.AllProperties(), func(p *model.Property) bool { return p.Design.Name != "" })
		return t.View && !said
	})
	return slices.Concat(v.items(in), v.missingForms(in), v.exportGroups(in, app == "")), nil
}

// missingForms returns the default forms that the types would get on being imported.
func (v *view) missingForms(in scope) (items []abi.Item) {
	served, taken := formTypes(v.model.Design), v.known()
	for _, t := range in.types {
		if !served[t.Name] && !t.View {
			items = append(items, v.item(defaultForm(t.Name, taken)))
		}
	}
	return items
}

// exportGroups gives, unless all are wanted, the grants on the scope's types and the groups that hold them.
func (v *view) exportGroups(in scope, all bool) (items []abi.Item) {
	ids, holders := v.known(), map[string]bool{}
	for _, id := range ids.ids(model.RightsGroupKind) {
		group := rightsGroupOf(elementOf(v.parts, model.PartKey{Kind: model.RightsGroupKind, ID: id}), v.policy)
		group.Grants = slices.DeleteFunc(group.Grants, func(g grant) bool {
			return !all && !slices.ContainsFunc(in.types, func(t *model.EntityType) bool { return t.Name == g.Type })
		})
		if !all && len(group.Grants) == 0 {
			continue
		}
		group.To = slices.DeleteFunc(group.To, func(who string) bool {
			holders[who] = true
			return !strings.HasPrefix(who, identity.GroupPrefix) && who != identity.SignedIn && who != identity.Public
		})
		items = append(items, itemOf(model.RightsGroupKind, id, group))
	}
	for _, id := range ids.ids(model.UserGroupKind) {
		if all || holders[identity.GroupPrefix+strings.ToLower(id)] {
			items = append(items, itemOf(model.UserGroupKind, id, elementOf(v.parts, model.PartKey{Kind: model.UserGroupKind, ID: id})))
		}
	}
	return items
}

// Import writes a call's `create` items, but updates those that exist and
// differ. It deletes nothing. Written is 0 if the model has them all as they are.
func (s *Service) Import(ctx context.Context, agent Agent, args *abi.WriteModel) (*abi.ModelWritten, error) {
	v, _, err := s.look(ctx, agent)
	if err != nil {
		return nil, err
	}
	v.whole = true
	have := map[model.PartKey]json.RawMessage{}
	for _, item := range slices.Concat(v.items(v.everything()), v.groupItems(model.UserGroupKind), v.groupItems(model.RightsGroupKind)) {
		have[model.PartKey{Kind: model.PartKind(item.Kind), ID: item.ID}] = item.Set
	}
	call, skipped := *args, absentViews(args.Create, have)
	call.Create, call.Update = nil, slices.Clone(args.Update)
	for _, item := range args.Create {
		old := have[model.PartKey{Kind: model.PartKind(item.Kind), ID: item.ID}]
		switch {
		case slices.ContainsFunc(skipped, func(view string) bool { return describes(item, view) }):
		case old == nil:
			call.Create = append(call.Create, item)
		default:
			if item.Set = difference(model.PartKind(item.Kind), old, item.Set); item.Set != nil {
				call.Update = append(call.Update, item)
			}
		}
	}
	written := &abi.ModelWritten{IDs: map[string]string{}, DryRun: args.DryRun}
	if len(call.Create)+len(call.Update)+len(call.Delete) > 0 {
		if written, err = s.Write(ctx, agent, &call); err != nil {
			return nil, err
		}
	}
	for _, view := range skipped {
		written.Affected = append(written.Affected, abi.Effect{Element: qualified(typeKey(view)), What: "is left out: it is a SQL view that this database lacks"})
	}
	return written, nil
}

// absentViews returns the views that items describe and that a model lacks. No item can make one.
func absentViews(items []abi.Item, have map[model.PartKey]json.RawMessage) (names []string) {
	for _, item := range items {
		var said model.TypeDesign
		if item.Kind == string(model.TypeKind) && have[typeKey(item.ID)] == nil && json.Unmarshal(item.Set, &said) == nil && said.View {
			names = append(names, item.ID)
		}
	}
	return names
}

// describes reports whether an item is a type or one of its properties.
func describes(item abi.Item, typeName string) bool {
	return item.Kind == string(model.TypeKind) && item.ID == typeName || item.Kind == string(model.PropertyKind) && strings.HasPrefix(item.ID, typeName+".")
}

// difference returns the `set` that makes one element another, or nil if it is
// that already. What is not an object is passed on, to be refused.
func difference(kind model.PartKind, from, to json.RawMessage) json.RawMessage {
	if kind == model.RightsGroupKind {
		to = withOtherRights(from, to)
	}
	var old, wanted map[string]json.RawMessage
	if json.Unmarshal(from, &old) != nil || json.Unmarshal(to, &wanted) != nil || wanted == nil {
		return to
	}
	for key := range old {
		if wanted[key] == nil && key != "members" && key != "name" {
			wanted[key] = exactjson.Encode(nil)
		}
	}
	maps.DeleteFunc(wanted, func(key string, value json.RawMessage) bool { return bytes.Equal(exactjson.Encode(value), old[key]) })
	if len(wanted) == 0 {
		return nil
	}
	for _, key := range []string{"label", "description", "text"} {
		var was, is model.Label
		if json.Unmarshal(old[key], &was) != nil || json.Unmarshal(wanted[key], &is) != nil || is == nil {
			continue
		}
		for language := range was { // an update keeps a language that it does not name
			if _, kept := is[language]; !kept {
				is[language] = ""
			}
		}
		wanted[key] = exactjson.Encode(is)
	}
	return exactjson.Encode(wanted)
}

// withOtherRights lets a rights group keep its holders, and its grants on the types that an item says nothing of.
func withOtherRights(from, to json.RawMessage) json.RawMessage {
	var old, wanted rightsGroup
	if json.Unmarshal(from, &old) != nil || decodeSetting("set", to, &wanted) != nil {
		return to
	}
	kept := slices.DeleteFunc(old.Grants, func(have grant) bool {
		return slices.ContainsFunc(wanted.Grants, func(g grant) bool { return g.Type == have.Type })
	})
	added := slices.DeleteFunc(wanted.To, func(who string) bool { return slices.Contains(old.To, who) })
	wanted.Grants, wanted.To = append(kept, wanted.Grants...), append(old.To, added...)
	return exactjson.Encode(wanted)
}
