package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/value"
)

// Catalog holds what is server-wide. Each package keeps its own tables in it.
type Catalog struct {
	DB     *bun.DB
	source Source

	// mu guards pulse, which is nil in PostgreSQL and once the catalog is closed.
	mu    sync.RWMutex
	pulse *pulse
	last  atomic.Pointer[versionAt]
}

// versionAt is the version that was read after a beat was seen.
type versionAt struct {
	beat    beat
	version int64
}

type catalogVersion struct {
	bun.BaseModel `bun:"table:catalog_version"`

	Version int64 `bun:",notnull"`
}

// OpenCatalog opens the catalog, making it if it is new: in PostgreSQL if a
// URL is given, else in the home folder.
func OpenCatalog(ctx context.Context, home, postgresURL string) (*Catalog, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the home folder: %w", err)
	}
	location := postgresURL
	if location == "" {
		location = filepath.Join(home, "catalog.sqlite")
		if err := CreateFile(location); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, fmt.Errorf("cannot make the catalog: %w", err)
		}
	}
	source, err := Open(ctx, location, true)
	if err != nil {
		return nil, fmt.Errorf("cannot open the catalog: %w", err)
	}
	c := &Catalog{DB: source.Bun(), source: source}
	if err = c.Migrate(ctx, "catalog", createCatalog); err == nil && postgresURL == "" {
		c.pulse, err = openPulse(location)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// CreateFile makes an empty SQLite database that only its owner can read. It
// fails with [os.ErrExist] if the path is taken.
func CreateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func createCatalog(ctx context.Context, tx bun.Tx) error {
	if err := CreateTables((*catalogVersion)(nil), (*Database)(nil))(ctx, tx); err != nil {
		return err
	}
	_, err := tx.NewInsert().Model(&catalogVersion{Version: 1}).Exec(ctx)
	return err
}

// Migrate brings one package's tables up to date; see [Migrate].
func (c *Catalog) Migrate(ctx context.Context, part string, steps ...Step) error {
	return Migrate(ctx, c.DB, part, steps...)
}

// Version returns a number that rises with every [Catalog.Change], made by any
// process.
func (c *Catalog) Version(ctx context.Context) (int64, error) {
	now, beating := c.beat()
	if last := c.last.Load(); beating && last != nil && last.beat == now {
		return last.version, nil
	}
	read := &versionAt{beat: now}
	err := c.source.Query(ctx, Statement{
		SQL: "SELECT version FROM catalog_version",
		Row: func(row []value.Value) error { read.version = row[0].Int; return nil },
	})
	if err == nil {
		c.last.Store(read)
	}
	return read.version, err
}

func (c *Catalog) beat() (beat, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.pulse == nil {
		return beat{}, false
	}
	return *c.pulse.header, true
}

// Change runs change in a transaction that raises the version, and so empties
// every cache on every node. Changes run one after another.
func (c *Catalog) Change(ctx context.Context, change func(ctx context.Context, tx bun.Tx) error) error {
	return c.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if err := RaiseVersion(ctx, tx); err != nil {
			return err
		}
		return change(ctx, tx)
	})
}

// RaiseVersion makes a transaction of the catalog a [Catalog.Change]. It comes before any other write.
func RaiseVersion(ctx context.Context, tx bun.Tx) error {
	// It jumps to the time. A catalog that a failover has set back would otherwise count
	// through versions that nodes have cached, and they would miss those changes.
	_, err := tx.ExecContext(ctx, "UPDATE catalog_version SET version = CASE WHEN version < ?0 THEN ?0 ELSE version + 1 END", time.Now().UnixMicro())
	return err
}

// Close closes the catalog's connections.
func (c *Catalog) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pulse != nil {
		c.pulse.conn.close()
		c.pulse = nil
	}
	return c.source.Close()
}
