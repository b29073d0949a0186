package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// longestBatch is how long a finished write may wait for others to join its commit.
const longestBatch = 2 * time.Millisecond

var errReadOnly = unavailable("the source is attached read-only")

// sqliteWriter runs writes one after another on one connection. Those that
// arrive together share a commit, and so a wait for the disk, each under a
// savepoint of its own.
type sqliteWriter struct {
	mu      sync.Mutex
	queue   []*sqliteWrite
	running bool

	// connMu is held while conn is in use.
	connMu sync.Mutex
	conn   *sqliteConn
	turn   sqliteTurn

	log      atomic.Pointer[heldLog]
	replaced atomic.Bool
}

type sqliteWrite struct {
	ctx context.Context
	run func(*sqliteConn) error
	// alone keeps others out of its transaction, and alters turns foreign keys off for it.
	alone, alters bool
	// failure is what its last attempt ended with.
	failure error
	done    chan error
}

func (s *sqliteSource) Write(ctx context.Context, write func(Tx) error) error {
	return s.enqueue(&sqliteWrite{ctx: ctx}, write)
}

func (s *sqliteSource) WriteOnce(ctx context.Context, write func(Tx) error) error {
	return s.enqueue(&sqliteWrite{ctx: ctx, alone: true}, write)
}

func (s *sqliteSource) Alter(ctx context.Context, write func(Tx) error) error {
	return s.enqueue(&sqliteWrite{ctx: ctx, alone: true, alters: true}, write)
}

func (s *sqliteSource) enqueue(job *sqliteWrite, write func(Tx) error) error {
	if !s.writable {
		return errReadOnly
	}
	defer s.keepWriter()
	ctx := job.ctx
	job.done = make(chan error, 1)
	job.run = func(c *sqliteConn) error {
		tx := &sqliteTx{conn: c}
		if err := write(tx); err != nil {
			return err
		}
		return tx.Verify(ctx)
	}
	w := &s.writer
	w.mu.Lock()
	w.queue = append(w.queue, job)
	leads := !w.running
	w.running = true
	w.mu.Unlock()
	// Handing a lone write to another thread and back would take as long as its statements.
	if leads && w.work(s) {
		go w.drain(s)
	}
	select {
	case err := <-job.done:
		return err
	case <-ctx.Done():
		if w.withdraw(job) {
			return ctx.Err()
		}
		return <-job.done // it has begun: only its outcome is the truth
	}
}

func (w *sqliteWriter) withdraw(job *sqliteWrite) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := slices.Index(w.queue, job)
	if at >= 0 {
		w.queue = slices.Delete(w.queue, at, at+1)
	}
	return at >= 0
}

// next takes the write that begins a batch, or one that may join a batch.
func (w *sqliteWriter) next(first bool) *sqliteWrite {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 || w.queue[0].alone && !first {
		return nil
	}
	job := w.queue[0]
	w.queue = w.queue[1:]
	return job
}

func (w *sqliteWriter) drain(s *sqliteSource) {
	for more := true; more; more = w.work(s) {
		w.connMu.Lock()
		if w.conn != nil && w.conn.log.isDue() {
			w.conn.checkpoint()
		}
		w.connMu.Unlock()
	}
}

