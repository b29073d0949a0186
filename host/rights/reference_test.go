package rights_test

import (
	"slices"
	"strings"

	"cellarer/host/identity"
	"cellarer/host/rights"
)

// This file is the reference: the rights, worked out row by row with no SQL.

// person is a caller at work through a tool that reaches some types.
type person struct {
	identity.Caller

	reach []string
}

func (p *person) is(who string) bool {
	group, isGroup := strings.CutPrefix(who, "group:")
	return who == "public" || p.User != "" && (who == "signed_in" || who == p.User) || isGroup && slices.Contains(p.Groups, group)
}

// showing is how much of a property one gets. More is better.
type showing int

const (
	absent showing = iota
	starred
	visible
	settable
)

// permit is a grant, or what one level of share gives.
type permit struct {
	can    rights.Actions
	admits func(row) bool
	shows  func(column string) showing
}

// standing is one person's rights on one table.
type standing struct {
	*world

	person  *person
	t       *table
	grants  []grant
	permits []permit
}

func (g grant) shows(name string) showing {
	switch {
	case slices.Contains(g.Hide, name):
		return absent
	case slices.Contains(g.Mask, name):
		return starred
	case slices.Contains(g.ReadOnly, name):
		return visible
	}
	return settable
}

func (w *world) standing(p *person, t *table) *standing {
	s := &standing{world: w, person: p, t: t}
	if !slices.Contains(p.reach, "*") && !slices.Contains(p.reach, t.name) {
		return s
	}
	if p.Admin {
		s.permits = []permit{{rights.AllActions, func(row) bool { return true }, grant{}.shows}}
		return s
	}
	for _, g := range w.grants {
		if (g.Type == t.name || g.Type == "*") && (p.is(g.To) || g.To == "rights:desk" && p.is(w.assignments[0].To)) {
			admits := func(r row) bool { return g.rule == nil || !g.rule.needsAttribute(p) && g.rule.holds(w, p, r) }
			s.grants, s.permits = append(s.grants, g), append(s.permits, permit{g.Can, admits, g.shows})
		}
	}
	s.addShares()
	return s
}

func (s *standing) addShares() {
	shows := func(name string) (most showing) {
		if len(s.grants) == 0 {
			return settable
		}
		for _, g := range s.grants {
			most = max(most, g.shows(name))
		}
		return most
	}
	staysPut := func(name string) showing {
		if name == s.t.parent {
			return min(shows(name), visible)
		}
		return shows(name)
	}
	add := func(can rights.Actions, least rights.Level, t *table, from func(row) row, shows func(string) showing) {
		if s.sharedAnywhere(t, least) {
			s.permits = append(s.permits, permit{can, func(r row) bool { return s.level(t, from(r)) >= least }, shows})
		}
	}
	itself := func(r row) row { return r }
	add(rights.Read, rights.Viewer, s.t, itself, shows)
	add(rights.Update, rights.Editor, s.t, itself, staysPut)
	add(rights.Update|rights.Delete, rights.Owner, s.t, itself, shows)
	if above := s.parentOf(s.t); above != nil {
		add(rights.Create, rights.Expander, above, func(r row) row { return above.find(r.get(s.t.parent)) }, shows)
	}
}

func (w *world) parentOf(t *table) *table {
	c, _ := t.column(t.parent)
	return w.table(c.target)
}

func (s *standing) sharedAnywhere(t *table, least rights.Level) bool {
	if slices.ContainsFunc(s.shares, func(sh share) bool { return sh.table == t.name && sh.level >= least && s.person.is(sh.who) }) {
		return true
	}
	above := s.parentOf(t)
	return above != nil && above != t && s.sharedAnywhere(above, least)
}

// inherited returns everyone's shares of a row and of its ancestors.
func (w *world) inherited(t *table, r row) (shares []share) {
	for hops := 0; r != nil && hops < 4*mostID && len(w.shares) > 0; hops++ {
		for _, sh := range w.shares {
			if sh.table == t.name && sh.id == r["id"] {
				shares = append(shares, sh)
			}
		}
		above := w.parentOf(t)
		if above == nil {
			break
		}
		t, r = above, above.find(r.get(t.parent))
	}
	return shares
}

// level is the highest of the person's shares, and NoAccess if there is none.
func (s *standing) level(t *table, r row) (most rights.Level) {
	for _, sh := range s.inherited(t, r) {
		if s.person.is(sh.who) {
			most = max(most, sh.level)
		}
	}
	return most
}

func (w *world) closedTo(t *table, r row, anyOf func(who string) bool) bool {
	return slices.ContainsFunc(w.inherited(t, r), func(sh share) bool { return sh.level == rights.NoAccess && anyOf(sh.who) })
}

func (w *world) closedToAnyone(t *table, r row) bool {
	return w.closedTo(t, r, func(string) bool { return true })
}

func (s *standing) seen() bool { return len(s.permits) > 0 }

// most returns the best that the permits for an action give of a property: on a row, or with none on any.
func (s *standing) most(action rights.Actions, r row, name string) (most showing) {
	if r != nil && !s.person.Admin && s.closedTo(s.t, r, s.person.is) {
		return absent
	}
	for _, p := range s.permits {
		if p.can&action != 0 && p.shows(name) > most && (r == nil || p.admits(r)) {
			most = p.shows(name)
		}
	}
	return most
}

func (s *standing) may(action rights.Actions, r row) bool { return s.most(action, r, "id") > absent }

func (s *standing) reads(r row) bool { return r != nil && s.may(rights.Read, r) }

// shows says how a property appears on a row, or with none in the schema.
func (s *standing) shows(r row, name string) showing {
	action := rights.Read
	if r == nil && !s.may(rights.Read, nil) {
		action = rights.AllActions
	}
	if name == "password" {
		return min(s.most(action, r, name), starred)
	}
	return min(s.most(action, r, name), visible)
}

// cell is what a result holds for a property of a row, which may be nil or hidden.
func (s *standing) cell(r row, name string) string {
	v := null
	if r != nil {
		v = map[showing]string{absent: null, starred: `"***"`, visible: s.value(r, name)}[s.shows(r, name)]
	}
	if c, _ := s.t.column(name); v == null && c.isList() && s.shows(nil, name) == visible {
		return "[]"
	}
	return v
}

// unknown stands for the value of a formula that the reference cannot work out.
const unknown = "?"

// value is that of a property which is visible on the row.
func (s *standing) value(r row, name string) string {
	switch {
	case name == calc:
		return unknown
	case name != sure:
		return r.get(name)
	case s.shows(r, "amount") == visible && r.get("amount") != null:
		return r["amount"]
	}
	return "0"
}

// ofDeleted is the standing towards rows that are gone, on which only grants count.
func (s *standing) ofDeleted() *standing {
	unshared := *s.world
	unshared.shares = nil
	return unshared.standing(s.person, s.t)
}
