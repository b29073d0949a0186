package model

import (
	"cmp"
	"context"
	"slices"

	"cellarer/host/store"
	"cellarer/host/value"
)

// StatePrefix begins the names of the tables in which Cellarer keeps a
// database's state. They are no part of the model.
const StatePrefix = "_cellarer_"

// Read reads the model from a source's schema, and lays a design over it, which
// may be nil. revealed reports whether an admin has said that a property named
// like a credential is none. Formulas and titles are left for expr.CheckDesign.
func Read(ctx context.Context, source store.Reader, design *Design, revealed func(*Property) bool) (*Model, error) {
	m := &Model{Dialect: source.Dialect(), Design: cmp.Or(design, &Design{}), named: map[string][]*EntityType{}}
	read := m.readSQLite
	if m.Dialect == store.Postgres {
		read = m.readPostgres
	}
	if err := read(ctx, source); err != nil {
		return nil, err
	}
	slices.SortFunc(m.Types, func(a, b *EntityType) int {
		return cmp.Or(cmp.Compare(FoldName(a.Name), FoldName(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	m.markCredentials(revealed)
	for _, t := range m.Types {
		t.chooseKey()
		t.linkReferences()
	}
	m.overlay()
	m.inferReferences()
	return m, nil
}

// Fingerprint returns a text that changes whenever a source's model does.
func Fingerprint(ctx context.Context, source store.Reader) (fingerprint string, err error) {
	sql := sqliteFingerprint
	if source.Dialect() == store.Postgres {
		sql = postgresFingerprint
	}
	err = source.Query(ctx, store.Statement{SQL: sql, Row: func(row []value.Value) error {
		fingerprint = row[0].Text
		return nil
	}})
	return fingerprint, err
}

// addType adds a type that is found by its name and by any others.
func (m *Model) addType(t *EntityType, otherNames ...string) {
	t.Design = silentType
	m.Types = append(m.Types, t)
	for _, name := range append(otherNames, t.Name) {
		m.named[FoldName(name)] = append(m.named[FoldName(name)], t)
	}
}

func (t *EntityType) addProperty(p *Property) {
	if t.named == nil {
		t.named = map[string][]*Property{}
	}
	p.Owner, p.Position, p.Column, p.squeezed = t, len(t.Properties), store.Quote(p.Name), squeeze(p.Name)
	t.Design, p.Design = cmp.Or(t.Design, silentType), cmp.Or(p.Design, silentProperty)
	t.Properties = append(t.Properties, p)
	t.named[FoldName(p.Name)] = append(t.named[FoldName(p.Name)], p)
}

// IsUnique reports whether no two entities can share values of the properties.
func (t *EntityType) IsUnique(properties []*Property) bool {
	return slices.ContainsFunc(t.Unique, func(unique []*Property) bool {
		return !slices.ContainsFunc(unique, func(p *Property) bool { return !slices.Contains(properties, p) })
	})
}

// addReference ignores a foreign key that does not lead to one entity, which SQLite allows.
func (t *EntityType) addReference(r *Reference) {
	if r.To != nil && len(r.Targets) == len(r.Properties) && !slices.Contains(r.Properties, nil) && r.To.IsUnique(r.Targets) {
		t.References = append(t.References, r)
	}
}

// markCredentials also marks the copies of a credential that references hold.
func (m *Model) markCredentials(revealed func(*Property) bool) {
	for _, t := range m.Types {
		for _, p := range t.Properties {
			p.Credential = looksLikeCredential(p) && !revealed(p)
		}
	}
	for spreading := true; spreading; {
		spreading = false
		for _, t := range m.Types {
			for _, r := range t.References {
				for i, p := range r.Properties {
					if r.Targets[i].Credential && !p.Credential && !revealed(p) {
						p.Credential, spreading = true, true
					}
				}
			}
		}
	}
}

// chooseKey takes the primary key, or else a unique set of required properties.
// A key is shown as `_id`, so it cannot hold a credential.
func (t *EntityType) chooseKey() {
	t.Locator = t.primary
	if t.RowID && len(t.primary) == 0 {
		t.Locator = []*Property{{Name: RowID, Column: RowID, Owner: t, Position: len(t.Properties), Type: Type{Kind: Integer}, Tight: true, Required: true, HasDefault: true, Design: silentProperty}}
	}
	for i, key := range append([][]*Property{t.primary}, t.Unique...) {
		unfit := func(p *Property) bool { return p.Credential || p.Type.List || i > 0 && !p.Required }
		if len(key) > 0 && !slices.ContainsFunc(key, unfit) {
			t.Key, t.Locator = key, key
			return
		}
	}
}

// linkReferences gives each property the shortest reference that it is part of.
func (t *EntityType) linkReferences() {
	slices.SortStableFunc(t.References, func(a, b *Reference) int {
		return cmp.Or(len(a.Properties)-len(b.Properties), a.Properties[0].Position-b.Properties[0].Position)
	})
	for _, r := range t.References {
		r.To.Referrers = append(r.To.Referrers, r)
		for _, p := range r.Properties {
			p.Reference = cmp.Or(p.Reference, r)
		}
	}
}
