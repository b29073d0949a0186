package rights_test

import (
	"fmt"
	"slices"
	"strings"

	"cellarer/host/rights"
)

// observe spells out all that a person may know of a world. Two worlds with the
// same text must give them the same answers.
func (w *world) observe(p *person, writes bool) string {
	var known []string
	note := func(facts ...any) { known = append(known, fmt.Sprintln(facts...)) }
	for _, t := range w.tables {
		s := w.standing(p, t)
		if !s.seen() {
			continue
		}
		note(t.name, s.may(rights.Read, nil), s.may(rights.Create, nil), s.may(rights.Update, nil), s.may(rights.Delete, nil))
		for _, c := range t.columns {
			if how := s.shows(nil, c.name); how > absent {
				note(t.name, c.name, how, s.most(rights.Create, nil, c.name) == settable, s.most(rights.Update, nil, c.name) == settable)
			}
		}
		for i, rows := range [][]row{t.rows, t.gone} {
			for _, r := range rows {
				if s.reads(r) {
					note(t.name, i, r["id"], s.observeRow(r), s.observeBelongings(r))
					if writes {
						note(t.name, i, r["id"], s.observeAsWriter(r))
					}
				}
			}
			s = s.ofDeleted()
		}
	}
	slices.Sort(known)
	return strings.Join(known, "")
}

func (s *standing) observeRow(r row) (facts []string) {
	for _, c := range s.t.columns {
		if s.shows(r, c.name) > absent {
			facts = append(facts, c.name, s.cell(r, c.name))
		}
	}
	return append(facts, fmt.Sprint(s.may(rights.Update, r), s.may(rights.Delete, r), s.level(s.t, r)))
}

func (s *standing) observeBelongings(r row) []string {
	manages := s.person.Admin || s.level(s.t, r) == rights.Owner
	shares := slices.DeleteFunc(s.sharesOf(r), func(text string) bool {
		return !manages && !strings.HasPrefix(text, "public") && !strings.HasPrefix(text, "signed_in")
	})
	return append(shares, s.filesOf(r)...)
}

func (s *standing) sharesOf(r row) (all []string) {
	for _, sh := range s.shares {
		if sh.table == s.t.name && sh.id == r["id"] {
			all = append(all, sh.who+" "+sh.level.String())
		}
	}
	slices.Sort(all)
	return all
}

func (s *standing) filesOf(r row) (names []string) {
	for _, f := range s.files {
		if f.table == s.t.name && f.entity == r["id"] {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return names
}

// observeAsWriter is what docs/security.md says that a writer can learn of a
// row besides: what their own rules make of it, where it points, whether hidden
// rows point at it, and whether its history would be sealed.
func (s *standing) observeAsWriter(r row) (facts []string) {
	for _, t := range s.tables {
		for _, g := range s.standing(s.person, t).grants {
			for _, part := range g.rule.all() {
				if part.table == s.t.name {
					facts = append(facts, fmt.Sprint(part.holds(s.world, s.person, r)))
				}
			}
		}
	}
	for _, c := range s.t.columns {
		if target := s.table(c.target); target != nil && r.get(c.name) != null {
			facts = append(facts, c.name)
			if s.standing(s.person, target).reads(target.find(r[c.name])) {
				facts = append(facts, r[c.name])
			}
		}
	}
	for _, c := range s.t.columns {
		if (c.items != "" || c.name == "motto") && s.most(rights.Update, r, c.name) == settable { // a write keeps a part of these
			facts = append(facts, c.name, r.get(c.name))
		}
		for _, id := range itemsOf(r.get(c.name)) {
			if target := s.table(c.items); target != nil && !s.standing(s.person, target).reads(target.find(id)) {
				facts = append(facts, c.name+" lists what is hidden")
			} else if target != nil {
				facts = append(facts, c.name, id)
			}
		}
	}
	for _, l := range s.listsOf(s.t) {
		from := s.standing(s.person, l.from)
		if slices.ContainsFunc(l.from.rows, func(holder row) bool {
			return slices.Contains(itemsOf(holder.get(l.name)), r["id"]) && from.shows(holder, l.name) != visible
		}) {
			facts = append(facts, "it is in a hidden list")
		}
	}
	for _, l := range s.linksTo(s.t) {
		from := s.standing(s.person, l.from)
		if slices.ContainsFunc(l.from.rows, func(child row) bool { return child.get(l.name) == r["id"] && !from.reads(child) }) {
			facts = append(facts, l.from.name, l.name)
		}
	}
	return append(facts, fmt.Sprint(s.closedToAnyone(s.t, r)))
}
