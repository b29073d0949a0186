package rights_test

import (
	"fmt"
	"maps"
	"slices"

	"cellarer/host/rights"
)

// twin returns a world that differs from w in as much as can be found that the person cannot see.
func (d *dice) twin(w *world, p *person, writes bool) *world {
	known := w.observe(p, writes)
	for range 80 {
		other := w.clone()
		if d.chance(25) {
			d.changeSchema(other, p)
		} else {
			d.changeData(other)
		}
		if other.observe(p, writes) == known {
			w = other
		}
	}
	return w
}

// changeData changes a world, and returns the call by which an admin would do the same, if there is one.
func (d *dice) changeData(w *world) call {
	t := pick(d, w.tables)
	switch n := d.IntN(10); {
	case n < 2 || len(t.rows) == 0:
		return d.insert(w, t)
	case n < 4:
		return d.remove(w, t)
	case n < 5:
		return d.share(w, t)
	case n < 6:
		return d.attach(w, t)
	case len(t.columns) == 0:
		return call{}
	}
	at, c := d.IntN(len(t.rows)), pick(d, t.columns)
	r := maps.Clone(t.rows[at])
	t.rows[at], r[c.name] = r, d.value(w, c)
	return callf("write_entities", `{"changes":[{"op":"update","type":%q,"id":%s,"values":{%q:%s}}]}`, t.name, r["id"], c.name, r[c.name])
}

func (d *dice) insert(w *world, t *table) call {
	r := d.row(w, t, 1+d.IntN(mostID))
	sameID := func(have row) bool { return have["id"] == r["id"] }
	if slices.ContainsFunc(t.rows, sameID) || slices.ContainsFunc(t.gone, sameID) {
		return call{}
	}
	t.rows = append(t.rows, r)
	if _, counted := t.column("serial"); counted { // like a key's, a counter's numbers tell how many came before
		return call{}
	}
	return callf("write_entities", `{"changes":[{"op":"create","type":%q,"values":%s}]}`, t.name, r.json())
}

func (d *dice) remove(w *world, t *table) call {
	at := d.IntN(len(t.rows))
	id := t.rows[at]["id"]
	for _, l := range w.linksTo(t) {
		if slices.ContainsFunc(l.from.rows, func(r row) bool { return r.get(l.name) == id }) {
			return call{}
		}
	}
	for _, l := range w.listsOf(t) {
		if slices.ContainsFunc(l.from.rows, func(r row) bool { return slices.Contains(itemsOf(r.get(l.name)), id) }) {
			return call{}
		}
	}
	t.rows = slices.Delete(t.rows, at, at+1)
	w.shares = slices.DeleteFunc(w.shares, func(s share) bool { return s.table == t.name && s.id == id })
	w.files = slices.DeleteFunc(w.files, func(f file) bool { return f.table == t.name && f.entity == id })
	return callf("delete_entities", `{"type":%q,"ids":[%s]}`, t.name, id)
}

func (d *dice) share(w *world, t *table) call {
	if len(t.rows) == 0 {
		return call{}
	}
	s := share{t.name, pick(d, t.rows)["id"], pick(d, sharers), rights.Level(d.IntN(len(rights.LevelNames)))}
	if d.chance(20) {
		s.level = rights.Owner
	}
	sharings := map[string]string{"signed_in": "domain", "public": "public"}
	sharing := sharings[s.who]
	if sharing != "" {
		s.level = rights.Viewer
	}
	w.shares = append(slices.DeleteFunc(w.shares, func(have share) bool {
		return have.table == s.table && have.id == s.id && (have.who == s.who || sharing != "" && sharings[have.who] != "")
	}), s)
	if sharing != "" {
		return callf("share_entity", `{"type":%q,"id":%s,"sharing":%q}`, t.name, s.id, sharing)
	}
	return callf("share_entity", `{"type":%q,"id":%s,"with":%q,"level":%q}`, t.name, s.id, s.who, s.level)
}

// fileID has a form that no random id has, so answers keep it as it is.
func fileID(n int) string { return fmt.Sprintf("00000000-0000-0000-0000-%012d", n) }

func (d *dice) attach(w *world, t *table) call {
	if len(t.rows) == 0 {
		return call{}
	}
	n := d.fresh()
	f := file{fileID(n), t.name, pick(d, t.rows)["id"], fmt.Sprintf("f%d.txt", n)}
	w.files = append(w.files, f)
	return callf("write_attachment", `{"type":%q,"id":%s,"name":%q,"text":"secret"}`, t.name, f.entity, f.name)
}

// changeSchema adds or drops a table or a column, or gives someone else a grant.
func (d *dice) changeSchema(w *world, p *person) {
	t, name := pick(d, w.tables), pick(d, tableNames)
	switch n := d.IntN(6); {
	case n == 0 && w.table(name) == nil && !w.formulasUse(name):
		d.addTable(w, name)
	case n == 1:
		w.dropTable(t)
	case n == 2:
		d.addHiddenColumn(w, t)
	case n == 3:
		if g := d.grant(w); !p.is(g.To) && g.To != "rights:desk" {
			w.grants = append(w.grants, g)
		}
	case len(t.columns) > 0:
		w.dropColumn(t, pick(d, t.columns).name)
	}
}

func (w *world) rulesUse(table, name string) bool {
	return slices.ContainsFunc(w.grants, func(g grant) bool { return g.rule.uses(table, name) })
}

func (w *world) dropTable(t *table) {
	links := slices.DeleteFunc(append(w.linksTo(t), w.listsOf(t)...), func(l link) bool { return l.from == t })
	if len(w.tables) == 1 || len(links) > 0 || w.rulesUse(t.name, "") || w.formulasUse(t.name) {
		return
	}
	w.tables = slices.DeleteFunc(w.tables, func(have *table) bool { return have == t })
	w.grants = slices.DeleteFunc(w.grants, func(g grant) bool { return g.Type == t.name })
	w.shares = slices.DeleteFunc(w.shares, func(s share) bool { return s.table == t.name })
	w.files = slices.DeleteFunc(w.files, func(f file) bool { return f.table == t.name })
}

func (w *world) dropColumn(t *table, name string) {
	if t.parent == name || w.rulesUse(t.name, name) || w.formulasUse(t.name, name) {
		return
	}
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.name == name })
	without := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(have string) bool { return have == name })
	}
	for i, g := range w.grants {
		if g.Type == t.name {
			w.grants[i].Hide, w.grants[i].Mask, w.grants[i].ReadOnly = without(g.Hide), without(g.Mask), without(g.ReadOnly)
		}
	}
}

func (d *dice) addHiddenColumn(w *world, t *table) {
	c := column{name: pick(d, plainNames)}
	if _, taken := t.column(c.name); taken || w.formulasUse(c.name) {
		return
	}
	t.columns = slices.Insert(t.columns, d.IntN(len(t.columns)+1), c)
	for i, r := range t.rows {
		t.rows[i] = maps.Clone(r)
		t.rows[i][c.name] = d.value(w, c)
	}
	for i, g := range w.grants {
		if g.Type == t.name {
			w.grants[i].Hide = append(slices.Clip(g.Hide), c.name)
		}
	}
}
