package textindex

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// State says whether a type has a text index.
type State uint8

// The states.
const (
	Absent State = iota
	Current
	// Outdated is an index that no longer covers its type, and is not used.
	Outdated
)

// Name returns the name of a type's index in the source.
func Name(t *model.EntityType) string { return model.TextIndexPrefix + digest(t.Name) }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// open sees every property that anyone could search: all but credentials, which are not copied.
type open struct{ expr.Everything }

func (open) Property(p *model.Property) expr.Access { return expr.Access{Shown: !p.Credential} }

// Properties returns those that a type's index covers.
func Properties(t *model.EntityType) []*model.Property {
	return expr.Schema{Sight: open{}}.Searchable(t)
}

// texts returns SQL for each text of the row that it gives.
func texts(m *model.Model, t *model.EntityType) (*expr.Row, []string) {
	row := expr.NewQuery(m, expr.Context{}).From(open{}, t)
	return row, row.SearchTexts()
}

// Signature differs between two states of a type unless one index serves both.
func Signature(m *model.Model, t *model.EntityType) string {
	_, parts := texts(m, t)
	for _, p := range slices.Concat(t.Key, Properties(t)) {
		if parts = append(parts, p.Name, p.Type.Kind.String()); p.Foreign {
			parts = append(parts, p.Choices...)
		}
	}
	return digest(strings.Join(parts, "\x00"))
}

// Check says why a type can have no text index.
func Check(m *model.Model, t *model.EntityType) error {
	switch {
	case t.View:
		return abi.Errorf(abi.CodeInvalid, "%s is a view, and can have no index", t.Name).WithHint("index the types that it is made from")
	case len(Properties(t)) == 0:
		return abi.Errorf(abi.CodeInvalid, "%s has no text to index", t.Name)
	case m.Dialect == store.SQLite && len(t.Key) == 0:
		return abi.Errorf(abi.CodeInvalid, "%s has no key, by which a text index could name its entities", t.Name).WithHint("give its table a primary key")
	}
	return nil
}

// Create returns the statements that make a type's index, in place of any that it has.
func Create(m *model.Model, t *model.EntityType) ([]string, error) {
	if err := Check(m, t); err != nil {
		return nil, err
	}
	if m.Dialect == store.Postgres {
		return append(Drop(m, t), createPostgres(m, t)...), nil
	}
	return append(Drop(m, t), createSQLite(m, t)...), nil
}

// Drop returns the statements that remove a type's index, if it has one.
func Drop(m *model.Model, t *model.EntityType) []string {
	if m.Dialect == store.Postgres {
		return []string{"DROP INDEX IF EXISTS " + inSchemaOf(t, Name(t))}
	}
	return dropSQLite(t)
}

// StateOf returns the state of a type's index, as the model found it.
func StateOf(m *model.Model, t *model.EntityType) State {
	parts, whole := t.TextIndexes[Name(t)], len(sqliteEvents)
	if m.Dialect == store.Postgres {
		whole = 1
	}
	if parts == nil {
		return Absent
	}
	signature := Signature(m, t)
	if len(parts) != whole || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, signature) }) {
		return Outdated
	}
	return Current
}

// joined returns SQL for texts one after another, in a tree that is shallow enough for SQLite.
func joined(texts []string) string {
	if len(texts) == 1 {
		return "coalesce(" + texts[0] + ", '')"
	}
	return "(" + joined(texts[:len(texts)/2]) + " || ' ' || " + joined(texts[len(texts)/2:]) + ")"
}
