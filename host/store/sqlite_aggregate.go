package store

import (
	"encoding/json"
	"maps"

	"cellarer/host/value"
)

// aggregate is the state of one fold in every group. It has only the lists
// that its kind needs, so that many groups stay within the processor's cache.
type aggregate struct {
	Fold
	counts   []int64
	sums     []value.Sum
	extremes []value.Value
	distinct []map[string]struct{}
	gathered [][]int64
	key      []byte
}

// open adds a group.
func (a *aggregate) open() {
	switch a.Op {
	case CountRows, Count:
		a.counts = append(a.counts, 0)
	case CountDistinct:
		a.distinct = append(a.distinct, map[string]struct{}{})
	case Sum:
		a.sums = append(a.sums, value.Sum{})
	case Min, Max:
		a.extremes = append(a.extremes, null)
	case Gather:
		a.gathered = append(a.gathered, []int64{})
	}
}

// add folds in a borrowed value that is not null, and returns how many more distinct values it now holds.
func (a *aggregate) add(group int, input *value.Value) int {
	switch a.Op {
	case CountRows, Count:
		a.counts[group]++
	case CountDistinct:
		a.key = input.AppendKey(a.key[:0])
		if _, seen := a.distinct[group][string(a.key)]; !seen {
			a.distinct[group][string(a.key)] = struct{}{}
			return 1
		}
	case Sum:
		a.sums[group].Add(*input, a.Scale)
	case Min, Max:
		extreme := &a.extremes[group]
		if order := value.Compare(*input, *extreme); extreme.IsNull() || a.Op == Min && order < 0 || a.Op == Max && order > 0 {
			*extreme = input.Clone()
		}
	case Gather:
		if len(a.gathered[group]) <= mostGathered {
			a.gathered[group] = append(a.gathered[group], input.Int)
		}
	}
	return 0
}

// merge is add for all that a group of another part of the scan has folded.
func (a *aggregate) merge(group int, other *aggregate, from int) int {
	switch a.Op {
	case CountRows, Count:
		a.counts[group] += other.counts[from]
	case CountDistinct:
		before := len(a.distinct[group])
		maps.Copy(a.distinct[group], other.distinct[from])
		return len(a.distinct[group]) - before
	case Sum:
		a.sums[group].Merge(&other.sums[from], a.Scale)
	case Min, Max:
		if extreme := &other.extremes[from]; !extreme.IsNull() {
			a.add(group, extreme)
		}
	case Gather:
		a.gathered[group] = append(a.gathered[group], other.gathered[from]...)
	}
	return 0
}

func (a *aggregate) result(group int) value.Value {
	switch a.Op {
	case CountRows, Count:
		return value.Integer(a.counts[group])
	case CountDistinct:
		return value.Integer(int64(len(a.distinct[group])))
	case Sum:
		return a.sums[group].Total(a.Scale)
	case Gather:
		list, _ := json.Marshal(a.gathered[group]) // integers always encode
		return when(len(a.gathered[group]) <= mostGathered, value.Text(string(list)))
	}
	return a.extremes[group]
}
