package rights

import (
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/sdk/abi"
)

// View is what one caller may see and do through one tool. It is an
// [expr.Sight], and serves one request.
type View struct {
	rights *Rights
	caller *identity.Caller
	reach  Reach
	types  map[*model.EntityType]*typeView
	// groups are the rights groups that the caller has, or nil until that is asked.
	groups []string
}

// Reach is the entity types that a tool's capabilities name.
type Reach struct{ Read, Write []string }

// FullReach narrows nothing.
var FullReach = Reach{Read: []string{abi.AllTypes}, Write: []string{abi.AllTypes}}

// typeView is the ways by which the caller gets at one type.
type typeView struct {
	// grants are the caller's own, and ways are those and then their shares.
	grants []*boundGrant
	ways   []way
	// barred is set if some entities may be closed to the caller by a share.
	barred expr.Guard
}

// way is a grant or a level of share.
type way struct {
	can Actions
	// guard is nil if the way admits every entity.
	guard expr.Guard
	treat func(*model.Property) treatment
}

var adminView = &typeView{ways: []way{{can: AllActions, treat: func(*model.Property) treatment { return writable }}}}

// View returns a caller's view.
func (r *Rights) View(caller *identity.Caller, reach Reach) *View {
	return &View{rights: r, caller: caller, reach: reach}
}

// Attribute gives what a rule reads as $user.KEY.
func (v *View) Attribute(key string) (string, bool) {
	if key == "name" {
		return v.caller.User, !v.caller.Anonymous()
	}
	attribute, ok := v.caller.Attrs[key]
	return attribute, ok
}

func (v *View) reaches(names []string, t *model.EntityType) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name == abi.AllTypes || v.rights.model.Type(name, nil) == t })
}

func (v *View) of(t *model.EntityType) *typeView {
	if v.caller.Admin {
		return adminView
	}
	if known := v.types[t]; known != nil {
		return known
	}
	tv := &typeView{}
	for _, g := range v.rights.grants[t] {
		if v.Holds(g.To) {
			tv.grants = append(tv.grants, g)
			tv.ways = append(tv.ways, way{g.Can, g.guard(), func(p *model.Property) treatment { return g.treatments[p] }})
		}
	}
	v.addShares(t, tv)
	if v.types == nil {
		v.types = map[*model.EntityType]*typeView{}
	}
	v.types[t] = tv
	return tv
}

// Holds reports whether a grant to someone is one to the caller.
func (v *View) Holds(to string) bool {
	group, ok := strings.CutPrefix(to, GroupPrefix)
	if !ok {
		return v.caller.Is(to)
	}
	if v.groups == nil {
		v.groups = []string{}
		for _, a := range v.rights.policy.Assignments {
			if v.caller.Is(a.To) {
				v.groups = append(v.groups, a.Group)
			}
		}
	}
	return slices.ContainsFunc(v.groups, func(held string) bool { return strings.EqualFold(held, group) })
}

// anyOf returns the guard that one of the ways that pass keep admits a row, and
// how many there are. A rule that several of them have is tested once.
func (tv *typeView) anyOf(keep func(way) bool) (expr.Guard, int) {
	var guards []expr.Guard
	count, always := 0, false
	var rules []string
	for i, w := range tv.ways {
		if !keep(w) {
			continue
		}
		count++
		always = always || w.guard == nil
		if i < len(tv.grants) {
			if slices.Contains(rules, tv.grants[i].Where) {
				continue
			}
			rules = append(rules, tv.grants[i].Where)
		}
		guards = append(guards, w.guard)
	}
	if always {
		return nil, count
	}
	return combine(expr.Any, guards...), count
}

func combine(join func(...string) string, guards ...expr.Guard) expr.Guard {
	return func(row *expr.Row) string {
		conditions := make([]string, len(guards))
		for i, guard := range guards {
			conditions[i] = row.Meets(guard)
		}
		return join(conditions...)
	}
}

// definite makes a guard false where it is null. One that is selected goes into `_version`, which
// must not tell whether a hidden value that its rule reads is null.
func definite(guard expr.Guard) expr.Guard {
	if guard == nil {
		return nil
	}
	return func(row *expr.Row) string { return "(NOT " + expr.NotTrue(guard(row)) + ")" }
}

func both(a, b expr.Guard) expr.Guard {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return combine(expr.All, a, b)
}

// Sees reports whether a type exists for the caller.
func (v *View) Sees(t *model.EntityType) bool {
	return (v.reaches(v.reach.Read, t) || v.reaches(v.reach.Write, t)) && len(v.of(t).ways) > 0
}

// Rows says which entities the caller may read.
func (v *View) Rows(t *model.EntityType) expr.Guard {
	tv := v.of(t)
	guard, _ := tv.anyOf(func(w way) bool { return w.can&Read != 0 })
	return both(guard, tv.barred)
}

// Property says where a property is shown: on the rows that a grant which shows it admits.
func (v *View) Property(p *model.Property) (access expr.Access) {
	tv := v.of(p.Owner)
	if tv == adminView && !p.Credential {
		return expr.Access{Shown: true}
	}
	// One who may only write must still know the properties; no row is readable to them.
	wanted := Read
	if !slices.ContainsFunc(tv.ways, func(w way) bool { return w.can&Read != 0 }) {
		wanted = AllActions
	}
	var readers, showing, masking int
	treated := func(as treatment) func(way) bool {
		return func(w way) bool {
			has := max(w.treat(p), readOnly)
			if p.Credential {
				has = max(has, masked)
			}
			return w.can&wanted != 0 && has == as
		}
	}
	for _, w := range tv.ways {
		if w.can&wanted != 0 {
			readers++
		}
	}
	access.ShownIf, showing = tv.anyOf(treated(readOnly))
	if showing == readers {
		return expr.Access{Shown: showing > 0}
	}
	access.MaskedIf, masking = tv.anyOf(treated(masked))
	access.Shown, access.Masked, access.MaskedIf = showing > 0, masking > 0, definite(access.MaskedIf)
	return access
}

// Can returns the actions that the caller may do to some entities of a type.
func (v *View) Can(t *model.EntityType) (can Actions) {
	for _, w := range v.of(t).ways {
		can |= w.can
	}
	if !v.reaches(v.reach.Write, t) {
		can &= Read
	}
	return can
}

// Allows says on which entities the caller may do an action that sets these
// properties. barred is a property that they may set on none.
func (v *View) Allows(action Actions, t *model.EntityType, properties []*model.Property) (guard expr.Guard, barred *model.Property) {
	tv := v.of(t)
	action &= v.Can(t)
	guard, all := tv.anyOf(func(w way) bool { return w.can&action != 0 })
	for _, p := range properties {
		switch setting, count := tv.anyOf(func(w way) bool { return w.can&action != 0 && w.treat(p) == writable }); count {
		case 0:
			return nil, p
		case all:
		default:
			guard = both(guard, setting)
		}
	}
	return both(guard, tv.barred), nil
}
