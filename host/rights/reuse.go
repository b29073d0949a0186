package rights

import (
	"slices"

	"cellarer/host/model"
)

// ReadsClock reports whether a row rule that the view has looked at depends on the time, so
// that what is compiled from the view must not be used again.
func (v *View) ReadsClock() bool {
	for _, tv := range v.types {
		if slices.ContainsFunc(tv.grants, func(g *boundGrant) bool { return g.rule != nil && g.rule.ReadsClock() }) {
			return true
		}
	}
	return false
}

// HasShares reports whether any entity of a type is shared with anyone.
func (r *Rights) HasShares(t *model.EntityType) bool { return len(r.shares[t]) > 0 }
