package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"cellarer/host"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// MoveCatalog copies a catalog, with its tokens and sessions, to a PostgreSQL database that has
// no tables, and returns how many rows it has there. The original stays as it is.
func MoveCatalog(ctx context.Context, h *host.Host, postgresURL string) (moved int64, err error) {
	if err := checkUnused(ctx, postgresURL); err != nil {
		return 0, err
	}
	if err := store.CreatePostgres(ctx, postgresURL); err != nil {
		return 0, err
	}
	target, err := host.Open(ctx, host.Options{Home: h.Home, CatalogURL: postgresURL, SecretKey: h.SecretKey, ModuleCache: h.ModuleCache, Logger: h.Logger, Now: h.Now})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	err = reading(ctx, h.Catalog.DB, func(ctx context.Context, from bun.Tx) error {
		if err := checkFormats(ctx, from, target.Catalog.DB); err != nil {
			return err
		}
		return target.Catalog.Change(ctx, func(ctx context.Context, to bun.Tx) error {
			for _, t := range slices.Backward(tables) {
				if err := t.all().delete(ctx, to); err != nil {
					return err
				}
			}
			for _, t := range tables {
				n, err := moveTable(ctx, from, to, t)
				if moved += n; err != nil {
					return err
				}
			}
			return nil
		})
	})
	return moved, err
}

func moveTable(ctx context.Context, from, to bun.Tx, t table) (int64, error) {
	if err := t.all().copy(ctx, from, to); err != nil {
		return 0, err
	}
	if t.serial != "" {
		if _, err := to.ExecContext(ctx, "SELECT setval(pg_get_serial_sequence(?0, ?1), max(?2)) FROM ?3", t.name, t.serial, bun.Ident(t.serial), bun.Ident(t.name)); err != nil {
			return 0, err
		}
	}
	want, err := t.all().count(ctx, from)
	if err != nil {
		return 0, err
	}
	have, err := t.all().count(ctx, to)
	if err == nil && have != want {
		err = fmt.Errorf("the catalog's %s has %d rows, but its copy %d", t.name, want, have)
	}
	return have, err
}

// checkUnused refuses all but a PostgreSQL database that has no tables, or does not exist.
func checkUnused(ctx context.Context, postgresURL string) error {
	if !store.IsPostgres(postgresURL) {
		return abi.Errorf(abi.CodeInvalid, "the URL must begin with postgres://")
	}
	used, _, err := examinePostgres(ctx, postgresURL)
	if err == nil && used {
		return abi.Errorf(abi.CodeConflict, "%s holds data", store.Redact(postgresURL)).WithHint("name a new or empty database")
	}
	return err
}
