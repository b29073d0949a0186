package model

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cellarer/host/store"
	"cellarer/host/value"
)

// Model is the entity types of one database.
type Model struct {
	Dialect store.Dialect
	// Types are in the order of their names.
	Types []*EntityType
	// Collation names, in PostgreSQL, one that knows the case of all letters.
	Collation string
	// UTF8 says that a PostgreSQL database is in that encoding.
	UTF8 bool
	// Design is never nil.
	Design *Design
	// Misfits are the parts of the design that are set aside, as the schema no longer bears them out.
	Misfits []Misfit

	named map[string][]*EntityType
}

// RowID is the name of SQLite's own key of a row.
const RowID = "_rowid_"

// EntityType is a table or a view.
type EntityType struct {
	Name        string
	Description string
	// Table is the name as SQL spells it.
	Table string
	View  bool
	// Design is never nil. Title is its title as a formula, if it has one.
	Design *TypeDesign
	Title  *Property
	// Properties are those that have a column. Formulas have none.
	Properties, Formulas []*Property
	// Key is empty if the source has no key that may be shown. An entity is
	// then known by its rowid, or else by a hash of its values.
	Key []*Property
	// Locator finds a row again, for writing: the key, a key that may not be
	// shown, or the rowid, which is not among the properties. It may be empty.
	Locator []*Property
	// RowID says that the table has SQLite's rowid.
	RowID bool
	// Lenient says that a SQLite table declares an ON CONFLICT clause, by which
	// it may replace or skip a row in silence.
	Lenient bool
	// References lead from this type, and Referrers to it. They are those that the source declares.
	References, Referrers []*Reference
	// Unique lists the sets of properties that no two entities share.
	Unique  [][]*Property
	Indexes []*Index
	// TextIndexes has, by name, the text indexes that Cellarer has made on the table. Each
	// of an index's parts gives a text that holds the signature with which it was made.
	TextIndexes map[string][]string

	// Files are the file properties.
	Files []*Property
	// ListReferrers are the lists of references that lead to this type.
	ListReferrers []*Property

	listed            []*Property
	primary           []*Property
	inferredReferrers []*Reference
	named             map[string][]*Property
}

// Property is a column or a formula.
type Property struct {
	Name        string
	Description string
	Owner       *EntityType
	// Position is the index among the owner's properties.
	Position int
	// Column is the name as SQL spells it, and Native the type.
	Column, Native string
	Type           Type
	// Length bounds a text's characters and a decimal's digits; 0 is no bound.
	Length  int
	Choices []string

	Required   bool
	HasDefault bool
	// Default is SQL for the default value, in an UPDATE.
	Default string
	// DeclaredDefault is the SQL after DEFAULT in the column's definition, if there is any.
	DeclaredDefault string
	// Computed properties cannot be written.
	Computed bool
	Indexed  bool
	// Zoned says that a date-time keeps its zone in PostgreSQL.
	Zoned bool
	// Foreign says that the engine does not hold the column as its kind's own
	// type: an enum is text, but needs a cast to be used as such.
	Foreign bool
	// DateOrder says how SQLite holds dates such as 1/2/2021 here, if it does.
	DateOrder value.DateOrder
	// Tight says that SQLite allows only values of the declared type here.
	Tight bool
	// Credential properties are masked for everyone.
	Credential bool
	// Reference is what a dot after this property follows.
	Reference *Reference
	// Items is the type that a list of references leads to.
	Items *EntityType
	// Design is never nil. Of one that does not fit the column, it has only the words for people.
	Design *PropertyDesign
	// Broken says why a formula cannot be worked out, if it cannot.
	Broken string

	// squeezed is the name in lower case, without separators.
	squeezed string
}

// Reference is a foreign key.
type Reference struct {
	From, To *EntityType
	// Properties of From hold the values of Targets of To.
	Properties, Targets []*Property
	OnDelete, OnUpdate  Reaction
	// Inferred says that only the property's name makes it a reference.
	Inferred bool
}

// Reaction is what the source does to referrers when their target goes or changes.
type Reaction uint8

// The reactions.
const (
	Refuse Reaction = iota
	Cascade
	SetNull
	SetDefault
)

// FoldName returns the form in which names are compared.
func FoldName(name string) string {
	if norm.NFC.QuickSpanString(name) < len(name) {
		name = norm.NFC.String(name)
	}
	return strings.ToLower(name)
}

// Type finds an entity type among those that pass visible, or all if it is nil.
// Letter case matters only between names that differ in nothing else. A type
// in another PostgreSQL schema is also found by its table's name alone.
func (m *Model) Type(name string, visible func(*EntityType) bool) *EntityType {
	return find(m.named, name, visible, func(t *EntityType) string { return t.Name })
}

// Property finds a property as [Model.Type] finds a type.
func (t *EntityType) Property(name string, visible func(*Property) bool) *Property {
	return find(t.named, name, visible, func(p *Property) string { return p.Name })
}

func find[T any](named map[string][]*T, name string, visible func(*T) bool, nameOf func(*T) string) *T {
	var loose *T
	matches := 0
	for _, candidate := range named[FoldName(name)] {
		if visible != nil && !visible(candidate) {
			continue
		}
		if nameOf(candidate) == name {
			return candidate
		}
		loose = candidate
		matches++
	}
	if matches != 1 {
		return nil
	}
	return loose
}

// Names returns the names of properties.
func Names(properties []*Property) []string {
	names := make([]string, len(properties))
	for i, p := range properties {
		names[i] = p.Name
	}
	return names
}

// Namesakes returns the properties that have a name, whatever its letter case.
func (t *EntityType) Namesakes(name string) []*Property { return t.named[FoldName(name)] }

// Assigned reports whether Cellarer gives the property its value in a new
// entity: a key of one number or UUID, for which the source has no default.
func (p *Property) Assigned() bool {
	key := p.Owner.Key
	return len(key) == 1 && key[0] == p && !p.HasDefault && p.Reference == nil && (p.Type.Kind == Integer || p.Type.Kind == UUID)
}

// Needed reports whether a new entity must be given the property.
func (p *Property) Needed() bool {
	return (p.Required || slices.Contains(p.Owner.Key, p)) && !p.HasDefault && !p.Computed && !p.Assigned() && p.Design.Type != CounterType
}

// Identifies reports whether the property is part of a key or of a declared reference.
func (p *Property) Identifies() bool {
	return p.Reference != nil && !p.Reference.Inferred || slices.Contains(p.Owner.Key, p)
}
