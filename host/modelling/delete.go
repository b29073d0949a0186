package modelling

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cellarer/host/ddl"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// mostNamedUsers bounds the list in an error.
const mostNamedUsers = 60

// remove deletes what is no part of the schema.
func (w *work) remove(it *item) {
	w.design.Remove(it.key())
	switch it.kind {
	case model.TypeKind:
		for _, d := range w.before.Design.Properties {
			if d.EntityType == it.id {
				w.design.Remove(d.PartKey())
			}
		}
	case model.UserGroupKind:
		w.memberships = append(w.memberships, identity.Group{Name: it.id, Deleted: true})
	case model.RightsGroupKind:
		w.policy.Remove(abi.AllTypes, rights.GroupPrefix+it.id)
		w.unassign(it.id)
	}
}

// settleDeletions deletes what lies in a deleted element, and refuses to delete
// what something else still uses. That is judged before the schema changes,
// where its expressions still compile; what the call itself writes is checked afterwards.
func (w *work) settleDeletions() error {
	deleted, written := map[model.PartKey]*item{}, map[model.PartKey]*item{}
	var keys []model.PartKey
	for _, it := range w.items {
		if key := it.key(); it.op == opDelete || it.op == opUpdate && it.kind == model.IndexKind { // which replaces it
			if it.kind == model.IndexKind {
				key.ID = indexID(w.before, it.id)
			}
			deleted[key], keys = it, append(keys, key)
		} else {
			written[it.key()] = it
		}
	}
	if len(deleted) == 0 {
		return nil
	}
	// The old schema, under the design and the policy as the call has made them.
	m := *w.before
	m.Design = w.design.Design()
	s := newSurvey(&m, w.policy)
	left := s.dependents()
	for swept := true; swept; {
		count := len(left)
		left = slices.DeleteFunc(left, func(d *dependent) bool {
			switch it := deleted[d.holder]; {
			case it == nil || deleted[d.key] != nil:
			case d.grant != "": // its rights group stays
				w.effects = append(w.effects, abi.Effect{Element: "grant:" + d.grant, What: "is deleted with " + qualified(it.key())})
				return true
			default:
				deleted[d.key], keys = it, append(keys, d.key)
				w.removeWith(d.key, it)
			}
			return deleted[d.key] != nil
		})
		swept = len(left) < count
	}
	users, targets := map[*item][]string{}, targetsOf(keys...)
	for key, it := range deleted {
		if isGroup(key.Kind) {
			deleted[folded(key)] = it
		}
	}
	for _, d := range left {
		for _, l := range s.uses(d, targets) {
			if !rewritten(d, l, written[d.key]) {
				users[deleted[l.to]] = append(users[deleted[l.to]], s.describeUser(d, l))
			}
		}
	}
	for _, it := range w.items {
		if users[it] != nil {
			return it.fail(inUse(users[it]))
		}
	}
	return nil
}

// indexID takes an index's id in any spelling, or the source's name for it.
func indexID(m *model.Model, given string) string {
	for _, t := range m.Types {
		for _, index := range t.Indexes {
			if !index.Plain() {
				continue
			}
			id := (&ddl.Index{EntityType: t.Name, Properties: model.Names(index.Properties), Unique: index.Unique}).ID()
			if index.Name == given || strings.EqualFold(id, strings.ReplaceAll(given, ", ", ",")) {
				return id
			}
		}
	}
	return given
}

// rewritten reports whether an item replaces the setting that holds a link. The
// survey has types and properties as they were. A script's word may be no use
// at all, so one that is sent again is left to its own, exact check.
func rewritten(d *dependent, l link, by *item) bool {
	switch {
	case by == nil:
		return false
	case d.script != nil:
		return by.set["source"] != nil && l.to.Kind == model.PropertyKind
	}
	return by.changesSchema() && (by.set[l.setting] != nil || d.key.Kind == model.PropertyKind && by.set["type"] != nil)
}

func (w *work) removeWith(key model.PartKey, holder *item) {
	if key.Kind != model.PropertyKind && w.design.Get(key) != nil {
		w.design.Remove(key)
		w.effects = append(w.effects, abi.Effect{Element: qualified(key), What: "is deleted with " + qualified(holder.key())})
	}
}

func (s *survey) describeUser(d *dependent, l link) string {
	text := d.key.String()
	if c, ok := s.parts.Get(d.key).(*model.Control); ok {
		text += " on " + screenOf(c).String()
	}
	if user := userOf(d, l); user.Grant != "" {
		return fmt.Sprintf("%s (%s of the grant %.200s)", text, l.setting, user.Grant)
	}
	return text + " (" + l.setting + ")"
}

func inUse(users []string) *abi.Error {
	list := strings.Join(users[:min(len(users), mostNamedUsers)], ", ")
	if len(users) > mostNamedUsers {
		list += fmt.Sprintf(" and %d more", len(users)-mostNamedUsers)
	}
	err := abi.Errorf(abi.CodeConflict, "it is used by %s", list).WithHint("update or delete those in the same call")
	for kind, cure := range map[model.PartKind]string{grantKind: "cellarer revoke", inheritanceKind: "cellarer rights inherit"} {
		if slices.ContainsFunc(users, func(user string) bool { return strings.HasPrefix(user, string(kind)) }) {
			err = err.WithHint("%s; a person ends the %s with `%s`", err.Hint, kind, cure)
		}
	}
	return err
}

// forget takes out of the policy what it says of the types and properties that
// the call creates, or deletes: rights do not pass from one namesake to another.
func (w *work) forget(op op) {
	keys := map[model.PartKey]bool{}
	for _, it := range only(w.items, op, model.TypeKind) {
		keys[it.key()] = true
	}
	for _, it := range only(w.items, op, model.PropertyKind) {
		keys[it.key()] = true
	}
	among := func(name rights.PropertyName) bool {
		return keys[typeKey(name.Type)] || keys[model.PartKey{Kind: model.PropertyKind, ID: name.String()}]
	}
	p := w.policy
	p.Grants = slices.DeleteFunc(p.Grants, func(g rights.Grant) bool { return keys[typeKey(g.Type)] })
	p.Revealed, p.Parents = slices.DeleteFunc(p.Revealed, among), slices.DeleteFunc(p.Parents, func(name rights.PropertyName) bool { return keys[typeKey(name.Type)] })
	p.WithoutHistory = slices.DeleteFunc(p.WithoutHistory, func(name string) bool { return keys[typeKey(name)] })
}

// unshare ends the shares of a deleted user group, which a namesake would inherit. As for a
// member who is removed, those that close an entity stay.
func (w *work) unshare(ctx context.Context, group *item) error {
	if w.tx == nil {
		return nil
	}
	q, ended := expr.NewQuery(w.before, expr.Context{}), abi.Effect{Element: qualified(group.key()), What: "are no longer shared with it"}
	who := q.Text(strings.ToLower(identity.GroupPrefix + group.id))
	statement := q.Statement(fmt.Sprintf("DELETE FROM %s WHERE who = %s AND level <> %d RETURNING 1", rights.SharesTable, who, rights.NoAccess))
	statement.Row = func([]value.Value) error { ended.Entities++; return nil }
	err := w.tx.Query(ctx, statement)
	if ended.Entities > 0 {
		w.effects = append(w.effects, ended)
	}
	return err
}
