package database

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/rights"
	"cellarer/host/store"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

// NameFor returns a name for the database at a location: that of its file or its PostgreSQL database.
func NameFor(location string) string {
	name := strings.TrimSuffix(filepath.Base(location), filepath.Ext(location))
	if address, err := url.Parse(location); store.IsPostgres(location) {
		if name = "postgres"; err == nil && len(address.Path) > 1 {
			name = address.Path
		}
	}
	parts := strings.Split(name, "_")
	for i, part := range parts {
		parts[i] = strings.Join(value.Words(part), "-")
	}
	name = strings.Join(parts, "_")
	switch {
	case !validName.MatchString(name):
		return "data"
	case slices.Contains(store.ReservedNames, name):
		return name + "-data"
	}
	return name
}

// CheckName says why a name cannot be a database's.
func CheckName(name string) error {
	if !validName.MatchString(name) || slices.Contains(store.ReservedNames, strings.ToLower(name)) {
		return abi.Errorf(abi.CodeInvalid, "`%s` cannot name a database", name).
			WithHint("use up to 63 letters, digits, - and _, and none of %s", strings.Join(store.ReservedNames, ", "))
	}
	return nil
}

// Attach adds the database at a location, after making sure that it can be
// read. Attaching the same location again changes only whether it is writable;
// its members and grants stay.
func (s *Set) Attach(ctx context.Context, by audit.Actor, name, location string, writable bool) (err error) {
	if err := CheckName(name); err != nil {
		return err
	}
	if scheme, _, isURL := strings.Cut(location, "://"); isURL && !store.IsPostgres(location) {
		return abi.Errorf(abi.CodeInvalid, "cannot attach a %s:// URL", scheme).WithHint("give a SQLite file's path or a postgres:// URL")
	} else if !isURL {
		if location, err = filepath.Abs(location); err != nil {
			return err
		}
	}
	record := &store.Database{Name: name, Location: location, Writable: writable, UsageLog: true, CreatedAt: s.now()}
	earlier, err := s.earlier(ctx, record)
	if err != nil {
		return err
	}
	d := newDatabase(s, record)
	defer func() { err = errors.Join(err, d.close()) }()
	if _, err := d.refresh(ctx); err != nil {
		return fmt.Errorf("cannot attach %s: %w", store.Redact(location), err)
	}
	if earlier != nil {
		return s.reattach(ctx, by, s.database(earlier), d)
	}
	return s.change(ctx, by, name, "attach", store.Redact(location), func(ctx context.Context, tx bun.Tx) error {
		stored, err := s.sealed(ctx, tx, *record)
		if err == nil {
			_, err = tx.NewInsert().Model(stored).Exec(ctx)
		}
		return err
	})
}

// sealed returns a record as it is stored.
func (s *Set) sealed(ctx context.Context, tx bun.Tx, record store.Database) (_ *store.Database, err error) {
	record.Location, err = s.sealer.SealLocation(ctx, tx, record.Name, record.Location)
	return &record, err
}

// earlier returns the record of the same name and location, if there is one.
func (s *Set) earlier(ctx context.Context, record *store.Database) (*store.Database, error) {
	all, err := store.Databases(ctx, s.catalog.DB)
	at := slices.IndexFunc(all, func(have *store.Database) bool { return strings.EqualFold(have.Name, record.Name) })
	if err != nil || at < 0 {
		return nil, err
	}
	if have := all[at]; have.Name != record.Name || store.Redact(have.Location) != store.Redact(record.Location) {
		return nil, abi.Errorf(abi.CodeConflict, "the name `%s` is taken by %s", have.Name, store.Redact(have.Location)).
			WithHint("choose another with `cellarer db attach NAME SOURCE`, or free it with `cellarer db detach %s`", have.Name)
	}
	return all[at], nil
}

// reattach moves the policy and the design to where they now belong.
func (s *Set) reattach(ctx context.Context, by audit.Actor, from, to *Database) error {
	if location, err := s.sealer.OpenLocation(from.record.Location); err == nil && location == to.record.Location && from.record.Writable == to.record.Writable {
		return nil
	}
	if from.record.Writable != to.record.Writable {
		old, err := from.refresh(ctx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(old.shares, rights.ShareKind.Bars) {
			return abi.Errorf(abi.CodeConflict, "`%s` has noaccess shares, which do not hold in a read-only source", from.record.Name).
				WithHint("close it to writes with `cellarer db set %s read_only=true`", from.record.Name)
		}
		if err := to.editPolicy(ctx, func(policy *rights.Policy) error { *policy = *old.Policy; return nil }); err != nil {
			return err
		}
		if err := to.takeDesign(ctx, from); err != nil {
			return err
		}
	}
	return s.change(ctx, by, to.record.Name, "attach", fmt.Sprintf("again, writable=%t", to.record.Writable), func(ctx context.Context, tx bun.Tx) error {
		stored, err := s.sealed(ctx, tx, *to.record)
		if err == nil {
			_, err = tx.NewUpdate().Model(stored).Column("location", "writable").WherePK().Exec(ctx)
		}
		return err
	})
}

// Create makes a database: in the PostgreSQL database at a URL, or else in a new SQLite file.
func (s *Set) Create(ctx context.Context, by audit.Actor, name, postgresURL string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if _, err := store.FindDatabase(ctx, s.catalog.DB, name); err == nil {
		return abi.Errorf(abi.CodeConflict, "the database `%s` exists already", name)
	}
	if postgresURL != "" {
		if !store.IsPostgres(postgresURL) {
			return abi.Errorf(abi.CodeInvalid, "the URL must begin with postgres://")
		}
		if err := store.CreatePostgres(ctx, postgresURL); err != nil {
			return err
		}
		return s.Attach(ctx, by, name, postgresURL, true)
	}
	path := filepath.Join(s.home, "databases", name+".sqlite")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := store.CreateFile(path); errors.Is(err, os.ErrExist) {
		return abi.Errorf(abi.CodeConflict, "%s is left from a database of that name", path).
			WithHint("attach it again with `cellarer db attach %s %s --writable`, or move it away", name, path)
	} else if err != nil {
		return err
	}
	return s.Attach(ctx, by, name, path, true)
}

// Detach removes a database from the catalog, with its members and tokens. Its source stays as it is.
func (s *Set) Detach(ctx context.Context, by audit.Actor, name string) error {
	return s.change(ctx, by, name, "detach", "", func(ctx context.Context, tx bun.Tx) error {
		record, err := store.FindDatabase(ctx, tx, name)
		if err != nil {
			return err
		}
		if _, err := tx.NewDelete().Model(&storedPolicy{Owner: name}).WherePK().Exec(ctx); err != nil {
			return err
		}
		if err := dropDesign(ctx, tx, name); err != nil {
			return err
		}
		_, err = tx.NewDelete().Model(record).WherePK().Exec(ctx)
		return err
	})
}

// change changes the catalog, and notes it in the audit log.
func (s *Set) change(ctx context.Context, by audit.Actor, name, action, detail string, change func(context.Context, bun.Tx) error) error {
	return s.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if err := change(ctx, tx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(s.now(), by, name, action, detail))
	})
}
