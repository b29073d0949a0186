package collections

import (
	"context"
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

// follower keeps the index of one collection in step with its files. It does
// nothing while nobody asks.
type follower struct {
	name string
	// copy is nil for the manual.
	copy    *catalogCopy
	dir     string
	options *Options

	mu     sync.Mutex
	latest *round
	// index is nil until the first round, and usable while the last round that
	// ended has succeeded.
	index  *knowledge.Index
	usable bool
	closed bool
	// doubted says that reading the index has failed, and no round has checked it since.
	doubted bool
}

func newFollower(c Collection, dir string, options *Options) *follower {
	f := &follower{name: c.Name, dir: dir, options: options}
	if c.ID != Manual {
		f.copy = &catalogCopy{id: c.ID, folder: c.Folder, options: options}
	}
	return f
}

// round is one comparison of folder, catalog and index. Its results are set when done is closed.
type round struct {
	done   chan struct{}
	cancel context.CancelFunc

	report    knowledge.Report
	standing  standing
	err       error
	goodUntil time.Time
}

// catchUp returns the round that is running or still good, or starts one. It
// outlives the request, since the next one needs it too.
func (f *follower) catchUp(ctx context.Context, progress func(done, total int)) *round {
	f.mu.Lock()
	defer f.mu.Unlock()
	previous := f.latest
	if previous != nil && (!previous.ended() || !f.doubted && f.options.Now().Before(previous.goodUntil)) {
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
	options := knowledge.SyncOptions{Progress: progress, Verify: f.doubted}
	go func() {
		defer cancel()
		f.run(ctx, r, options)
		if r.err != nil && ctx.Err() == nil && (previous == nil || previous.err == nil) {
			f.options.Logger.WarnContext(ctx, "a collection cannot be indexed", "collection", f.name, "error", r.err)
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

func (f *follower) run(ctx context.Context, r *round, options knowledge.SyncOptions) {
	// Only rounds write the field, and they run one after another.
	index := f.index
	if index == nil {
		index = knowledge.Open(f.dir)
	}
	start := f.options.Now()
	if f.copy == nil {
		r.report, r.err = index.Sync(ctx, docs.Manual, options)
	} else {
		r.report, r.standing, r.err = f.copy.fill(ctx, index, options)
	}
	if end := f.options.Now(); r.report.Indexed+r.report.Removed == 0 {
		r.goodUntil = end.Add(min(restFactor*end.Sub(start), maxRest))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.index, f.usable = index, r.err == nil
	if options.Verify && r.err == nil {
		f.doubted = false
	}
}

// doubt has the next round check the index's files, and build it again if they are damaged.
func (f *follower) doubt() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.doubted = true
}

// usableIndex returns nil if there is none.
func (f *follower) usableIndex() *knowledge.Index {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.usable || f.doubted || f.closed {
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
