package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// RestoreOptions say what to restore, and where.
type RestoreOptions struct {
	// Database is the name to restore one database under. It is empty for the whole home.
	Database string
	// From is that database's name in a home's backup, if it differs.
	From string
	// To gives databases a SQLite path or a PostgreSQL URL.
	To map[string]string
	// Replace allows overwriting databases, their data and what is server-wide.
	Replace bool
	// Credentials brings back tokens and passwords, even those revoked since the backup.
	Credentials bool
	// NoData leaves the sources as they are.
	NoData bool
	// NoSecrets leaves plugins' secrets as they are.
	NoSecrets bool
	// DryRun checks everything, and changes nothing.
	DryRun bool
}

// Restored tells what a restore did, or in a dry run would do.
type Restored struct {
	CreatedAt time.Time
	Databases []*Outcome
}

// Outcome is what became of one database.
type Outcome struct {
	Name string
	// Source has no password.
	Source   string
	WithData bool
	// Aside is where a file now lies that could not be overwritten.
	Aside string
	// Returned were no members before the restore, and Removed are none after it.
	Returned, Removed []string
}

// restore is one restore, from its checks to its end.
type restore struct {
	RestoreOptions

	live    *host.Host
	archive *archive
	staged  *staging
	jobs    []*job
}

var errRehearsed = errors.New("rehearsed")

// Restore brings back a database or a home, once all of it has been checked.
func Restore(ctx context.Context, h *host.Host, path string, opts RestoreOptions) (_ *Restored, err error) {
	r := &restore{RestoreOptions: opts, live: h}
	if r.archive, err = openArchive(path); err != nil {
		return nil, err
	}
	defer r.archive.Close()
	if r.staged, err = newStaging(h); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.staged.remove()) }()
	for _, check := range []func(context.Context) error{r.choose, r.unpackCatalog, r.checkHome, r.place, r.unpackData, r.rehearse} {
		if err := check(ctx); err != nil {
			return nil, err
		}
	}
	restored := &Restored{CreatedAt: r.archive.CreatedAt}
	for _, j := range r.jobs {
		restored.Databases = append(restored.Databases, &j.Outcome)
	}
	if r.DryRun {
		return restored, nil
	}
	return restored, r.apply(ctx)
}

// choose makes a job for each database that is to be restored.
func (r *restore) choose(context.Context) error {
	held := r.archive.Databases
	names := make([]string, len(held))
	for i, d := range held {
		names[i] = d.Name
	}
	switch from := cmp.Or(r.From, r.Database); {
	case r.Database == "" && !r.archive.Home:
		return abi.Errorf(abi.CodeInvalid, "%s holds one database, not a home", r.archive.path).WithHint("use `cellarer db restore %s %s`", names[0], r.archive.path)
	case r.Database == "":
		for _, d := range held {
			r.jobs = append(r.jobs, &job{held: d, Outcome: Outcome{Name: d.Name}})
		}
	case !r.archive.Home && r.From == "":
		r.jobs = []*job{{held: held[0], Outcome: Outcome{Name: r.Database}}}
	case slices.Contains(names, from):
		r.jobs = []*job{{held: held[slices.Index(names, from)], Outcome: Outcome{Name: r.Database}}}
	default:
		missing := abi.Errorf(abi.CodeNotFound, "%s has no database `%s`", r.archive.path, from)
		return suggest.For(missing.WithHint("name one with --from: %.500s", strings.Join(names, ", ")), from, names)
	}
	for _, name := range slices.Sorted(maps.Keys(r.To)) {
		if !slices.ContainsFunc(r.jobs, func(j *job) bool { return j.Name == name }) {
			return abi.Errorf(abi.CodeNotFound, "--to names `%s`, which is not in %s", name, r.archive.path)
		}
	}
	return nil
}

func (r *restore) unpackCatalog(ctx context.Context) error {
	path := r.staged.path(catalogName)
	if err := r.archive.extract(r.archive.Catalog, path); err != nil {
		return err
	}
	have, err := examineSQLite(ctx, path)
	if err != nil {
		return r.archive.damaged(catalogName, err)
	}
	known, err := readFormats(ctx, r.live.Catalog.DB)
	if err != nil {
		return err
	}
	if err := have.check(known); err != nil {
		return fmt.Errorf("%s: %w", r.archive.path, err)
	}
	if err := r.staged.open(ctx, r.live); err != nil {
		return err
	}
	// The backup's nodes may be gone, so a folder is followed by the first node that has it.
	if _, err := r.staged.Catalog.DB.ExecContext(ctx, "UPDATE doc_collections SET node = ''"); err != nil {
		return err
	}
	// A collection's id names its index, which a copy must not share with the original.
	if r.Database != "" && r.jobs[0].held.Name != r.Database {
		_, err = r.staged.Catalog.DB.ExecContext(ctx, "UPDATE doc_collections SET id = hex(randomblob(16))")
	}
	return err
}

// checkHome refuses to replace what is server-wide unasked.
func (r *restore) checkHome(ctx context.Context) error {
	if r.Database != "" || r.Replace {
		return nil
	}
	for _, name := range []string{"databases", "plugin_installs", "doc_collections", "signing_keys", "outbound_allowances"} {
		if n, err := tableNamed(name).all().count(ctx, r.live.Catalog.DB); err != nil {
			return err
		} else if n > 0 {
			return abi.Errorf(abi.CodeConflict, "this home is in use").WithHint("restore into a new one with --home, or overwrite with --replace")
		}
	}
	return nil
}

// rehearse makes the catalog's changes and takes them back, so that they cannot be what fails
// once data has been overwritten. One transaction around both would stop every other database's sign-ins.
func (r *restore) rehearse(ctx context.Context) error {
	err := r.live.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		for _, j := range r.jobs {
			if err := r.restoreDatabase(ctx, tx, j); err != nil {
				return err
			}
		}
		return cmp.Or(r.restoreServer(ctx, tx), errRehearsed)
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}

func (r *restore) apply(ctx context.Context) error {
	for i, j := range r.jobs {
		err := r.restoreData(ctx, j)
		if err == nil {
			err = r.live.Catalog.Change(context.WithoutCancel(ctx), func(ctx context.Context, tx bun.Tx) error { return r.restoreDatabase(ctx, tx, j) })
		}
		if err != nil && i > 0 {
			return fmt.Errorf("cannot restore `%s`: %w; the %d before it are restored, so run this again with --replace", j.Name, err, i)
		} else if err != nil {
			return fmt.Errorf("cannot restore `%s`: %w", j.Name, err)
		}
	}
	return r.live.Catalog.Change(context.WithoutCancel(ctx), r.restoreServer)
}
