package rights

import (
	"slices"
	"strconv"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/sdk/abi"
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

// CheckParents says why entities cannot inherit shares through the last of the references.
func CheckParents(m *model.Model, parents []PropertyName) error {
	r := Bind(m, &Policy{Parents: parents[:len(parents)-1]}, nil)
	if err := r.addParent(parents[len(parents)-1]); err != nil {
		return err
	}
	return nil
}

func (r *Rights) addParent(name PropertyName) *abi.Error {
	schema := expr.Schema{Model: r.model, Sight: expr.Everything{}}
	t, err := schema.Type(name.Type)
	if err != nil {
		return err
	}
	p, err := schema.Property(t, name.Property)
	if err != nil {
		return err
	}
	parent := p.Reference
	if parent == nil || len(parent.Properties) != 1 {
		return abi.Errorf(abi.CodeInvalid, "`%s` on %s is not a reference of one property", p.Name, t.Name)
	}
	if parent.To != t && slices.Contains(r.ancestry(parent.To), t) {
		return abi.Errorf(abi.CodeInvalid, "%s already inherits from %s", parent.To.Name, t.Name).WithHint("a type may be its own parent, but two types cannot be each other's")
	}
	r.parents[t] = parent
	return nil
}

// ancestry returns a type and those that it inherits from.
func (r *Rights) ancestry(t *model.EntityType) []*model.EntityType {
	if parent := r.parents[t]; parent != nil && parent.To != t {
		return append(r.ancestry(parent.To), t)
	}
	return []*model.EntityType{t}
}

// holders returns the names under which the caller has shares on a type, in a range of levels.
func (v *View) holders(t *model.EntityType, low, high Level) (names []string) {
	for _, kind := range v.rights.shares[t] {
		if low <= kind.Level && kind.Level <= high && (v.caller == nil || v.caller.Is(kind.Who)) && !slices.Contains(names, kind.Who) {
			names = append(names, kind.Who)
		}
	}
	return names
}

// Shared returns the guard that the caller has a share in a range of levels on
// an entity or its ancestors, or nil if they have none on any.
func (v *View) Shared(t *model.EntityType, low, high Level) expr.Guard {
	if len(v.rights.shares) == 0 {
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
		if len(t.Key) == 1 && t.Key[0].Type.Kind == model.Integer {
			id, column = row.Stored(t.Key[0]), "s.number"
		}
		return "(" + id + " IN (SELECT " + column + " FROM " + SharesTable + " s WHERE s.type = " + row.Query.Text(t.Name) +
			" AND s.who IN (" + strings.Join(bound, ", ") + ") AND s.level BETWEEN " + strconv.Itoa(int(low)) + " AND " + strconv.Itoa(int(high)) + "))"
	}
}

// sharedParent is [View.Shared] for the row's parent.
func (v *View) sharedParent(t *model.EntityType, low, high Level) expr.Guard {
	parent := v.rights.parents[t]
	if parent == nil {
		return nil
	}
	shared := v.sharedDirectly(t, low, high)
	if parent.To != t {
		shared = v.Shared(parent.To, low, high)
	}
	if shared == nil {
		return nil
	}
	return func(row *expr.Row) string {
		q, from, to := row.Query, parent.Properties[0], parent.Targets[0]
		above := q.From(expr.Everything{}, parent.To)
		condition := above.Meets(shared)
		parents := "SELECT " + above.Stored(to) + " FROM " + above.Tables() + " WHERE " + condition
		if parent.To == t {
			below := q.From(expr.Everything{}, t)
			parents = "WITH RECURSIVE _cellarer_line(k) AS (" + parents + " UNION SELECT " + below.Stored(to) + " FROM " + below.Tables() +
				" JOIN _cellarer_line l ON " + below.Stored(from) + " = l.k) SELECT k FROM _cellarer_line"
		}
		return "(" + row.Stored(from) + " IN (" + parents + "))"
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
	for _, w := range []way{
		{Read, v.Shared(t, Viewer, Owner), treat},
		{Create, v.sharedParent(t, Expander, Owner), treat},
		{Update, v.Shared(t, Editor, Owner), treat},
		{Delete, v.Shared(t, Owner, Owner), treat},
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
	granted.shares = nil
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
