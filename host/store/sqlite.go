package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"
)

const (
	// lockWait is how long a statement waits for another program's lock.
	lockWait = 5 * time.Second
	// idleLife is how long unused connections stay open at least, in both engines.
	idleLife = 15 * time.Second
)

// connections is how many statements a source runs at once. It is well above
// the number of cores, so that a few slow queries do not hold up quick ones.
func connections() int { return max(16, 4*runtime.GOMAXPROCS(0)) }

// bunSQLite is shared, as each dialect keeps its own account of every model's fields.
var bunSQLite = sqlitedialect.New()

// sqliteSource is a pool of connections that read, and one that writes.
type sqliteSource struct {
	path     string
	bun      *bun.DB
	slots    chan struct{}
	writable bool
	epoch    atomic.Int64
	writer   sqliteWriter

	mu               sync.Mutex
	file             fs.FileInfo
	idle             []*sqliteConn
	sweeper          *time.Timer
	untouched        int
	sweeping, closed bool
	// written says that the writer has been used since the last sweep.
	written bool
}

func openSQLite(ctx context.Context, path string, writable bool) (Source, error) {
	s := &sqliteSource{path: path, writable: writable, slots: make(chan struct{}, connections())}
	s.sweeper = time.AfterFunc(idleLife, s.sweep)
	err := s.Query(ctx, Statement{SQL: "SELECT count(*) FROM sqlite_schema"})
	if err == nil && writable {
		err = s.openForWriting(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// openForWriting puts the file in WAL mode, where readers and the writer do
// not wait for one another.
func (s *sqliteSource) openForWriting(ctx context.Context) error {
	// As durable as fsync and quicker. Where there is no fdatasync, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	options := fmt.Sprintf("?mode=rw&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=foreign_keys(1)&_pragma=synchronous(full)", (6 * lockWait).Milliseconds())
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(s.path)+options)
	if err != nil {
		return err
	}
	db.SetConnMaxIdleTime(idleLife)
	db.SetMaxOpenConns(4 * connections())
	s.bun = bun.NewDB(db, bunSQLite)
	return s.writer.useWAL(ctx, s)
}

func (s *sqliteSource) Dialect() Dialect { return SQLite }
func (s *sqliteSource) Bun() *bun.DB     { return s.bun }

// SchemaChanged has nothing to do: SQLite prepares its statements again by itself.
func (*sqliteSource) SchemaChanged() {}

func (s *sqliteSource) Query(ctx context.Context, statements ...Statement) error {
	select {
	case s.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.withReader(func(c *sqliteConn) error {
		if len(statements) == 1 && statements[0].Grouping == nil {
			return statements[0].finish(c.rows(ctx, statements[0]))
		}
		if err := c.exec("BEGIN"); err != nil {
			return err
		}
		return c.query(ctx, statements, s)
	})
}

// query runs statements in the open transaction. Scans may borrow connections
// from helpers, if it is not nil.
func (c *sqliteConn) query(ctx context.Context, statements []Statement, helpers *sqliteSource) (err error) {
	defer func() { c.groups = nil }()
	for _, s := range statements {
		if s.Needless != nil && s.Needless() {
			continue
		}
		if s.Grouping != nil {
			if c.groups, err = c.group(ctx, s.Grouping, helpers); err != nil {
				return err
			}
		}
		if err := s.finish(c.rows(ctx, s)); err != nil {
			return err
		}
	}
	return nil
}

// withReader lends use a connection, ends any transaction left open, and frees
// the slot that its caller has taken.
func (s *sqliteSource) withReader(use func(*sqliteConn) error) (err error) {
	census.reading.Add(1)
	defer func() { census.reading.Add(-1); <-s.slots }()
	c, err := s.reader()
	if err != nil {
		return err
	}
	sound := false
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if sound {
			s.keep(c)
			return
		}
		defer c.close()
		if raised := recover(); raised != nil {
			err = mappingFault(raised)
		}
	}()
	err = use(c)
	sound = !c.inTransaction() || c.exec("ROLLBACK") == nil
	return err
}

// mappingFault turns the fault of reading a mapped file that someone has cut
// short into an error, and lets any other panic go on.
func mappingFault(raised any) error {
	if _, ok := raised.(interface{ Addr() uintptr }); !ok {
		panic(raised)
	}
	return unavailable("the SQLite file was cut short or overwritten while it was being read").WithHint("try again")
}

func (s *sqliteSource) reader() (*sqliteConn, error) {
	for c := s.takeIdle(); c != nil; c = s.takeIdle() {
		if c.epoch == s.epoch.Load() {
			return c, nil
		}
		c.close()
	}
	epoch, err := s.Epoch()
	if err != nil {
		return nil, err
	}
	if crowded() {
		return s.dial(false, epoch)
	}
	return s.dial(false, epoch, "PRAGMA mmap_size = 4294967296")
}

func (s *sqliteSource) dial(writable bool, epoch int64, pragmas ...string) (*sqliteConn, error) {
	c, err := dialSQLite(s.path, writable)
	if err != nil {
		return nil, err
	}
	c.epoch = epoch
	if err := c.exec(pragmas...); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// Epoch looks at the file that is at the path now. An open connection would go
// on reading one that has been moved away. It would also trust its cache after
// another file was copied over, since the counters in their headers may agree;
// so any write to a read-only file begins an epoch too.
func (s *sqliteSource) Epoch() (int64, error) {
	file, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, unavailable("the SQLite file does not exist").WithHint("check its path; among several nodes, only the machine that has the file can serve it")
	case err != nil:
		return 0, unavailable("the SQLite file cannot be reached: %v", errors.Unwrap(err))
	case file.IsDir():
		return 0, unavailable("this is a folder, not a SQLite file")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil || !os.SameFile(s.file, file) || !s.writable && !file.ModTime().Equal(s.file.ModTime()) {
		s.leave(s.file, file)
		s.epoch.Add(1)
	}
	s.file = file
	return s.epoch.Load(), nil
}

func (s *sqliteSource) Close() error {
	s.mu.Lock()
	s.closed = true
	s.closeIdle(len(s.idle))
	s.mu.Unlock()
	s.sweeper.Stop()
	s.writer.close()
	if s.bun == nil {
		return nil
	}
	return s.bun.Close()
}
