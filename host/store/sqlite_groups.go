package store

import (
	"encoding/json"

	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// groups holds the groups of a scan, or of a part of it.
type groups struct {
	*Grouping
	count int
	index map[string]int
	// keys and states are tables with a row for each group.
	keys   []value.Value
	states []foldState
	held   int

	key     []byte
	last    int
	lastKey []byte
	periods []periodMemo
}

type foldState struct {
	count    int64
	sum      value.Sum
	extreme  value.Value
	distinct map[string]struct{}
	gathered []int64
}

// periodMemo remembers the periods of the days seen. Rows tend to lie in the
// order of their dates, so it also keeps the last stored text and its period.
type periodMemo struct {
	days     map[int64]value.Value
	lastText []byte
	last     value.Value
}

var errTooManyGroups = abi.Errorf(abi.CodeLimit, "there are more than %d groups and distinct values", MostGroups).
	WithHint("narrow the filter, or group more coarsely")

func newGroups(g *Grouping) *groups {
	made := &groups{Grouping: g, index: map[string]int{}, periods: make([]periodMemo, len(g.Keys))}
	if len(g.Keys) == 0 {
		made.find(nil) // a total has its one row even if nothing matched
	}
	return made
}

// add folds in one row, whose text is only borrowed.
func (g *groups) add(row []value.Value) error {
	for i, key := range g.Keys {
		if key.ByPeriod {
			row[i] = g.periods[i].of(key, &row[i])
		}
	}
	states, inputs := g.find(row[:len(g.Keys)]), row[len(g.Keys):]
	for i, fold := range g.Folds {
		state := &states[i]
		if fold.Op == CountRows {
			state.count++
			continue
		}
		if input := &inputs[0]; !input.IsNull() {
			g.fold(fold, state, input)
		}
		inputs = inputs[1:]
	}
	if g.held > MostGroups {
		return errTooManyGroups
	}
	return nil
}

func (m *periodMemo) of(key Key, stored *value.Value) value.Value {
	if stored.Class == value.ClassText && stored.Text == string(m.lastText) {
		return m.last
	}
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
		if m.days == nil {
			m.days = map[int64]value.Value{}
		}
		period = key.Period.Of(day)
		m.days[day] = period
	}
	if stored.Class == value.ClassText {
		m.lastText, m.last = append(m.lastText[:0], stored.Text...), period
	}
	return period
}

func (g *groups) fold(fold Fold, state *foldState, input *value.Value) {
	switch fold.Op {
	case CountRows, Count:
		state.count++
	case CountDistinct:
		g.key = input.AppendKey(g.key[:0])
		if _, seen := state.distinct[string(g.key)]; !seen {
			g.remember(state, string(g.key))
		}
	case Gather:
		if state.count++; state.count <= mostGathered {
			state.gathered = append(state.gathered, input.Int)
		}
	case Sum:
		state.sum.Add(*input, fold.Scale)
	case Min, Max:
		order := value.Compare(*input, state.extreme)
		if state.extreme.IsNull() || fold.Op == Min && order < 0 || fold.Op == Max && order > 0 {
			state.extreme = input.Clone()
		}
	}
}

func (g *groups) remember(state *foldState, distinct string) {
	if state.distinct == nil {
		state.distinct = map[string]struct{}{}
	}
	before := len(state.distinct)
	state.distinct[distinct] = struct{}{}
	g.held += len(state.distinct) - before
}

// find returns the states of the group with these keys, which it adds if it is new.
func (g *groups) find(keys []value.Value) []foldState {
	g.key = g.key[:0]
	for i := range keys {
		g.key = keys[i].AppendKey(g.key)
	}
	if g.count == 0 || string(g.key) != string(g.lastKey) {
		var known bool
		if g.last, known = g.index[string(g.key)]; !known {
			g.last = g.count
			g.index[string(g.key)] = g.last
			g.count++
			g.held++
			for _, key := range keys {
				g.keys = append(g.keys, key.Clone())
			}
			g.states = append(g.states, make([]foldState, len(g.Folds))...)
		}
		g.key, g.lastKey = g.lastKey, g.key
	}
	return g.states[g.last*len(g.Folds):]
}

// merge folds in the groups of another part of the same scan.
func (g *groups) merge(other *groups) error {
	for group := range other.count {
		states := g.find(other.keys[group*len(g.Keys):][:len(g.Keys)])
		for i, fold := range g.Folds {
			state, part := &states[i], &other.states[group*len(g.Folds)+i]
			state.count, state.gathered = state.count+part.count, append(state.gathered, part.gathered...)
			state.sum.Merge(&part.sum, fold.Scale)
			for distinct := range part.distinct {
				g.remember(state, distinct)
			}
			if !part.extreme.IsNull() {
				g.fold(fold, state, &part.extreme)
			}
		}
	}
	if g.held > MostGroups {
		return errTooManyGroups
	}
	return nil
}

func (g *groups) cell(group, column int) value.Value {
	if column < len(g.Keys) {
		return g.keys[group*len(g.Keys)+column]
	}
	column -= len(g.Keys)
	state := &g.states[group*len(g.Folds)+column]
	switch fold := g.Folds[column]; fold.Op {
	case CountRows, Count:
		return value.Integer(state.count)
	case CountDistinct:
		return value.Integer(int64(len(state.distinct)))
	case Sum:
		return state.sum.Total(fold.Scale)
	case Gather:
		list, _ := json.Marshal(append([]int64{}, state.gathered...)) // integers always encode
		return when(state.count <= mostGathered, value.Text(string(list)))
	}
	return state.extreme
}
