package collections

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"github.com/uptrace/bun"
)

// nodeFile names a home among those that share a catalog. Only one of them follows
// a folder: two with different files at its path would overwrite each other for ever.
const nodeFile = "node-id"

// nodeOf is empty for a home that has never followed a folder.
func nodeOf(home string) string {
	name, _ := os.ReadFile(filepath.Join(home, nodeFile))
	return string(name)
}

// followHere makes a home the one that follows a collection's folder. It runs
// within a change of the catalog, so two processes cannot both name the home.
func followHere(ctx context.Context, tx bun.Tx, home, id string) error {
	row := &copyRow{ID: id, Node: nodeOf(home), Revision: newRevision()}
	if row.Node == "" {
		row.Node = rand.Text()
		if err := os.WriteFile(filepath.Join(home, nodeFile), []byte(row.Node), 0o600); err != nil {
			return err
		}
	}
	if _, err := tx.NewUpdate().Model(row).WherePK().Exec(ctx); err != nil {
		return err
	}
	// Another machine's stamps vouch for nothing here: an image may give all its files one time.
	_, err := tx.NewUpdate().Model((*fileRow)(nil)).Set("size = 0, modified = 0").Where("collection = ?", id).Exec(ctx)
	return err
}

// claim follows a folder that no node does, unless another is quicker.
func (c *catalogCopy) claim(ctx context.Context) error {
	err := c.options.Catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if free, err := tx.NewSelect().Model(&c.row).WherePK().Where("node = ''").Exists(ctx); !free {
			return err
		}
		return followHere(ctx, tx, c.options.Home, c.id)
	})
	if err != nil {
		return err
	}
	return c.load(ctx)
}

// FollowInterval is how often a server compares its folders with the catalog unasked.
const FollowInterval = 10 * time.Second

// Follow copies changes in this node's folders to the catalog at every tick, until
// the Set is closed. Other nodes then get them even if nobody searches on this one.
func (s *Set) Follow(ticks <-chan time.Time) {
	s.following.Go(func() {
		for {
			select {
			case <-s.open.Done():
				return
			case <-ticks:
			}
			// What fails is reported to those who search, and is tried again.
			shelf, _ := s.All(s.open)
			for _, v := range shelf.volumes {
				if v.copy != nil {
					_, _, _ = v.copy.update(s.open)
				}
			}
		}
	})
}
