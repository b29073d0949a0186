package store

import (
	"errors"
	"testing"

	"cellarer/host/value"
)

func TestTooManyGroupsAreRefused(t *testing.T) {
	g := newGroups(&Grouping{Keys: []Key{{}}})
	g.distinct = MostGroups - 1
	if last, next := g.add([]value.Value{value.Integer(1)}), g.add([]value.Value{value.Integer(2)}); last != nil || !errors.Is(next, errTooManyGroups) {
		t.Errorf("the last group: %v; the next: %v", last, next)
	}
}
