package backup

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/uptrace/bun"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/database"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/modelling"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// Moved tells of a database that is now in PostgreSQL.
type Moved struct {
	// From is the file that it was in.
	From     string
	Entities int64
}

// MoveDatabase copies a SQLite database to a PostgreSQL one that has no tables, and serves
// the copy. It must be closed to writes, so that none is acknowledged and then left behind.
func MoveDatabase(ctx context.Context, h *host.Host, name, postgresURL string) (_ *Moved, err error) {
	record, err := store.FindDatabase(ctx, h.Catalog.DB, name)
	switch {
	case err != nil:
		return nil, err
	case !record.Writable || engineOf(record.Location) != SQLite:
		return nil, abi.Errorf(abi.CodeInvalid, "`%s` is not a writable SQLite database", name)
	case !record.ReadOnly:
		return nil, abi.Errorf(abi.CodeConflict, "`%s` takes writes, which the move could leave behind", name).WithHint("first run `cellarer db set %s read_only=true`", name)
	}
	agent, from, err := administer(ctx, h, name)
	if err != nil {
		return nil, err
	}
	if err := checkMovable(ctx, from); err != nil {
		return nil, err
	}
	if err := checkUnused(ctx, postgresURL); err != nil {
		return nil, err
	}
	items, err := h.Modelling.Export(ctx, agent, "")
	if err != nil {
		return nil, err
	}
	staged, err := newStaging(h)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, staged.remove()) }()
	to, err := makeTables(ctx, h, staged, name, postgresURL, items)
	if err != nil {
		return nil, fmt.Errorf("cannot make the tables of `%s`: %w", name, err)
	}
	moved := &Moved{From: record.Location}
	// The file's write lock keeps out other programs, and changes of rights, until the copy is served.
	err = from.Source.WriteOnce(ctx, func(original store.Tx) error {
		if err := original.Query(ctx, from.Guard()...); err != nil {
			return err
		}
		err := to.Source.WriteOnce(ctx, func(tx store.Tx) (err error) {
			moved.Entities, err = mover{original, tx}.run(ctx, from.Model, to.Model)
			return err
		})
		if err != nil {
			return err
		}
		return relocate(ctx, h, record, postgresURL)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot move `%s`, which stays where it was: %w", name, err)
	}
	return moved, nil
}

func administer(ctx context.Context, h *host.Host, name string) (modelling.Agent, *database.Snapshot, error) {
	caller, err := h.Identity.Caller(ctx, name, identity.Administrator)
	if err != nil {
		return modelling.Agent{}, nil, err
	}
	editor, err := h.Databases.Editor(ctx, h.Identity, identity.Operator, name)
	if err != nil {
		return modelling.Agent{}, nil, err
	}
	return modelling.Agent{Caller: caller, Tool: "db move"}, editor.Snapshot, nil
}

// makeTables imports the model in a home of its own, so that nobody is served a half-made copy.
func makeTables(ctx context.Context, h *host.Host, staged *staging, name, postgresURL string, items []abi.Item) (*database.Snapshot, error) {
	if err := staged.open(ctx, h); err != nil {
		return nil, err
	}
	if err := staged.Databases.Create(ctx, identity.Operator, name, postgresURL); err != nil {
		return nil, err
	}
	agent, _, err := administer(ctx, staged.Host, name)
	if err != nil {
		return nil, err
	}
	if _, err := staged.Modelling.Import(ctx, agent, &abi.WriteModel{Create: items}); err != nil {
		return nil, err
	}
	_, made, err := administer(ctx, staged.Host, name)
	return made, err
}

func relocate(ctx context.Context, h *host.Host, record *store.Database, postgresURL string) error {
	return h.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) (err error) {
		if record.Location, err = h.Vault.SealLocation(ctx, tx, record.Name, postgresURL); err != nil {
			return err
		}
		if _, err := tx.NewUpdate().Model(record).Column("location").WherePK().Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(h.Now(), identity.Operator, record.Name, "move", store.Redact(postgresURL)))
	})
}

var (
	quotedSQL = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	// unsaidSQL matches, outside quotes, what no model says. A parenthesis in an index's list begins an expression.
	unsaidSQL = regexp.MustCompile(`(?is)^CREATE\s+(VIEW|TRIGGER|VIRTUAL)|\bCHECK\s*\(|\bCOLLATE\b|\bAS\s*\(|^CREATE\s+(UNIQUE\s+)?INDEX.*(\bWHERE\b|\(.*\()`)
	// keyKinds are spelled alike by both engines, in history's and shares' ids.
	keyKinds = []model.Kind{model.Integer, model.Text, model.UUID, model.Date}
)

// checkMovable refuses a database that would lose a rule or an object on the way.
func checkMovable(ctx context.Context, s *database.Snapshot) error {
	refuse := func(name, why string) error {
		return abi.Errorf(abi.CodeInvalid, "`%s` cannot be moved: %s", name, why).WithHint("remove it first, or move the database with a tool for SQL schemas and attach the result")
	}
	err := s.Source.Query(ctx, store.Statement{
		SQL: "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND instr(name, ?1) <> 1", Args: []value.Value{value.Text(model.StatePrefix)},
		Row: func(row []value.Value) error {
			if unsaidSQL.MatchString(quotedSQL.ReplaceAllString(row[1].Text, "x")) {
				return refuse(row[0].Text, "it has SQL that is no part of the model")
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	for _, t := range s.Model.Types {
		switch {
		case len(t.Key) == 0 || slices.ContainsFunc(t.Key, func(p *model.Property) bool { return !slices.Contains(keyKinds, p.Type.Kind) }):
			return refuse(t.Name, "it has no key of integers, texts, UUIDs or dates")
		case slices.ContainsFunc(t.Properties, func(p *model.Property) bool { return p.Type.Kind == model.Any }):
			return refuse(t.Name, "it has a column of no type")
		case slices.ContainsFunc(t.References, func(r *model.Reference) bool { return len(r.Properties) > 1 }):
			return refuse(t.Name, "it has a reference of several columns")
		}
	}
	return nil
}
