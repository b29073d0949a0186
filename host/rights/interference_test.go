package rights_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cellarer/host/identity"
	"cellarer/host/store/storetest"
)

var (
	casesFlag = flag.Int("cases", 0, "how many calls TestNonInterference compares on each engine, instead of a quick few")
	seedFlag  = flag.Uint64("seed", 1, "the seed of TestNonInterference's first trial")
	callsFlag = flag.Int("calls", 80, "how many calls each of its trials makes at most")
)

// TestNonInterference makes each call in two worlds that differ only in what
// the caller may not see, and demands the same answer, byte for byte.
func TestNonInterference(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Parallel()
		stages, counts := [2]*stage{newStage(t, engine), newStage(t, engine)}, map[string]int{}
		cases := map[storetest.Engine]int{storetest.SQLite: 6000, storetest.Postgres: 2000}[engine]
		if *casesFlag > 0 {
			cases = *casesFlag
		}
		for seed := *seedFlag; counts["cases"] < cases && !t.Failed(); seed++ {
			(&trial{t: t, seed: seed, stages: stages, counts: counts, differed: map[cell]bool{}}).run()
			if counts["trials"]++; counts["trials"]%100 == 0 {
				t.Logf("%d cases, up to the seed %d", counts["cases"], seed)
			}
		}
		t.Log(counts)
		for _, tool := range slices.Concat(readTools, writeTools) {
			if counts[tool+" answered"] == 0 && *casesFlag == 0 && !t.Failed() {
				t.Errorf("no call of %s succeeded, so nothing is known of it", tool)
			}
		}
	})
}

// trial is one pair of worlds, one person and their calls.
type trial struct {
	asker

	t      *testing.T
	seed   uint64
	stages [2]*stage
	counts map[string]int
	// writes says that the person writes, and an admin too.
	writes bool
	// differed are the values that have not always been the same in both worlds. History keeps them.
	differed map[cell]bool
	// log is what made the worlds, for a failure's report.
	log []string
}

type cell struct{ table, id, column string }

var boss = &person{identity.Caller{User: "boss", Admin: true, Scopes: identity.ScopeRead | identity.ScopeWrite}, []string{"*"}}

func (d *dice) person() *person {
	p := &person{identity.Caller{User: "ann", Groups: []string{"sales"}, Attrs: map[string]string{"level": "2"}, Scopes: boss.Scopes}, []string{"*"}}
	switch n := d.IntN(20); {
	case n < 2:
		p.Caller = identity.Caller{Scopes: identity.ScopeRead}
	case n < 3:
		p.Admin = true
	}
	if d.chance(10) || p.Admin {
		p.reach = slices.DeleteFunc(slices.Clone(tableNames), func(string) bool { return d.chance(30) })
	}
	return p
}

func (tr *trial) begin() {
	d := &dice{Rand: rand.New(rand.NewPCG(tr.seed, 0))}
	p, w := d.person(), d.world()
	for !slices.ContainsFunc(w.tables, func(t *table) bool { return slices.ContainsFunc(t.rows, w.standing(p, t).reads) }) && d.chance(95) {
		p, w = d.person(), d.world()
	}
	tr.asker, tr.writes = asker{dice: d, person: p}, d.chance(40)
	for i, w := range []*world{w, d.twin(w, p, tr.writes)} {
		tr.stages[i].load(w)
		tr.log = append(tr.log, "-- a world\n"+w.script(tr.stages[i].dialect))
	}
	tr.stillAlike()
	tr.checkVisible()
}

func (tr *trial) run() {
	tr.begin()
	for i, alike := 0, true; i < *callsFlag && alike && !tr.t.Failed(); i++ {
		tr.w = pick(tr.dice, tr.stages[:]).world
		switch n := tr.IntN(100); {
		case tr.next.tool != "" && (tr.writes || !tr.next.writes()):
			alike = tr.compare(tr.next)
		case !tr.writes || n < 35:
			alike = tr.compare(tr.read())
		case n < 50:
			alike = tr.compare(tr.history())
		case n < 88:
			alike = tr.compare(tr.write())
		case n < 93:
			alike = tr.changeBoth()
		default:
			alike = tr.changeOne()
		}
		if !alike {
			tr.counts["trials ended by a write that showed more"]++
		}
	}
	if tr.writes && !tr.t.Failed() {
		tr.checkVisible()
	}
	if tr.t.Failed() {
		tr.t.Logf("repeat this with -cases 1 -seed %d -calls %d; the caller is %+v\n%s", tr.seed, *callsFlag, *tr.person, strings.Join(tr.log, "\n"))
	}
}

func (tr *trial) checkVisible() {
	for _, s := range tr.stages {
		if err := s.checkVisible(tr.person); err != nil {
			tr.t.Errorf("the reference disagrees on %v", err)
		}
	}
}

