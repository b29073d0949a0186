package modelling

import (
	"fmt"
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// mostNamedUsers bounds the list in an error.
const mostNamedUsers = 60

// remove deletes what is no part of the schema.
func (w *work) remove(it *item) {
	w.design.Remove(it.key())
	switch it.kind {
	case model.UserGroupKind:
		w.memberships = append(w.memberships, identity.Group{Name: it.id})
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
		if it.op == opDelete {
			deleted[it.key()], keys = it, append(keys, it.key())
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
			if it := deleted[d.holder]; it != nil && deleted[d.key] == nil {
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

// rewritten reports whether an item replaces the setting of a type or a
// property that holds a link, which the survey still has as it was.
func rewritten(d *dependent, l link, by *item) bool {
	if by == nil || !by.changesSchema() {
		return false
	}
	return by.set[l.setting] != nil || d.key.Kind == model.PropertyKind && by.set["type"] != nil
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

// forgetDeleted takes off the policy's lists what is gone, so that a later namesake does not inherit it.
func (w *work) forgetDeleted() {
	gone := map[model.PartKey]bool{}
	for _, it := range w.items {
		gone[it.key()] = gone[it.key()] || it.op == opDelete
	}
	isGone := func(name rights.PropertyName) bool {
		return gone[typeKey(name.Type)] || gone[model.PartKey{Kind: model.PropertyKind, ID: name.String()}]
	}
	w.policy.Revealed, w.policy.Parents = slices.DeleteFunc(w.policy.Revealed, isGone), slices.DeleteFunc(w.policy.Parents, isGone)
	w.policy.WithoutHistory = slices.DeleteFunc(w.policy.WithoutHistory, func(name string) bool { return gone[typeKey(name)] })
}
