package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/uptrace/bun"

	"cellarer/host"
	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/store"
)

// Options say what to back up.
type Options struct {
	// Database is empty for the whole home.
	Database string
	// NoData leaves out the sources, and so the state that is kept in them.
	NoData bool
}

// Made tells what a backup lacks.
type Made struct {
	// WithoutData are the databases whose sources are not included.
	WithoutData []*store.Database
	// NeedsKey says that some of it can be read only with the home's key, which is not included.
	NeedsKey bool
}

// Create writes a backup to a file. The catalog, and each database, is as it was at one moment.
func Create(ctx context.Context, h *host.Host, path string, opts Options) (_ *Made, err error) {
	if opts.Database != "" {
		if _, err := store.FindDatabase(ctx, h.Catalog.DB, opts.Database); err != nil {
			return nil, err
		}
	}
	manifest := &Manifest{Format: Format, Release: host.Version(), CreatedAt: h.Now().UTC(), Home: opts.Database == "", Databases: []Database{}}
	out, err := createArchive(path, manifest.CreatedAt)
	if err != nil {
		return nil, err
	}
	defer out.discard()
	staged, err := newStaging(h)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, staged.remove()) }()
	if err := stageCatalog(ctx, h, staged, opts.Database); err != nil {
		return nil, err
	}
	records, err := store.Databases(ctx, staged.Catalog.DB)
	if err != nil {
		return nil, err
	}
	made, err := omissions(ctx, staged, records)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		d := Database{Name: record.Name, Engine: engineOf(record.Location)}
		if opts.NoData || !record.Writable {
			made.WithoutData = append(made.WithoutData, record)
		} else if d.Data, d.Formats, err = addData(ctx, out, staged, record); err != nil {
			return nil, fmt.Errorf("cannot back up `%s` from %s: %w", record.Name, store.Redact(record.Location), err)
		}
		manifest.Databases = append(manifest.Databases, d)
	}
	catalog, _, err := addSQLite(ctx, out, staged, catalogName, staged.path(catalogName))
	if err != nil {
		return nil, err
	}
	manifest.Catalog = *catalog
	if err := out.commit(manifest); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := audit.Write(ctx, h.Catalog.DB, audit.Change(h.Now(), identity.Operator, opts.Database, "backup", path)); err != nil {
		return made, fmt.Errorf("the backup is written, but the audit log does not have it: %w", err)
	}
	return made, nil
}

// stageCatalog fills a new catalog with the rows of one database, or of all.
func stageCatalog(ctx context.Context, h *host.Host, staged *staging, database string) error {
	if err := staged.open(ctx, h); err != nil {
		return err
	}
	return reading(ctx, h.Catalog.DB, func(ctx context.Context, from bun.Tx) error {
		if err := checkFormats(ctx, from, staged.Catalog.DB); err != nil {
			return err
		}
		return staged.Catalog.Change(ctx, func(ctx context.Context, to bun.Tx) error {
			for _, t := range tables {
				picked := t.of(database)
				if database == "" {
					picked = t.all()
				}
				if t.role == passing {
					continue
				}
				if err := picked.delete(ctx, to); err != nil {
					return err
				}
				if err := picked.copy(ctx, from, to); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func omissions(ctx context.Context, staged *staging, records []*store.Database) (*Made, error) {
	secrets, err := tableNamed("plugin_secrets").all().count(ctx, staged.Catalog.DB)
	if err != nil {
		return nil, err
	}
	made := &Made{NeedsKey: secrets > 0}
	for _, record := range records {
		plain, locked := staged.Vault.OpenLocation(record.Location)
		made.NeedsKey = made.NeedsKey || locked != nil || plain != record.Location
	}
	return made, nil
}

func addData(ctx context.Context, out *archiveWriter, staged *staging, record *store.Database) (entry *Entry, found formats, _ error) {
	location, err := staged.Vault.OpenLocation(record.Location)
	if err != nil {
		return nil, nil, err
	}
	if engineOf(location) == SQLite {
		return addSQLite(ctx, out, staged, "databases/"+record.Name+".sqlite", location)
	}
	entry, err = out.add("databases/"+record.Name+".pgdump", func(w io.Writer) (err error) {
		found, err = dumpPostgres(ctx, location, w)
		return err
	})
	return entry, found, err
}

// addSQLite checks the copy, so that a damaged file does not take the place of the last good backup.
func addSQLite(ctx context.Context, out *archiveWriter, staged *staging, name, path string) (*Entry, formats, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	snapshot := staged.path("snapshot")
	if err := store.CreateFile(snapshot); err != nil {
		return nil, nil, err
	}
	if err := copySQLite(ctx, path, snapshot); err != nil {
		return nil, nil, err
	}
	found, err := examineSQLite(ctx, snapshot)
	if err != nil {
		return nil, nil, err
	}
	entry, err := out.addFile(name, snapshot)
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(snapshot + suffix) // if it stays, the next CreateFile says so
	}
	return entry, found, err
}
