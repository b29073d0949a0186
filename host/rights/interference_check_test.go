package rights_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// checkVisible compares what the person is given with what the reference says
// that they may see: each type, row and value, and one hop along each reference, both ways.
func (s *stage) checkVisible(p *person) error {
	for _, t := range s.tables {
		standing := s.standing(p, t)
		if !standing.seen() {
			if got := s.raw(p, callf("search_entities", `{"type":%q}`, t.name)); got.code != abi.CodeNotFound {
				return fmt.Errorf("%s should not exist: %s", t.name, got.text)
			}
			continue
		}
		wanted := standing.expectations()
		props := []string{"*"}
		for _, e := range wanted {
			if e.named {
				props = append(props, e.prop)
			}
		}
		got := s.raw(p, callf("search_entities", `{"type":%q,"props":%s,"limit":1000}`, t.name, encode(props)))
		if err := standing.compare(got, wanted); err != nil {
			return fmt.Errorf("%s: %w\n%s", t.name, err, got.text)
		}
	}
	return nil
}

// expectation is an item of props, with its right value on each row. One that is not named comes with `*`.
type expectation struct {
	prop  string
	named bool
	of    func(row) string
}

func (s *standing) expectations() (all []expectation) {
	all = append(all, expectation{"_id", false, func(r row) string { return r["id"] }}, expectation{"id", false, func(r row) string { return r["id"] }})
	for _, c := range s.t.columns {
		if s.shows(nil, c.name) > absent {
			all = append(all, expectation{c.name, false, func(r row) string { return s.cell(r, c.name) }})
		}
		if s.shows(nil, c.name) != visible || c.name == calc {
			continue
		}
		all = append(all, expectation{c.name + " is null", true, func(r row) string {
			return strconv.FormatBool(s.shows(r, c.name) != visible || s.value(r, c.name) == null)
		}})
		if target := s.table(c.target); target != nil {
			all = append(all, s.hops(c, s.standing(s.person, target))...)
		}
	}
	for _, c := range s.t.columns {
		if c.items == "" || s.shows(nil, c.name) != visible {
			continue
		}
		if target := s.standing(s.person, s.table(c.items)); target.seen() {
			all = append(all, expectation{"(count(*) from " + c.name + ")", true, func(r row) string {
				return strconv.Itoa(len(slices.DeleteFunc(itemsOf(s.cell(r, c.name)), func(id string) bool { return !target.reads(target.t.find(id)) })))
			}})
		}
	}
	for _, l := range s.linksTo(s.t) {
		if from := s.standing(s.person, l.from); from.shows(nil, l.name) == visible {
			all = append(all, expectation{"(count(*) from " + l.from.name + " via " + l.name + ")", true, func(r row) string {
				return strconv.Itoa(len(slices.DeleteFunc(slices.Clone(l.from.rows), func(child row) bool { return from.cell(child, l.name) != r["id"] })))
			}})
		}
	}
	return all
}

func (s *standing) hops(reference column, target *standing) (all []expectation) {
	for _, c := range append([]column{{name: "id"}}, target.t.columns...) {
		if target.shows(nil, c.name) > absent && c.name != "note" { // which may be too long for a result
			all = append(all, expectation{reference.name + "." + c.name, true, func(r row) string { return target.cell(target.t.find(s.cell(r, reference.name)), c.name) }})
		}
	}
	return all
}

func (s *standing) compare(got answer, wanted []expectation) error {
	var result struct {
		Entities []map[string]json.RawMessage
		Count    int
	}
	if err := json.Unmarshal([]byte(got.text), &result); err != nil || got.code != "" {
		return fmt.Errorf("no result: %s", got.code)
	}
	readable := slices.DeleteFunc(slices.Clone(s.t.rows), func(r row) bool { return !s.reads(r) })
	if result.Count != len(readable) {
		return fmt.Errorf("the count is %d, and the reference has %v", result.Count, readable)
	}
	for _, entity := range result.Entities {
		r := s.t.find(string(entity["_id"]))
		if !s.reads(r) || len(entity) != len(wanted) {
			return fmt.Errorf("%s is not readable, or has not %d members", entity["_id"], len(wanted))
		}
		for _, e := range wanted {
			if right := e.of(r); right != unknown && randomID.ReplaceAllString(string(entity[e.prop]), "random") != right {
				return fmt.Errorf("`%s` of %s is %s, and the reference has %s", e.prop, r["id"], entity[e.prop], e.of(r))
			}
		}
	}
	return nil
}

// checkWritten makes sure that the reference allows all that a write of one item has changed.
func checkWritten(p *person, before, after *world) error {
	for _, t := range before.tables {
		was, is := before.standing(p, t), after.standing(p, after.table(t.name))
		for _, r := range slices.Concat(t.rows, is.t.rows) {
			if problem := was.objects(is, t.find(r["id"]), is.t.find(r["id"])); problem != "" {
				return fmt.Errorf("%s %s: %s", t.name, r["id"], problem)
			}
		}
	}
	return nil
}

func (s *standing) objects(after *standing, was, is row) string {
	switch {
	case is == nil && (!s.reads(was) || !s.may(rights.Delete, was)):
		return "it may not be deleted"
	case is == nil && slices.ContainsFunc(after.listsOf(after.t), func(l link) bool {
		return slices.ContainsFunc(l.from.rows, func(r row) bool { return slices.Contains(itemsOf(r.get(l.name)), was["id"]) })
	}):
		return "a list still has it"
	case is == nil:
		return ""
	case was == nil && !after.may(rights.Create, is):
		return "it may not be created"
	}
	for _, c := range s.t.columns {
		switch target := s.table(c.target); {
		case was.get(c.name) == is.get(c.name), was == nil && c.name == "serial":
		case was == nil && after.most(rights.Create, is, c.name) != settable, was != nil && (!s.reads(was) || s.most(rights.Update, was, c.name) != settable):
			return c.name + " may not be set"
		case target != nil && is.get(c.name) != null && !s.standing(s.person, target).reads(target.find(is[c.name])):
			return c.name + " points at what the writer cannot see"
		case c.items != "" && slices.ContainsFunc(itemsOf(is.get(c.name)), func(id string) bool {
			target = s.table(c.items)
			return !slices.Contains(itemsOf(was.get(c.name)), id) && !s.standing(s.person, target).reads(target.find(id))
		}):
			return c.name + " lists what the writer cannot see"
		}
	}
	if was != nil && !slices.Equal(s.sharesOf(was), after.sharesOf(is)) && !s.person.Admin && s.level(s.t, was) != rights.Owner {
		return "its shares may not be changed"
	}
	if was != nil && !slices.Equal(s.filesOf(was), after.filesOf(is)) && (!s.reads(was) || !s.may(rights.Update, was)) {
		return "its attachments may not be changed"
	}
	return ""
}
