package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"cellarer/host/database"
	"cellarer/host/store"
	"cellarer/sdk/abi"
)

// job is the restore of one database.
type job struct {
	Outcome

	held Database
	// record is the backup's, and present the one that the home has under the job's name, if any.
	record, present *store.Database
	// location is where the database is to be, with its password.
	location string
	// unpacked is the file of its data.
	unpacked string
}

// place finds where each database is to be, and makes sure that it may be written there.
func (r *restore) place(ctx context.Context) error {
	present, err := store.Databases(ctx, r.live.Catalog.DB)
	if err != nil {
		return err
	}
	held, err := store.Databases(ctx, r.staged.Catalog.DB)
	if err != nil {
		return err
	}
	presentByName, heldByName := byName(present), byName(held)
	for _, j := range r.jobs {
		if j.record, j.present = heldByName[strings.ToLower(j.held.Name)], presentByName[strings.ToLower(j.Name)]; j.record == nil {
			return r.archive.damaged(catalogName, fmt.Errorf("it lacks `%s`", j.held.Name))
		}
		if err := r.locate(j); err != nil {
			return err
		}
		j.Source = store.Redact(j.location)
	}
	for _, j := range r.jobs {
		if err := r.checkPlace(ctx, j, present); err != nil {
			return err
		}
	}
	return nil
}

func byName(records []*store.Database) map[string]*store.Database {
	named := make(map[string]*store.Database, len(records))
	for _, record := range records {
		named[strings.ToLower(record.Name)] = record
	}
	return named
}

// locate never sends data to the location in the backup: a trial restore in another home
// would overwrite the original.
func (r *restore) locate(j *job) (err error) {
	if err := database.CheckName(j.Name); err != nil {
		return err
	}
	j.WithData, j.location = j.held.Data != nil && !r.NoData, r.To[j.Name]
	switch {
	case j.present != nil && j.present.Name != j.Name:
		return abi.Errorf(abi.CodeConflict, "the name `%s` is taken by `%s`", j.Name, j.present.Name)
	case j.present != nil && !r.Replace:
		return abi.Errorf(abi.CodeConflict, "the database `%s` exists", j.Name).WithHint("restore under another name, or overwrite it with --replace")
	case strings.Contains(j.location, "://") && !store.IsPostgres(j.location):
		return abi.Errorf(abi.CodeInvalid, "--to takes a SQLite file's path or a postgres:// URL")
	case j.location != "":
	case j.present != nil && j.record.Writable && !j.present.Writable:
		return abi.Errorf(abi.CodeConflict, "`%s` is attached read-only, so its source is not written", j.Name).WithHint("give another place with %s", r.toFlag(j))
	case j.present != nil:
		j.location = j.present.Location
	case !j.WithData:
		j.location = j.record.Location
	case j.held.Engine == SQLite:
		j.location = filepath.Join(r.live.Home, "databases", j.Name+".sqlite")
	default:
		return abi.Errorf(abi.CodeInvalid, "`%s` was in PostgreSQL, at %s", j.held.Name, store.Redact(j.record.Location)).
			WithHint("say where to restore it with %s, or serve the data that is still there with --no-data", r.toFlag(j))
	}
	if j.WithData && engineOf(j.location) != j.held.Engine {
		return abi.Errorf(abi.CodeInvalid, "the backup of `%s` is of %s, and cannot go to %s", j.held.Name, j.held.Engine, store.Redact(j.location)).
			WithHint("give another place with %s", r.toFlag(j))
	}
	if engineOf(j.location) == SQLite {
		j.location, err = filepath.Abs(j.location)
	} else if j.location, err = r.live.Vault.OpenLocation(j.location); err != nil {
		return abi.Errorf(abi.CodeUnavailable, "the password of the source of `%s` cannot be read with this home's key", j.Name).WithHint("%s, or give the URL with %s", keyCure, r.toFlag(j))
	}
	return err
}

func (r *restore) toFlag(j *job) string {
	place := "FILE"
	if j.held.Engine == Postgres {
		place = "URL"
	}
	if r.Database == "" {
		return "--to " + j.Name + "=" + place
	}
	return "--to " + place
}

func (r *restore) checkPlace(ctx context.Context, j *job, present []*store.Database) error {
	if !j.WithData {
		return nil
	}
	taken := func(by string) error {
		return abi.Errorf(abi.CodeConflict, "%s is %s", j.Source, by).WithHint("give another place with %s", r.toFlag(j))
	}
	for _, other := range present {
		// A source that the two share already may be restored for both.
		if samePlace(other.Location, j.location) && (j.present == nil || !samePlace(j.present.Location, j.location)) {
			return taken("the source of `" + other.Name + "`")
		}
	}
	for _, other := range r.jobs {
		if other != j && other.WithData && samePlace(other.location, j.location) && !samePlace(other.record.Location, j.record.Location) {
			return taken("the place of `" + other.Name + "` too")
		}
	}
	hasData, hasCatalog, err := r.examinePlace(ctx, j.location)
	switch {
	case err != nil:
		return fmt.Errorf("cannot restore `%s` to %s: %w", j.Name, j.Source, err)
	case hasCatalog:
		return taken("where a catalog is kept")
	case hasData && !r.Replace:
		return abi.Errorf(abi.CodeConflict, "%s holds data", j.Source).WithHint("give another place with %s, or overwrite it with --replace", r.toFlag(j))
	}
	return nil
}

func (r *restore) examinePlace(ctx context.Context, location string) (hasData, hasCatalog bool, _ error) {
	if engineOf(location) == Postgres {
		return examinePostgres(ctx, location)
	}
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, false, nil
	case err != nil:
		return false, false, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return false, false, errors.New("it is not a file")
	case samePlace(location, r.archive.path):
		return false, false, errors.New("it is the backup itself")
	}
	return info.Size() > 0, samePlace(location, filepath.Join(r.live.Home, catalogName)), nil
}

// samePlace knows a file by whatever path, and a PostgreSQL database by whatever user.
func samePlace(a, b string) bool {
	if a == b || engineOf(a) != engineOf(b) {
		return a == b
	}
	if engineOf(a) == SQLite {
		fileA, errA := os.Stat(a)
		fileB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(fileA, fileB)
	}
	return postgresPlace(a) == postgresPlace(b)
}

func (r *restore) unpackData(ctx context.Context) error {
	for i, j := range r.jobs {
		if !j.WithData {
			continue
		}
		if err := j.held.Formats.check(database.Formats()); err != nil {
			return fmt.Errorf("`%s` in %s: %w", j.held.Name, r.archive.path, err)
		}
		j.unpacked = r.staged.path("data-" + strconv.Itoa(i))
		if err := r.archive.extract(*j.held.Data, j.unpacked); err != nil {
			return err
		}
		if j.held.Engine == Postgres {
			if err := examineDump(ctx, j.unpacked); err != nil {
				return err
			}
		} else if _, err := examineSQLite(ctx, j.unpacked); err != nil {
			return cmp.Or(ctx.Err(), r.archive.damaged(j.held.Data.Name, err))
		}
	}
	return nil
}

func (r *restore) restoreData(ctx context.Context, j *job) (err error) {
	switch {
	case !j.WithData:
	case j.held.Engine == Postgres:
		err = restorePostgres(ctx, j.unpacked, j.location, samePlace(j.location, j.record.Location))
	default:
		j.Aside, err = restoreSQLite(ctx, j.unpacked, j.location, r.live.Now())
	}
	return err
}
