package store

import (
	"fmt"
	"strings"

	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// MostGroups bounds the groups and distinct values that one grouping holds in memory.
const MostGroups = 2_000_000

// Grouping is a GROUP BY that is worked out in a hash table. SQLite's own sorts
// every row first, which takes several times as long.
type Grouping struct {
	// Scan gives the keys, and then the input of each fold that takes one. It
	// ends in a WHERE clause, to which a condition can be added with AND.
	Scan  string
	Args  []value.Value
	Keys  []Key
	Folds []Fold
	// Table, if it is set, is the rowid table that Scan reads under the name
	// Alias. A long scan is then shared out by ranges of its rows.
	Table, Alias string
}

// Key says how a scanned column becomes a group's key.
type Key struct {
	// ByPeriod groups a column of times, as they are stored, by Period.
	ByPeriod bool
	Period   value.Period
	// OwnZone takes a time's day in the zone that it was stored with, not in UTC.
	OwnZone bool
}

// Fold is an aggregate.
type Fold struct {
	Op    FoldOp
	Scale int
}

// FoldOp is the kind of an aggregate.
type FoldOp uint8

// The aggregates. CountRows alone takes no input.
const (
	CountRows FoldOp = iota
	Count
	CountDistinct
	Sum
	Min
	Max
)

// Subquery returns a subquery over the groups, whose columns c0, c1… are the keys
// and then the aggregates.
func (g *Grouping) Subquery() string {
	columns := make([]string, len(g.Keys)+len(g.Folds))
	for i := range columns {
		columns[i] = fmt.Sprintf("cl_cell(i, %d) AS c%d", i, i)
	}
	return "(WITH RECURSIVE n(i) AS (SELECT 0 WHERE cl_groups() > 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < cl_groups()) SELECT " +
		strings.Join(columns, ", ") + " FROM n)"
}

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
	// periods remembers, for each key, the period of the days seen.
	periods []map[int64]value.Value
}

type foldState struct {
	count    int64
	sum      value.Sum
	extreme  value.Value
	distinct map[string]struct{}
}

var errTooManyGroups = abi.Errorf(abi.CodeLimit, "there are more than %d groups and distinct values", MostGroups).
	WithHint("narrow the filter, or group more coarsely")

func newGroups(g *Grouping) *groups {
	made := &groups{Grouping: g, index: map[string]int{}, periods: make([]map[int64]value.Value, len(g.Keys))}
	if len(g.Keys) == 0 {
		made.find(nil) // a total has its one row even if nothing matched
	}
	return made
}

// add folds in one row, whose text is only borrowed.
func (g *groups) add(row []value.Value) error {
	for i, key := range g.Keys {
		if key.ByPeriod {
			row[i] = g.period(i, row[i])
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

func (g *groups) period(key int, stored value.Value) value.Value {
	moment, ok := stored.Moment()
	if !ok {
		return null
	}
	day := value.StartOfDay(moment.Micros)
	if g.Keys[key].OwnZone {
		day = moment.Date()
	}
	period, known := g.periods[key][day]
	if !known {
		if g.periods[key] == nil {
			g.periods[key] = map[int64]value.Value{}
		}
		period = g.Keys[key].Period.Of(day)
		g.periods[key][day] = period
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
			state.count += part.count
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
	}
	return state.extreme
}
