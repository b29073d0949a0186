package modelling

import (
	"slices"
	"strings"

	"cellarer/host/apps"
	"cellarer/host/ddl"
	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/queries"
	"cellarer/host/rights"
	"cellarer/sdk/abi"
)

// The kinds of dependents that are no items.
const (
	grantKind       model.PartKind = "grant"
	inheritanceKind model.PartKind = "inheritance"
)

// dependent is anything that needs other elements.
type dependent struct {
	key model.PartKey
	// holder is the element with which it is deleted, if there is one.
	holder model.PartKey
	links  []link
	// compile compiles its expressions for a sight, if it has any. role says what they are.
	compile func(expr.Sight) error
	role    string
	script  *model.Script
	// grant tells apart the dependents of one rights group.
	grant string
}

// link is an element that a setting names.
type link struct {
	to      model.PartKey
	setting string
}

func (d *dependent) link(setting string, kind model.PartKind, id string) {
	if id != "" {
		d.links = append(d.links, link{model.PartKey{Kind: kind, ID: id}, setting})
	}
}

func (d *dependent) linkProperties(setting string, properties ...*model.Property) {
	for _, p := range properties {
		if p != nil {
			d.links = append(d.links, link{propertyKey(p), setting})
		}
	}
}

func (d *dependent) linkPlace(place model.Place) {
	d.link("app", model.AppKind, place.App)
	d.link("category", model.CategoryKind, place.Category)
}

// dependents leaves out the properties that need nothing.
func (s *survey) dependents() (all []*dependent) {
	for _, t := range s.model.Types {
		all = append(all, s.dependentsIn(t)...)
	}
	for part := range s.model.Design.Parts() {
		if d := s.dependentOf(part); d != nil {
			all = append(all, d)
		}
	}
	for _, g := range s.policy.Grants {
		all = append(all, s.dependentGrant(g))
	}
	for _, a := range s.policy.Assignments {
		d := &dependent{key: model.PartKey{Kind: model.RightsGroupKind, ID: a.Group}, grant: a.To}
		d.linkHolder(a.To)
		all = append(all, d)
	}
	for _, name := range s.policy.Parents {
		d := &dependent{key: model.PartKey{Kind: inheritanceKind, ID: name.String()}, holder: typeKey(name.Type)}
		d.linkProperties("shares are inherited through it", s.property(name.Type, name.Property))
		all = append(all, d)
	}
	return all
}

func (s *survey) dependentsIn(t *model.EntityType) []*dependent {
	own := &dependent{key: typeKey(t.Name), role: "title", compile: s.compiler(t, "title", t.Design.Title)}
	own.linkPlace(t.Design.Place)
	all := []*dependent{own}
	for _, p := range t.AllProperties() {
		if p.Reference == nil && p.Items == nil && !p.IsFormula() {
			continue
		}
		d := &dependent{key: propertyKey(p), holder: own.key, role: "formula", compile: s.compiler(t, "formula", p.Design.Formula)}
		if r := p.Reference; r != nil && (!r.Inferred || p.Design.Type == model.ReferenceType) {
			d.link("references", model.TypeKind, r.To.Name)
			d.linkProperties("references", r.Targets...)
		} else if p.Items != nil {
			d.link("references", model.TypeKind, p.Items.Name)
		}
		all = append(all, d)
	}
	for _, index := range ddl.Indexes(t) {
		if index.Text { // it follows its type
			continue
		}
		d := &dependent{key: model.PartKey{Kind: model.IndexKind, ID: index.ID()}, holder: own.key}
		for _, name := range index.Properties {
			d.linkProperties("properties", t.Property(name, nil))
		}
		all = append(all, d)
	}
	return all
}

// compiler returns nil for no source.
func (s *survey) compiler(t *model.EntityType, place, source string) func(expr.Sight) error {
	if source == "" {
		return nil
	}
	return func(sight expr.Sight) error {
		q := expr.NewQuery(s.model, expr.Context{})
		q.From(sight, t).Value(q.Parse(expr.Parse, place, source))
		return q.Err()
	}
}

