package textindex

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Prefix begins the name of every table, trigger and index that this package makes.
const Prefix = model.StatePrefix + "text_"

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
func Name(t *model.EntityType) string { return Prefix + digest(t.Name) }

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

// Find returns the state of each type that has an index.
func Find(ctx context.Context, q store.Querier, m *model.Model) (map[*model.EntityType]State, error) {
	sql, whole := findSQLite, len(sqliteEvents)
	if m.Dialect == store.Postgres {
		sql, whole = findPostgres, 1
	}
	// Each part of an index has a row: the index's name, the part's table, and a text that holds the signature.
	parts := map[string][][2]string{}
	err := q.Query(ctx, store.Statement{SQL: sql, Row: func(row []value.Value) error {
		parts[row[0].Text] = append(parts[row[0].Text], [2]string{row[1].Text, row[2].Text})
		return nil
	}})
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	states := map[*model.EntityType]State{}
	for _, t := range m.Types {
		found := parts[Name(t)]
		if found == nil {
			continue
		}
		signature := Signature(m, t)
		unfit := func(part [2]string) bool { return part[0] != t.Table || !strings.Contains(part[1], signature) }
		if states[t] = Current; len(found) != whole || slices.ContainsFunc(found, unfit) {
			states[t] = Outdated
		}
	}
	return states, nil
}

// joined returns SQL for texts one after another, in a tree that is shallow enough for SQLite.
func joined(texts []string) string {
	if len(texts) == 1 {
		return "coalesce(" + texts[0] + ", '')"
	}
	return "(" + joined(texts[:len(texts)/2]) + " || ' ' || " + joined(texts[len(texts)/2:]) + ")"
}
