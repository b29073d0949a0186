package collections

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"cellarer/docs"
	knowledge "cellarer/knowledge-index"
)

const (
	// restFactor is how many times as long as it took a comparison stays good.
	// So a small folder is compared for nearly every request, and none costs
	// more than a tenth of a core.
	restFactor = 10
	maxRest    = 10 * time.Second
)

// follower keeps the index of one collection in step with its folder. It does
// nothing while nobody asks.
type follower struct {
	// folder is empty for the manual.
	folder  string
	dir     string
	options *Options

	mu     sync.Mutex
	latest *round
	// index is nil until the first round, and usable while the last round that
	// ended has succeeded.
	index  *knowledge.Index
	usable bool
	closed bool
}

// round is one comparison of folder and index. Its results are set when done is closed.
type round struct {
	done   chan struct{}
	cancel context.CancelFunc

	report    knowledge.Report
	err       error
	goodUntil time.Time
}

// catchUp returns the round that is running or still good, or starts one. It
// outlives the request, since the next one needs it too.
func (f *follower) catchUp(ctx context.Context, progress func(done, total int)) *round {
	f.mu.Lock()
	defer f.mu.Unlock()
	previous := f.latest
	if previous != nil && (!previous.ended() || f.options.Now().Before(previous.goodUntil)) {
		return previous
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r := &round{done: make(chan struct{}), cancel: cancel}
	if f.closed {
		cancel()
		r.err = ctx.Err()
		close(r.done)
		return r
	}
	f.latest = r
	go func() {
		defer cancel()
		f.run(ctx, r, progress)
		if r.err != nil && ctx.Err() == nil && (previous == nil || previous.err == nil) {
			f.options.Logger.WarnContext(ctx, "a collection cannot be indexed", "folder", f.folder, "error", r.err)
		}
		close(r.done)
		if r.report.Indexed > 0 {
			returnMemory()
		}
	}()
	return r
}

// returnMemory hands back what indexing took, which an idle server would keep
// for minutes. bleve's pools let go of it only in a second collection.
func returnMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}

func (f *follower) run(ctx context.Context, r *round, progress func(done, total int)) {
	// Only rounds write the field, and they run one after another.
	index := f.index
	if index == nil {
		index = knowledge.Open(f.dir)
	}
	start := f.options.Now()
	r.err = f.withFolder(func(folder fs.FS) (err error) {
		r.report, err = index.Sync(ctx, folder, knowledge.SyncOptions{Progress: progress, Now: start})
		return err
	})
	if end := f.options.Now(); r.report.Indexed+r.report.Removed == 0 {
		r.goodUntil = end.Add(min(restFactor*end.Sub(start), maxRest))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.index, f.usable = index, r.err == nil
}

func (f *follower) withFolder(use func(fs.FS) error) error {
	if f.folder == "" {
		return use(docs.Manual)
	}
	root, err := os.OpenRoot(f.folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root.FS())
}

// usableIndex returns nil if there is none.
func (f *follower) usableIndex() *knowledge.Index {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.usable || f.closed {
		return nil
	}
	return f.index
}

func (f *follower) close() {
	f.mu.Lock()
	f.closed = true
	r := f.latest
	f.mu.Unlock()
	if r != nil {
		r.cancel()
		<-r.done
		f.index.Close()
	}
}

func (r *round) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}