func (s *survey) dependentOf(part model.Part) *dependent {
	d := &dependent{key: part.PartKey()}
	switch part := part.(type) {
	case *model.App:
		d.link("app_group", model.AppGroupKind, part.AppGroup)
	case *model.Category:
		d.holder = model.PartKey{Kind: model.AppKind, ID: part.App}
		d.link("app", model.AppKind, part.App)
	case *model.Form:
		d.linkPlace(part.Place)
		if d.link("entity_type", model.TypeKind, part.EntityType); len(s.controls[d.key]) == 0 {
			d.holder = typeKey(part.EntityType)
		}
	case *model.ViewPage:
		d.linkPlace(part.Place)
	case *model.Query:
		d.link("app", model.AppKind, part.App)
		s.addSelection(d, &part.Selection, part.Params)
	case *model.Script:
		d.script = part
		d.link("entity_type", model.TypeKind, part.EntityType)
		d.link("form", model.FormKind, part.Form)
	case *model.Control:
		s.addControl(d, part)
	default:
		return nil
	}
	return d
}

func (s *survey) addSelection(d *dependent, selection *model.Selection, params []model.Parameter) {
	d.link("entity_type", model.TypeKind, selection.EntityType)
	d.role, d.compile = "selection", func(sight expr.Sight) error {
		return queries.Fits(expr.Schema{Model: s.model, Sight: sight}, selection, params)
	}
}

func (s *survey) addControl(d *dependent, c *model.Control) {
	if d.holder = screenOf(c); c.Parent != "" {
		d.holder = model.PartKey{Kind: model.ControlKind, ID: c.Parent}
	}
	d.link("query", model.QueryKind, c.Query)
	d.link("script", model.ScriptKind, c.Script)
	if selects(c.Type) {
		selection, params := s.selection(c)
		s.addSelection(d, selection, params)
	} else {
		d.link("entity_type", model.TypeKind, c.EntityType)
	}
	if c.Type == model.GridControl {
		for _, way := range s.ways(c) {
			d.linkProperties("property", way.Properties...)
		}
	} else if c.Property != "" {
		d.linkProperties("property", s.propertiesOf(c)...)
	}
	for _, argument := range c.Arguments {
		if name, ok := apps.EntityArgument(argument); ok {
			d.linkProperties("arguments", s.property(s.formType(c), name))
		}
	}
}

func (s *survey) dependentGrant(g rights.Grant) *dependent {
	d := &dependent{key: model.PartKey{Kind: grantKind, ID: g.String()}, role: "row rule", grant: g.String()}
	if group, ok := strings.CutPrefix(g.To, rights.GroupPrefix); ok {
		d.key = model.PartKey{Kind: model.RightsGroupKind, ID: group}
	}
	if d.linkHolder(g.To); g.Type != abi.AllTypes {
		d.holder = typeKey(g.Type)
		d.link("grant", model.TypeKind, g.Type)
	}
	types := s.typesOf(g)
	for _, t := range types {
		for setting, names := range map[string][]string{"hide": g.Hide, "mask": g.Mask, "read_only": g.ReadOnly} {
			for _, name := range names {
				d.linkProperties(setting, t.Namesakes(name)...)
			}
		}
	}
	if g.Where != "" {
		d.compile = func(sight expr.Sight) error {
			for _, t := range types {
				if _, err := s.rule(sight, t, g.Where); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return d
}

func (d *dependent) linkHolder(who string) {
	if group, ok := strings.CutPrefix(who, identity.GroupPrefix); ok {
		d.link("to", model.UserGroupKind, group)
	}
}

// typesOf returns the types that a grant applies to: for one on all, those that its rule fits.
func (s *survey) typesOf(g rights.Grant) []*model.EntityType {
	if g.Type != abi.AllTypes {
		return slices.DeleteFunc([]*model.EntityType{s.entityType(g.Type)}, func(t *model.EntityType) bool { return t == nil })
	}
	return slices.DeleteFunc(slices.Clone(s.model.Types), func(t *model.EntityType) bool {
		_, err := s.rule(expr.Everything{}, t, g.Where)
		return err != nil
	})
}

// rule compiles a row rule as if it saw no more than sight does.
func (s *survey) rule(sight expr.Sight, t *model.EntityType, source string) (sql string, err error) {
	if source == "" {
		return "", nil
	}
	q := expr.NewQuery(s.model, expr.Context{})
	sql = q.From(sight, t).Filter(q.Parse(expr.Parse, "the row rule", source))
	return sql, q.Err()
}
