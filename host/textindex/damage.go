package textindex

import (
	"context"
	"errors"
	"strings"

	"cellarer/host/model"
	"cellarer/host/store"
	"cellarer/host/value"
)

// isDamage reports whether an index could not be read. No answer depends on it, so a search goes on without.
func isDamage(err error) bool {
	if fault, ok := errors.AsType[*store.Fault](err); ok { // FTS5 has no code for damage to its settings
		return strings.Contains(fault.Message, "fts5") || strings.HasPrefix(fault.Message, "vtable constructor failed")
	}
	outage, ok := errors.AsType[*store.Outage](err)
	return ok && outage.Damage
}

// rebuild empties a damaged SQLite index and catches it up. FTS5's own commands
// for that would read the damage first.
func rebuild(ctx context.Context, source store.Source, m *model.Model, t *model.EntityType) error {
	err := source.WriteOnce(ctx, func(tx store.Tx) error {
		return tx.Query(ctx, store.Statement{SQL: "SELECT 1 WHERE " + stillFits, Args: fitArguments(m, t), Row: func([]value.Value) error {
			// Dropping the index opens it, which fails unless its settings are sound.
			tx.Later(store.Statement{SQL: "DELETE FROM " + Name(t) + "_config"}, store.Statement{SQL: "INSERT INTO " + Name(t) + "_config VALUES ('version', 4)"})
			tx.Later(store.Statement{SQL: "DROP TABLE " + Name(t)}, store.Statement{SQL: createWords(t)}, store.Statement{SQL: "UPDATE " + entries(t) + " SET stale = 1"})
			return nil
		}})
	})
	if err != nil {
		return err
	}
	return CatchUp(ctx, source, m, t)
}
