package knowledge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"
)

// SyncOptions are the optional settings of Sync.
type SyncOptions struct {
	// Progress is told, after each file that had to be read, how many are done.
	Progress func(done, total int)
	// Now is the time to which the files' times are compared; by default, the
	// present.
	Now time.Time
	// Verify first checks the open files against their checksums, as Open does.
	Verify bool
}

// Report says what Sync found and did.
type Report struct {
	// Pages counts all that the index holds now, Indexed the new and changed
	// ones, and Removed those that went.
	Pages, Indexed, Removed int
	// Skipped lists, by path, all that is left out, also by earlier runs.
	Skipped []Skip
}

// fileEntry is what Sync remembers of a file that it has read.
type fileEntry struct {
	Stamp Stamp
	Sum   [sha256.Size]byte
	// Problem says why the file is no page.
	Problem string
}

// Sync makes the index hold the documents of a folder, and indexes only files
// whose content has changed. If none has, it takes no lock and writes nothing.
//
// Sync follows links to files as far as folder does. Pass the FS of an
// [os.Root] to keep it from those that lead outside.
func (ix *Index) Sync(ctx context.Context, folder fs.FS, options SyncOptions) (Report, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	files, err := ListFolder(ctx, folder, options.Now)
	if err != nil {
		return Report{}, err
	}
	return ix.SyncListing(ctx, files, options)
}

// SyncListing is Sync for files that need not lie in a folder.
func (ix *Index) SyncListing(ctx context.Context, files *Listing, options SyncOptions) (_ Report, err error) {
	if options.Verify {
		ix.show(loadSnapshot(ix.dir, nil))
	}
	run := syncRun{listing: files, progress: options.Progress}
	shown := ix.acquire()
	defer shown.release()
	state := shown.manifest
	if !shown.untouched() || !run.matches(state) {
		err = ix.Update(ctx, func(b *Batch) error {
			state = b.state.manifest
			return run.apply(ctx, b)
		})
	}
	if err != nil {
		return Report{}, err
	}
	return run.finish(state), nil
}

type syncRun struct {
	listing  *Listing
	progress func(done, total int)
	report   Report
}

// suspects lists the files that their stamps do not vouch for.
func (r *syncRun) suspects(state *manifest) []string {
	var paths []string
	for path, now := range r.listing.Stamps {
		if now == (Stamp{}) || state.Files[path].Stamp != now {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (r *syncRun) read(path string) (fileEntry, []byte) {
	data, err := r.listing.Read(path)
	if err != nil {
		// Without a stamp it is tried again: a change of permissions leaves none.
		return fileEntry{Problem: reasonOf(err)}, nil
	}
	return fileEntry{Stamp: r.listing.Stamps[path], Sum: sha256.Sum256(data)}, data
}

// matches reports whether there is nothing to write.
func (r *syncRun) matches(state *manifest) bool {
	return len(state.Files) == len(r.listing.Stamps) && !slices.ContainsFunc(r.suspects(state), func(path string) bool {
		known, ok := state.Files[path]
		found, _ := r.read(path)
		return !ok || found.Stamp != known.Stamp || found.Sum != known.Sum
	})
}

func (r *syncRun) apply(ctx context.Context, b *Batch) error {
	for _, path := range slices.Collect(maps.Keys(b.state.Files)) {
		if _, ok := r.listing.Stamps[path]; !ok {
			delete(b.state.Files, path)
			if err := r.remove(b, path); err != nil {
				return err
			}
		}
	}
	suspects := r.suspects(b.state.manifest)
	for i, path := range suspects {
		if err := cmp.Or(ctx.Err(), r.refresh(b, path)); err != nil {
			return err
		}
		if r.progress != nil {
			r.progress(i+1, len(suspects))
		}
	}
	return ctx.Err()
}

func (r *syncRun) refresh(b *Batch, path string) error {
	found, data := r.read(path)
	defer func() { b.state.Files[path] = found }()
	if found.Problem != "" {
		return r.remove(b, path)
	}
	if known := b.state.Files[path]; known.Sum == found.Sum {
		found.Problem = known.Problem
		return nil
	}
	doc, err := parseGuarded(path, data)
	if err != nil {
		found.Problem = err.Error()
		return r.remove(b, path)
	}
	r.report.Indexed++
	return b.Put(doc)
}

// parseGuarded lets a fault in a parser cost one page, not the process.
func parseGuarded(path string, data []byte) (doc *Document, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its parser failed: %v", cause)
		}
	}()
	return Parse(path, data)
}

func (r *syncRun) remove(b *Batch, path string) error {
	if _, ok := b.state.Pages[path]; ok {
		r.report.Removed++
	}
	return b.Delete(path)
}

func (r *syncRun) finish(state *manifest) Report {
	r.report.Pages, r.report.Skipped = len(state.Pages), r.listing.Skipped
	for path, file := range state.Files {
		if file.Problem != "" {
			r.report.Skipped = append(r.report.Skipped, Skip{Path: path, Reason: file.Problem})
		}
	}
	slices.SortFunc(r.report.Skipped, func(a, b Skip) int { return cmp.Compare(a.Path, b.Path) })
	return r.report
}
