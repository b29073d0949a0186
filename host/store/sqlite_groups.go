package store

import (
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// groups holds the groups of a scan, or of a part of it. They are numbered in
// the order in which they came.
type groups struct {
	*Grouping
	count int
	// rows counts those that were added.
	rows int64
	// byInteger has the groups whose only key is an integer, and byKey the others.
	byInteger map[int64]int32
	byKey     map[string]int32
	// keys is a table with a row for each group.
	keys       []value.Value
	aggregates []aggregate
	// distinct counts the distinct values that the aggregates hold.
	distinct int

	key     []byte
	last    int
	periods []periodMemo
}

// periodMemo remembers the periods of the days seen. Rows tend to lie in the
// order of their dates, so it also keeps the last stored text and its period.
type periodMemo struct {
	column   int
	days     map[int64]value.Value
	lastText []byte
	last     value.Value
}

var errTooManyGroups = abi.Errorf(abi.CodeLimit, "there are more than %d groups and distinct values", MostGroups).
	WithHint("narrow the filter, or group more coarsely")

func newGroups(g *Grouping) *groups {
	made := &groups{Grouping: g, byInteger: map[int64]int32{}, byKey: map[string]int32{}}
	for i, key := range g.Keys {
		if key.ByPeriod {
			made.periods = append(made.periods, periodMemo{column: i, days: map[int64]value.Value{}})
		}
	}
	for _, fold := range g.Folds {
		made.aggregates = append(made.aggregates, aggregate{Fold: fold})
	}
	if len(g.Keys) == 0 {
		made.open(nil) // a total has its one row even if nothing matched
	}
	return made
}

// add folds in one row, whose text is only borrowed.
func (g *groups) add(row []value.Value) error {
	g.rows++
	for i := range g.periods {
		memo := &g.periods[i]
		if stored := &row[memo.column]; stored.Class == value.ClassText && stored.Text == string(memo.lastText) {
			*stored = memo.last
		} else {
			*stored = memo.of(g.Keys[memo.column], stored)
		}
	}
	next := len(g.Keys)
	group := g.find(row[:next])
	for i := range g.aggregates {
		a := &g.aggregates[i]
		if a.Op == CountRows {
			a.counts[group]++
			continue
		}
		if input := &row[next]; input.Class != value.ClassNull {
			g.distinct += a.add(group, input)
		}
		next++
	}
	return g.checkSize()
}

func (g *groups) checkSize() error {
	if g.count+g.distinct > MostGroups {
		return errTooManyGroups
	}
	return nil
}

func (m *periodMemo) of(key Key, stored *value.Value) value.Value {
	moment, ok := stored.Moment()
	if !ok {
		return null
	}
	day := value.StartOfDay(moment.Micros)
	if key.OwnZone {
		day = moment.Date()
	}
	period, known := m.days[day]
	if !known {
		period = key.Period.Of(day)
		m.days[day] = period
	}
	if stored.Class == value.ClassText {
		m.lastText, m.last = append(m.lastText[:0], stored.Text...), period
	}
	return period
}

// find returns the number of the group with these keys, which it adds if it is new.
func (g *groups) find(keys []value.Value) int {
	if len(keys) == 1 {
		if n, whole := keys[0].Whole(); whole {
			group, known := g.byInteger[n]
			if !known {
				group = g.open(keys)
				g.byInteger[n] = group
			}
			return int(group)
		}
	}
	if !g.isLast(keys) {
		g.key = g.key[:0]
		for i := range keys {
			g.key = keys[i].AppendKey(g.key)
		}
		group, known := g.byKey[string(g.key)]
		if !known {
			group = g.open(keys)
			g.byKey[string(g.key)] = group
		}
		g.last = int(group)
	}
	return g.last
}

// isLast spares the hashing where a group's rows lie together.
func (g *groups) isLast(keys []value.Value) bool {
	for i := range keys {
		if g.count == 0 || keys[i] != g.keys[g.last*len(keys)+i] {
			return false
		}
	}
	return true
}

func (g *groups) open(keys []value.Value) int32 {
	for _, key := range keys {
		g.keys = append(g.keys, key.Clone())
	}
	for i := range g.aggregates {
		g.aggregates[i].open()
	}
	g.count++
	return int32(g.count - 1)
}

// merge folds in the groups of another part of the same scan.
func (g *groups) merge(other *groups) error {
	for from := range other.count {
		group := g.find(other.keys[from*len(g.Keys):][:len(g.Keys)])
		for i := range g.aggregates {
			g.distinct += g.aggregates[i].merge(group, &other.aggregates[i], from)
		}
	}
	return g.checkSize()
}

func (g *groups) cell(group, column int) value.Value {
	if column < len(g.Keys) {
		return g.keys[group*len(g.Keys)+column]
	}
	return g.aggregates[column-len(g.Keys)].result(group)
}
