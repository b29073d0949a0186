package rights

import (
	"slices"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
)

// SharesTable has a row for each share: type, entity (the id as text), number
// (the id, where the key is one integer), who (in lower case) and level. An
// entity's `_sharing` is a share to signed_in or to public.
const SharesTable = model.StatePrefix + "shares"

// Level is how much a share gives. Each level includes those before it.
type Level int

// The levels.
const (
	NoAccess Level = iota
	Viewer
	Expander
	Editor
	Owner
)

// LevelNames are the levels' names, in their order.
var LevelNames = []string{"noaccess", "viewer", "expander", "editor", "owner"}

func (l Level) String() string { return LevelNames[l] }

// ShareKind says that someone has shares of a level on a type. Only they pay
// for a look at the shares table.
type ShareKind struct {
	Type, Who string
	Level     Level
}

// Bars reports whether such shares take rights away.
func (k ShareKind) Bars() bool { return k.Level == NoAccess }

// is takes a view with no caller for that of everyone at once.
func (v *View) is(who string) bool { return v.caller == nil || v.caller.Is(who) }

// holders returns the names under which the caller has shares on a type, in a range of levels.
func (v *View) holders(t *model.EntityType, low, high Level) (names []string) {
	for _, kind := range v.rights.shares[t] {
		if low <= kind.Level && kind.Level <= high && v.is(kind.Who) && !slices.Contains(names, kind.Who) {
			names = append(names, kind.Who)
		}
	}
	return names
}

// Shared returns the guard that the caller has a share in a range of levels on
// an entity or its ancestors, or nil if they have none on any.
func (v *View) Shared(t *model.EntityType, low, high Level) expr.Guard {
	if len(v.rights.shares)+len(v.rights.barred) == 0 {
		return nil
	}
	direct, inherited := v.sharedDirectly(t, low, high), v.sharedParent(t, low, high)
	switch {
	case direct == nil:
		return inherited
	case inherited == nil:
		return direct
	}
	return combine(expr.Any, direct, inherited)
}

func (v *View) sharedDirectly(t *model.EntityType, low, high Level) expr.Guard {
	names := v.holders(t, low, high)
	if names == nil {
		return nil
	}
	return func(row *expr.Row) string {
		bound := make([]string, len(names))
		for i, name := range names {
			bound[i] = row.Query.Text(name)
		}
		id, column := row.IDText(), "s.entity"
		if len(t.Key) == 1 && t.Key[0].Type.Kind == model.Integer && (row.Query.Postgres() || t.Key[0].Tight) {
			id, column = row.Stored(t.Key[0]), "s.number"
		}
		return "(" + id + " IN (SELECT " + column + " FROM " + SharesTable + " s WHERE s.type = " + row.Query.Text(t.Name) +
			" AND s.who IN (" + strings.Join(bound, ", ") + ") AND s.level BETWEEN " + strconv.Itoa(int(low)) + " AND " + strconv.Itoa(int(high)) + "))"
	}
}

// addShares adds a way for each level that the caller has. A share shows and
// opens no property that all the caller's own grants on the type keep from them.
func (v *View) addShares(t *model.EntityType, tv *typeView) {
	treat := func(p *model.Property) treatment {
		least := writable
		for i, g := range tv.grants {
			if i == 0 || g.treatments[p] < least {
				least = g.treatments[p]
			}
		}
		return least
	}
	// An editor who could move an entity under a parent of their own would become its owner.
	inPlace := func(p *model.Property) treatment {
		if parent := v.rights.parents[t]; parent != nil && parent.Properties[0] == p {
			return max(treat(p), readOnly)
		}
		return treat(p)
	}
	for _, w := range []way{
		{Read, v.Shared(t, Viewer, Owner), treat},
		{Create, v.sharedParent(t, Expander, Owner), treat},
		{Update, v.Shared(t, Editor, Editor), inPlace},
		{Update | Delete, v.Shared(t, Owner, Owner), treat},
	} {
		if w.guard != nil {
			tv.ways = append(tv.ways, w)
		}
	}
	if closed := v.Shared(t, NoAccess, NoAccess); closed != nil {
		tv.barred = func(row *expr.Row) string { return expr.NotTrue(closed(row)) }
	}
}

// Manages says whose shares the caller may see and change: an admin all, others those that they own.
func (v *View) Manages(t *model.EntityType) expr.Guard {
	if v.caller.Admin {
		return nil
	}
	if owned := v.Shared(t, Owner, Owner); owned != nil {
		return owned
	}
	return func(*expr.Row) string { return expr.False }
}

// Barred returns the guard that an entity is closed to anyone at all, or nil if none is.
func (r *Rights) Barred(t *model.EntityType) expr.Guard {
	return (&View{rights: r}).Shared(t, NoAccess, NoAccess)
}

// OfDeleted returns the view of entities that are gone. Their shares went with
// them, and one on a later entity of the same id must not open them.
func (v *View) OfDeleted() *View {
	granted := *v.rights
	granted.shares, granted.barred = nil, nil
	return granted.View(v.caller, v.reach)
}

// HeldGrant is a grant that the caller holds.
type HeldGrant struct {
	Grant
	// Rule is nil if the grant has none.
	Rule *expr.Expression
}

// Grants returns the caller's grants on a type. An admin needs none.
func (v *View) Grants(t *model.EntityType) (held []HeldGrant) {
	for _, g := range v.of(t).grants {
		held = append(held, HeldGrant{g.Grant, g.rule})
	}
	return held
}