// work runs one batch, and reports whether there is more to do. If not, the writer has stopped running.
func (w *sqliteWriter) work(s *sqliteSource) (more bool) {
	w.connMu.Lock()
	defer w.connMu.Unlock()
	if job := w.next(true); job != nil {
		if err := w.begin(s, job); err != nil {
			job.done <- err
		} else {
			w.runBatch(job)
			w.turn.end()
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = len(w.queue) > 0 || w.conn != nil && w.conn.log.isDue()
	return w.running
}

func (w *sqliteWriter) begin(s *sqliteSource, job *sqliteWrite) error {
	if err := w.connect(s); err != nil {
		return err
	}
	if err := w.conn.setAltering(job.alters); err != nil {
		return err
	}
	return w.turn.begin(job.ctx, w.conn)
}

// setAltering must be called between transactions: inside one, foreign keys cannot be
// switched. It also ends the writable schema that a failed change may have left.
func (c *sqliteConn) setAltering(altering bool) error {
	if !c.altering && !altering {
		return nil
	}
	c.altering = true
	err := c.exec(fmt.Sprint("PRAGMA foreign_keys = ", !altering), "PRAGMA writable_schema = OFF")
	if err == nil {
		c.altering = altering
	}
	return err
}

// runBatch answers nobody before the commit. A write that fails may have done so
// because of those before it, so its answer is true only once they are.
func (w *sqliteWriter) runBatch(job *sqliteWrite) {
	var batch []*sqliteWrite
	for began := time.Now(); job != nil; job = w.next(false) {
		job.failure = w.conn.attempt(job.run, len(batch) > 0)
		if batch = append(batch, job); !w.conn.inTransaction() {
			w.salvage(batch)
			return
		}
		if job.alone || time.Since(began) > longestBatch {
			break
		}
	}
	err := w.conn.commit()
	if w.conn.inTransaction() {
		err = errors.Join(err, w.conn.exec("ROLLBACK"))
	}
	for _, job := range batch {
		job.done <- cmp.Or(err, job.failure)
	}
}

// salvage deals with a batch whose last write has ended the transaction. If it
// took others with it, all run again, and that one by itself.
func (w *sqliteWriter) salvage(batch []*sqliteWrite) {
	last := batch[len(batch)-1]
	if len(batch) == 1 {
		last.done <- last.failure
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	last.alone, w.queue = true, append(batch, w.queue...)
}

// attempt runs a write, and takes it back if it fails. One that joins others
// needs a savepoint, which costs a copy of each page that it changes.
func (c *sqliteConn) attempt(run func(*sqliteConn) error, joins bool) (err error) {
	if joins {
		if err := c.exec("SAVEPOINT write"); err != nil {
			return err
		}
	}
	defer func() {
		if raised := recover(); raised != nil {
			err = fmt.Errorf("a write panicked: %v\n%s", raised, debug.Stack())
		}
		if err == nil || !c.inTransaction() || joins && c.exec("ROLLBACK TO write", "RELEASE write") == nil {
			return
		}
		if failed := c.exec("ROLLBACK"); failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	if err := run(c); err != nil || !joins {
		return err
	}
	return c.exec("RELEASE write")
}

func (w *sqliteWriter) connect(s *sqliteSource) error {
	defer w.noteLog(s.path)
	epoch, err := s.Epoch()
	if err != nil || w.conn != nil && w.conn.epoch == epoch {
		return err
	}
	if w.conn != nil {
		w.conn.close()
	}
	w.conn, err = s.dial(true, epoch, "PRAGMA foreign_keys = ON", "PRAGMA synchronous = FULL", "PRAGMA cache_size = -16384")
	if err == nil {
		err = w.conn.watchLog()
	}
	return err
}

// useWAL retries because SQLite does not wait for a lock when it changes the
// mode, and two processes may open a new file together.
func (w *sqliteWriter) useWAL(ctx context.Context, s *sqliteSource) error {
	w.connMu.Lock()
	defer w.connMu.Unlock()
	defer w.noteLog(s.path)
	if err := w.connect(s); err != nil {
		return err
	}
	for giveUp := time.Now().Add(lockWait); ; time.Sleep(10 * time.Millisecond) {
		err := w.conn.exec("PRAGMA journal_mode = WAL")
		if !errors.Is(err, errLocked) || ctx.Err() != nil || time.Now().After(giveUp) {
			return err
		}
	}
}

func (w *sqliteWriter) close() {
	w.connMu.Lock()
	defer w.connMu.Unlock()
	if w.conn != nil {
		w.disconnect()
	}
}