// compare makes one of the person's calls in both worlds, and reports whether they still look alike.
func (tr *trial) compare(c call) bool {
	a, b := tr.stages[0].do(tr.person, c), tr.stages[1].do(tr.person, c)
	tr.counts["cases"]++
	if a != b {
		tr.t.Errorf("the answers differ: %s %s\n%s\n%s", c.tool, c.args, a.text, b.text)
		return true
	}
	if tr.learn(c, a.text); a.code != "" {
		tr.counts[string(a.code)]++
		return true
	}
	if tr.counts[c.tool+" answered"]++; !c.writes() || !strings.Contains(a.text, `"change_id"`) {
		return true
	}
	tr.log = append(tr.log, "-- the caller: "+c.tool+" "+c.args+" "+a.text)
	for _, s := range tr.stages {
		before := s.world
		if s.reload(); c.tool == "undo_change" { // whose steps are each allowed in their turn
			continue
		}
		if err := checkWritten(tr.person, before, s.world); err != nil {
			tr.t.Errorf("the reference forbids %s %s: %v", c.tool, c.args, err)
		}
	}
	return tr.stillAlike()
}

// changeBoth has an admin make the same change in both worlds, if it can be made in both.
func (tr *trial) changeBoth() bool {
	c := tr.changeData(tr.w.clone())
	if c.tool == "" {
		return true
	}
	tr.log = append(tr.log, "-- an admin, in both: "+c.tool+" "+c.args)
	for _, s := range tr.stages {
		if s.raw(boss, c).code == "" {
			tr.afterAdmin(s)
		}
	}
	return tr.stillAlike()
}

// changeOne has an admin make, in one world alone, a change that the person cannot see.
func (tr *trial) changeOne() bool {
	at := tr.IntN(2)
	s := tr.stages[at]
	known := s.observe(tr.person, true)
	for range 10 {
		other := s.clone()
		if c := tr.changeData(other); c.tool != "" && !tr.person.Admin && other.observe(tr.person, true) == known && s.raw(boss, c).code == "" {
			tr.log = append(tr.log, "-- an admin, in "+[]string{"the first", "the second"}[at]+": "+c.tool+" "+c.args)
			tr.counts["hidden changes"]++
			tr.afterAdmin(s)
			break
		}
	}
	return tr.stillAlike()
}

// afterAdmin gives up undoing earlier changes if a readable row has changed: an undo
// refuses to overwrite a later change, a hidden one too.
func (tr *trial) afterAdmin(s *stage) {
	before := s.world
	s.reload()
	for _, t := range before.tables {
		was, is := before.standing(tr.person, t), s.standing(tr.person, s.table(t.name))
		for _, r := range t.rows {
			changed := func(c column) bool { return r.get(c.name) != is.t.find(r["id"]).get(c.name) }
			if was.reads(r) && (slices.ContainsFunc(t.columns, changed) || !slices.Equal(was.sharesOf(r), is.sharesOf(r))) {
				tr.settled = len(s.ids)
			}
		}
	}
}

// stillAlike reports whether the worlds look the same to the person, in their past too. A write may
// rightly end that: it can bring hidden rows under the person's rule.
func (tr *trial) stillAlike() bool {
	a, b := tr.stages[0].world, tr.stages[1].world
	ours, theirs := a.cells(), b.cells()
	for _, all := range []map[cell]string{ours, theirs} {
		for c := range all {
			if ours[c] != theirs[c] {
				tr.differed[c] = true
			}
		}
	}
	return a.observe(tr.person, tr.writes) == b.observe(tr.person, tr.writes) && !a.showsAny(tr.person, tr.differed) && !b.showsAny(tr.person, tr.differed)
}

// cells returns every value that is not null. That of `id` stands for the row's attachments too.
func (w *world) cells() map[cell]string {
	all := map[cell]string{}
	for _, t := range w.tables {
		for _, r := range t.rows {
			for _, c := range t.columns {
				if v := r.get(c.name); v != null {
					all[cell{t.name, r["id"], c.name}] = v
				}
			}
			all[cell{t.name, r["id"], "id"}] = "with " + strings.Join((&standing{world: w, t: t}).filesOf(r), ",")
		}
	}
	return all
}

func (w *world) showsAny(p *person, cells map[cell]bool) bool {
	for _, t := range w.tables {
		s := w.standing(p, t)
		for _, rows := range [][]row{t.rows, t.gone} {
			for _, r := range rows {
				shown := func(c column) bool { return cells[cell{t.name, r["id"], c.name}] && s.shows(r, c.name) == visible }
				if shown(column{name: "id"}) || slices.ContainsFunc(t.columns, shown) {
					return true
				}
			}
			s = s.ofDeleted()
		}
	}
	return false
}
