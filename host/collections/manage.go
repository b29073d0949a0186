package collections

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/host/store"
	"cellarer/host/suggest"
	"cellarer/sdk/abi"
)

// Add records a collection, copies its files to the catalog, and returns a shelf with
// it alone, which is indexed on first use. This node follows the folder from then on,
// also where the same folder is added again under its name, which sets its audience.
func (s *Set) Add(ctx context.Context, by audit.Actor, c Collection) (Shelf, error) {
	err := c.check()
	if err != nil {
		return Shelf{}, err
	}
	if c.Folder, err = folderAt(c.Folder); err != nil {
		return Shelf{}, err
	}
	err = s.options.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if err := c.save(ctx, tx); err != nil {
			return err
		}
		if err := followHere(ctx, tx, s.options.Home, c.ID); err != nil {
			return err
		}
		return s.noteAdded(ctx, tx, by, c)
	})
	if err != nil {
		return Shelf{}, err
	}
	all, err := s.All(ctx)
	added := all.where(func(o Collection) bool { return o.ID == c.ID })
	for _, v := range added.volumes {
		if _, standing, err := v.copy.update(ctx); err != nil || standing.stale != nil {
			return Shelf{}, abi.Errorf(abi.CodeUnavailable, "`%s` is added, but its folder cannot be copied: %v", c.Name, cmp.Or(err, standing.stale)).
				WithHint("mend that, or run `cellarer docs remove %s`", c.Name)
		}
	}
	return added, err
}

// SetAudience gives a collection of a shelf the audience that c has. It works on any node.
func (s *Set) SetAudience(ctx context.Context, by audit.Actor, c Collection) error {
	if err := c.check(); err != nil {
		return err
	}
	return s.options.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewUpdate().Model(&c).Column("audience").WherePK().Exec(ctx); err != nil {
			return err
		}
		return s.noteAdded(ctx, tx, by, c)
	})
}

func (s *Set) noteAdded(ctx context.Context, tx bun.Tx, by audit.Actor, c Collection) error {
	return audit.Write(ctx, tx, audit.Change(s.options.Now(), by, c.Database, "docs add", fmt.Sprintf("%s for %s: %s", c.Name, c.Audience, c.Folder)))
}

func folderAt(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", abi.Errorf(abi.CodeNotFound, "cannot read the folder: %v", err).WithHint("name the folder that holds the pages")
	case !info.IsDir():
		return "", abi.Errorf(abi.CodeInvalid, "%s is a file", path).WithHint("name the folder that holds the pages")
	}
	return filepath.Abs(path)
}

// save also gives c its ID.
func (c *Collection) save(ctx context.Context, tx bun.Tx) error {
	if c.Database != "" {
		if _, err := store.FindDatabase(ctx, tx, c.Database); err != nil {
			return err
		}
	}
	others, err := recorded(ctx, tx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(others, func(o Collection) bool { return o.Name == c.Name && (c.Database == "" || o.servedIn(c.Database)) })
	switch {
	case at < 0:
		c.ID = uuid.NewString()
		_, err = tx.NewInsert().Model(c).Exec(ctx)
	case others[at].Database == c.Database && others[at].Folder == c.Folder:
		c.ID = others[at].ID
		_, err = tx.NewUpdate().Model(c).WherePK().Exec(ctx)
	default:
		err = abi.Errorf(abi.CodeConflict, "the collection `%s` exists already, for the folder %s", c.Name, others[at].Folder).
			WithHint("choose another name, or first run `cellarer docs remove %s`", c.Name)
	}
	return err
}

func isID(name string) bool { return uuid.Validate(name) == nil }

// Remove forgets a collection and deletes its copy and its index, but not its folder. The
// database may be empty where only one collection has the name.
func (s *Set) Remove(ctx context.Context, by audit.Actor, name, database string) error {
	if name == Manual {
		return errManual
	}
	err := s.options.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		all, err := recorded(ctx, tx)
		if err != nil {
			return err
		}
		c, err := pick(all, name, database)
		if err != nil {
			return err
		}
		if _, err := tx.NewDelete().Model(&c).WherePK().Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(s.options.Now(), by, c.Database, "docs remove", c.Name))
	})
	if err != nil {
		return err
	}
	_, err = s.All(ctx)
	return err
}

func pick(all []Collection, name, database string) (Collection, error) {
	var names []string
	var found []Collection
	for _, c := range all {
		if database == "" || c.servedIn(database) {
			if names = append(names, c.Name); c.Name == name {
				found = append(found, c)
			}
		}
	}
	switch {
	case len(found) == 0:
		return Collection{}, suggest.For(noCollection(name).WithHint("`cellarer docs list` shows them"), name, names)
	case len(found) > 1:
		return Collection{}, abi.Errorf(abi.CodeInvalid, "%d databases have a collection `%s`", len(found), name).WithHint("name one with --db")
	case database != "" && found[0].Database == "":
		return Collection{}, abi.Errorf(abi.CodeInvalid, "the collection `%s` belongs to all databases", name).WithHint("leave out --db to remove it from them all")
	}
	return found[0], nil
}

func noCollection(name string) *abi.Error {
	return abi.Errorf(abi.CodeNotFound, "no collection `%.200s`", name)
}
