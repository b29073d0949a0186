package model

import (
	"iter"
	"slices"
)

// PartKind is the kind of an item in write_model.
type PartKind string

// The kinds. An index is the source's own, and so no part of a design.
const (
	AppGroupKind    PartKind = "app_group"
	AppKind         PartKind = "app"
	CategoryKind    PartKind = "category"
	TypeKind        PartKind = "entity_type"
	PropertyKind    PartKind = "property"
	IndexKind       PartKind = "index"
	FormKind        PartKind = "form"
	ViewPageKind    PartKind = "view_page"
	ControlKind     PartKind = "control"
	QueryKind       PartKind = "query"
	ScriptKind      PartKind = "script"
	UserGroupKind   PartKind = "user_group"
	RightsGroupKind PartKind = "rights_group"
)

// PartKey tells one element from all others.
type PartKey struct {
	Kind PartKind
	ID   string
}

func (k PartKey) String() string { return string(k.Kind) + " `" + k.ID + "`" }

// Part is a pointer to an element of any kind.
type Part interface {
	PartKey() PartKey
	Common() *Element
}

// Common returns what every element has.
func (e *Element) Common() *Element { return e }

// PartKey implements [Part].
func (g *AppGroup) PartKey() PartKey { return PartKey{AppGroupKind, g.Name} }

// PartKey implements [Part].
func (a *App) PartKey() PartKey { return PartKey{AppKind, a.Name} }

// PartKey implements [Part].
func (c *Category) PartKey() PartKey { return PartKey{CategoryKind, c.Name} }

// PartKey implements [Part].
func (d *TypeDesign) PartKey() PartKey { return PartKey{TypeKind, d.Name} }

// PartKey implements [Part].
func (d *PropertyDesign) PartKey() PartKey { return PartKey{PropertyKind, d.EntityType + "." + d.Name} }

// PartKey implements [Part].
func (f *Form) PartKey() PartKey { return PartKey{FormKind, f.Name} }

// PartKey implements [Part].
func (v *ViewPage) PartKey() PartKey { return PartKey{ViewPageKind, v.Name} }

// PartKey implements [Part].
func (c *Control) PartKey() PartKey { return PartKey{ControlKind, c.Name} }

// PartKey implements [Part].
func (q *Query) PartKey() PartKey { return PartKey{QueryKind, q.Name} }

// PartKey implements [Part].
func (s *Script) PartKey() PartKey { return PartKey{ScriptKind, s.Name} }

// PartKey implements [Part].
func (g *UserGroup) PartKey() PartKey { return PartKey{UserGroupKind, g.Name} }

// PartKey implements [Part].
func (g *RightsGroup) PartKey() PartKey { return PartKey{RightsGroupKind, g.Name} }

// shelf reaches a design's list of one kind.
type shelf struct {
	kind  PartKind
	blank func() Part
	add   func(*Design, Part)
	each  func(*Design, func(Part) bool) bool
}

var shelves = []shelf{
	shelve(func(d *Design) *[]*AppGroup { return &d.AppGroups }),
	shelve(func(d *Design) *[]*App { return &d.Apps }),
	shelve(func(d *Design) *[]*Category { return &d.Categories }),
	shelve(func(d *Design) *[]*TypeDesign { return &d.Types }),
	shelve(func(d *Design) *[]*PropertyDesign { return &d.Properties }),
	shelve(func(d *Design) *[]*Query { return &d.Queries }),
	shelve(func(d *Design) *[]*Form { return &d.Forms }),
	shelve(func(d *Design) *[]*ViewPage { return &d.ViewPages }),
	shelve(func(d *Design) *[]*Script { return &d.Scripts }),
	shelve(func(d *Design) *[]*Control { return &d.Controls }),
	shelve(func(d *Design) *[]*UserGroup { return &d.UserGroups }),
	shelve(func(d *Design) *[]*RightsGroup { return &d.RightsGroups }),
}

func shelve[T any, P interface {
	*T
	Part
}](list func(*Design) *[]P) shelf {
	return shelf{
		kind:  P(new(T)).PartKey().Kind,
		blank: func() Part { return P(new(T)) },
		add:   func(d *Design, part Part) { *list(d) = append(*list(d), part.(P)) },
		each: func(d *Design, yield func(Part) bool) bool {
			return !slices.ContainsFunc(*list(d), func(part P) bool { return !yield(part) })
		},
	}
}

func shelfOf(kind PartKind) *shelf {
	for i := range shelves {
		if shelves[i].kind == kind {
			return &shelves[i]
		}
	}
	return nil
}

// NewPart returns an empty element of a kind, or nil if a design has no such kind.
func NewPart(kind PartKind) Part {
	if s := shelfOf(kind); s != nil {
		return s.blank()
	}
	return nil
}

// Add appends an element to a design that is not yet in use.
func (d *Design) Add(part Part) { shelfOf(part.PartKey().Kind).add(d, part) }

// Parts gives the elements kind by kind, each kind in the order of their making.
func (d *Design) Parts() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		for _, s := range shelves {
			if !s.each(d, yield) {
				return
			}
		}
	}
}
