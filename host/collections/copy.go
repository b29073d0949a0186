package collections

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/uptrace/bun"

	knowledge "cellarer/knowledge-index"
)

// copyRow is the columns of a collection that say how its copy stands.
type copyRow struct {
	bun.BaseModel `bun:"table:doc_collections"`

	ID string `bun:",pk"`
	// Node is the one that follows the folder. While it is empty, the first to find pages there does.
	Node string `bun:",notnull"`
	// Revision is drawn anew with every change of the files. A restore would set a counter back.
	Revision int64 `bun:",notnull"`
}

type fileRow struct {
	bun.BaseModel `bun:"table:doc_files"`

	Collection string `bun:",pk"`
	Path       string `bun:",pk"`
	// Size and Modified are the file's stamp in the folder.
	Size     int64  `bun:",notnull"`
	Modified int64  `bun:",notnull"`
	Sum      []byte `bun:",notnull"`
	// Revision is the one that brought the content.
	Revision int64  `bun:",notnull"`
	Content  []byte `bun:",notnull"`
}

func createCopies(ctx context.Context, tx bun.Tx) error {
	for _, column := range []string{"node text NOT NULL DEFAULT ''", "revision bigint NOT NULL DEFAULT 0"} {
		if _, err := tx.ExecContext(ctx, "ALTER TABLE doc_collections ADD COLUMN "+column); err != nil {
			return err
		}
	}
	_, err := tx.NewCreateTable().Model((*fileRow)(nil)).
		ForeignKey("(collection) REFERENCES doc_collections (id) ON DELETE CASCADE ON UPDATE CASCADE").Exec(ctx)
	return err
}

// catalogCopy is a collection's files as the catalog has them, which is what every node indexes.
type catalogCopy struct {
	id, folder string
	options    *Options

	mu  sync.Mutex
	row copyRow
	// files lack their content, and stamps tell an index which of them have changed.
	files  map[string]fileRow
	stamps map[string]knowledge.Stamp
	warned bool
}

// standing is how a copy stands to its folder.
type standing struct {
	// elsewhere says that another node follows the folder.
	elsewhere bool
	// stale is why the copy may be behind the folder.
	stale   error
	skipped []knowledge.Skip
}

// update brings the copy up to date if this node follows the folder. While
// that cannot be done, the files that the copy has go on being served.
func (c *catalogCopy) update(ctx context.Context) (_ map[string]knowledge.Stamp, s standing, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.load(ctx); err != nil {
		return nil, s, err
	}
	if s.elsewhere = c.row.Node != "" && c.row.Node != nodeOf(c.options.Home); s.elsewhere {
		return c.stamps, s, nil
	}
	s.skipped, s.stale = c.publish(ctx)
	if s.stale != nil && (len(c.files) == 0 || ctx.Err() != nil) {
		return nil, s, s.stale
	}
	if s.stale != nil && !c.warned {
		c.options.Logger.WarnContext(ctx, "a collection no longer follows its folder", "folder", c.folder, "error", s.stale)
	}
	c.warned = s.stale != nil
	return c.stamps, s, nil
}

// load reads the revision before the files, so that a change in between is found next time.
func (c *catalogCopy) load(ctx context.Context) error {
	db, row := c.options.Catalog.DB, copyRow{ID: c.id}
	if err := db.NewSelect().Model(&row).WherePK().Scan(ctx); err != nil {
		return err
	}
	if row.Revision != c.row.Revision {
		var files []fileRow
		if err := db.NewSelect().Model(&files).ExcludeColumn("collection", "content").Where("collection = ?", c.id).Scan(ctx); err != nil {
			return err
		}
		c.files, c.stamps = make(map[string]fileRow, len(files)), make(map[string]knowledge.Stamp, len(files))
		for _, file := range files {
			c.files[file.Path], c.stamps[file.Path] = file, knowledge.Stamp{Modified: file.Revision}
		}
	}
	c.row = row
	return nil
}

// fill makes an index hold the copy.
func (c *catalogCopy) fill(ctx context.Context, index *knowledge.Index, options knowledge.SyncOptions) (knowledge.Report, standing, error) {
	stamps, s, err := c.update(ctx)
	if err != nil {
		return knowledge.Report{}, s, err
	}
	// A catalog that fails must end the work, where a file that cannot be read would only be left out.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	read := func(path string) ([]byte, error) {
		file := fileRow{Collection: c.id, Path: path}
		err := c.options.Catalog.DB.NewSelect().Model(&file).Column("content").WherePK().Scan(ctx)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, fs.ErrNotExist
		} else if err != nil {
			fail(err)
		}
		return file.Content, err
	}
	report, err := index.SyncListing(ctx, &knowledge.Listing{Stamps: stamps, Skipped: slices.Clone(s.skipped), Read: read}, options)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return report, s, err
}
