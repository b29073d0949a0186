package collections

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/uptrace/bun"

	knowledge "cellarer/knowledge-index"
)

const (
	// A transaction takes about so much, so that a large folder holds up no other writer of the catalog.
	editBytes = 1 << 20
	editFiles = 500
	// longestPath is well within what PostgreSQL can index.
	longestPath = 1024
)

var errTakenOver = errors.New("the collection has been removed, restored or added on another node")

// publish makes the copy hold what the folder does.
func (c *catalogCopy) publish(ctx context.Context) ([]knowledge.Skip, error) {
	root, err := os.OpenRoot(c.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	listing, err := knowledge.ListFolder(ctx, root.FS(), c.options.Now())
	if err != nil {
		return nil, err
	}
	if c.row.Node == "" {
		// On another machine, an empty folder of the same name must not erase the only copy.
		if len(listing.Stamps) == 0 && len(c.files) > 0 {
			return nil, fmt.Errorf("%s holds no page", c.folder)
		}
		if err := c.claim(ctx); err != nil || c.row.Node != nodeOf(c.options.Home) {
			return nil, err
		}
	}
	e := &edit{copy: c, listing: listing}
	if err := e.run(ctx); err != nil || !e.wrote {
		return listing.Skipped, err
	}
	return listing.Skipped, c.load(ctx)
}

// edit gathers the differences between a folder and its copy, and writes them a few at a time.
type edit struct {
	copy    *catalogCopy
	listing *knowledge.Listing
	wrote   bool

	changed, touched []fileRow
	gone             []string
	size             int
}

func (e *edit) run(ctx context.Context) error {
	var suspects []string
	for path, stamp := range e.listing.Stamps {
		if stamp == (knowledge.Stamp{}) || stamp != e.copy.files[path].stamp() {
			suspects = append(suspects, path)
		}
	}
	for path := range e.copy.files {
		if _, ok := e.listing.Stamps[path]; !ok {
			e.gone = append(e.gone, path)
		}
	}
	for _, path := range suspects {
		if e.compare(path); e.size >= editBytes || len(e.changed)+len(e.touched) >= editFiles {
			if err := e.write(ctx); err != nil {
				return err
			}
		}
	}
	return cmp.Or(ctx.Err(), e.write(ctx))
}

func (f fileRow) stamp() knowledge.Stamp { return knowledge.Stamp{Size: f.Size, Modified: f.Modified} }

func (e *edit) compare(path string) {
	known, isKnown := e.copy.files[path]
	content, err := e.listing.Read(path)
	if len(path) > longestPath {
		err = fmt.Errorf("its path is longer than %d bytes", longestPath)
	}
	if err != nil {
		if e.listing.Skip(path, err); isKnown {
			e.gone = append(e.gone, path)
		}
		return
	}
	stamp, sum := e.listing.Stamps[path], sha256.Sum256(content)
	file := fileRow{Collection: e.copy.id, Path: path, Size: stamp.Size, Modified: stamp.Modified, Sum: sum[:]}
	switch {
	case !bytes.Equal(file.Sum, known.Sum):
		file.Content = content
		e.changed, e.size = append(e.changed, file), e.size+len(content)
	case stamp != known.stamp():
		e.touched = append(e.touched, file)
	}
}

// newRevision is never zero, which stands for a copy that has never had a file.
func newRevision() int64 { return rand.Int64() | 1 }

func (e *edit) write(ctx context.Context) error {
	changed, touched, gone := e.changed, e.touched, e.gone
	if len(changed)+len(touched)+len(gone) == 0 {
		return nil
	}
	*e = edit{copy: e.copy, listing: e.listing, wrote: true}
	row := e.copy.row
	row.Revision = newRevision()
	return e.copy.options.Catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		// Writing the collection's row also makes the processes of one node take turns.
		result, err := tx.NewUpdate().Model(&row).Column("revision").WherePK().Where("node = ?", row.Node).Exec(ctx)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); n == 0 {
			return cmp.Or(err, errTakenOver)
		}
		for paths := range slices.Chunk(gone, editFiles) {
			if _, err := tx.NewDelete().Model((*fileRow)(nil)).Where("collection = ? AND path IN (?)", row.ID, bun.List(paths)).Exec(ctx); err != nil {
				return err
			}
		}
		for _, file := range touched {
			if _, err := tx.NewUpdate().Model(&file).Column("size", "modified").WherePK().Where("sum = ?", file.Sum).Exec(ctx); err != nil {
				return err
			}
		}
		for i := range changed {
			changed[i].Revision = row.Revision
		}
		if len(changed) > 0 {
			_, err = tx.NewInsert().Model(&changed).On("CONFLICT (collection, path) DO UPDATE").Exec(ctx)
		}
		return err
	})
}
